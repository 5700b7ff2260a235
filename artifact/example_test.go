package artifact_test

import (
	"fmt"
	"strings"

	"github.com/record/record/artifact"
)

func Example() {
	content, _ := artifact.Sum(strings.NewReader("abc"))
	fmt.Println(content.Digest)
	fmt.Println(content.SHA256)

	fmt.Println(artifact.Record{Content: content}.Validate())
	fmt.Println(artifact.Record{Content: content, Need: "n2"}.Validate())
	// Output:
	// 6437b3ac38465133ffb63b75273a8db548c558465d79db03fd359c6cd5bd9d85
	// ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad
	// invalid artifact: it has no need
	// invalid artifact: it has no token
}
