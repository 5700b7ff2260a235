package chain_test

import (
	"fmt"
	"time"

	"github.com/record/record/chain"
)

func Example() {
	event := chain.Event{Time: time.Date(2026, 12, 25, 10, 0, 0, 0, time.UTC), Actor: "ana", Type: "note", Body: []byte(`{}`)}
	event.Seq = 1
	line, _ := chain.FormatLine(&event)
	fmt.Printf("%s", line[75:])

	link, err := chain.CheckLine(line)
	fmt.Println(link.Follows(chain.Head{}), err)

	line[len(line)-20] ^= 1
	_, err = chain.CheckLine(line)
	fmt.Println(err)
	// Output:
	// "seq":1,"prev":"0000000000000000000000000000000000000000000000000000000000000000","time":"2026-12-25T10:00:00.000Z","actor":"ana","type":"note","body":{}}
	// true <nil>
	// the line does not match its hash
}
