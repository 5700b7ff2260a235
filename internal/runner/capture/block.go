package capture

import (
	"bufio"
	"context"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/internal/runner/proc"
)

const longestEnding = 1 << 20

// AwaitBlock returns the Await of a block that another program runs. It tells that program to start with
// the line "started", and reads how the block ended from a line of JSON. A program that dies sends none.
func AwaitBlock(to io.Writer, from io.Reader) func(context.Context) proc.Result {
	return func(ctx context.Context) proc.Result {
		lines := make(chan []byte, 1)
		go func() {
			fmt.Fprintln(to, "started")
			line, _ := bufio.NewReader(io.LimitReader(from, longestEnding)).ReadBytes('\n')
			lines <- line
		}()
		var ending struct {
			Status *int   `json:"exit_status"`
			Stderr string `json:"stderr"`
		}
		select {
		case line := <-lines:
			if json.Unmarshal(line, &ending, jsontext.AllowInvalidUTF8(true)) != nil || ending.Status == nil {
				return proc.Result{Stopped: true, Stderr: []byte("the program did not say how its block ended\n")}
			}
		case <-ctx.Done():
			return proc.Result{Stopped: true}
		}
		from := max(len(ending.Stderr)-proc.DefaultTail, 0)
		return proc.Result{ExitCode: *ending.Status, Stderr: []byte(ending.Stderr[from:]), StderrCut: from > 0}
	}
}
