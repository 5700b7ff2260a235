package keep

import (
	"context"
	"io"
	"iter"
	"os"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/ops"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/text/apijson"
	"github.com/record/record/internal/text/textfile"
	"github.com/record/record/ledger"
)

const largestRequest = 64 << 20

func Call(a *app.App) *cobra.Command {
	command := &cobra.Command{
		Use:   "call OPERATION [REQUEST] [--file FILE]...",
		Short: "Run an operation of the HTTP API, with no server",
		Long: `Run one operation on a request in JSON, and print its reply, both as the HTTP API has them. It is
for programs in other languages, and works on every kind of ledger. With - as the request, it is
read from stdin, which keeps a token out of the process list.`,
		Example: `  record call need.post '{"kind":"count","subject":"words","unique":true}'
  echo '{"subject":"the raw data"}' | record call add - --file raw.csv`,
		Args: cobra.RangeArgs(1, 2),
		ValidArgsFunction: func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			var names []string
			for _, operation := range ops.All() {
				names = append(names, operation.Name)
			}
			return complete.Args(a, complete.OneOf(names...))(command, args, typed)
		},
	}
	paths := command.Flags().StringArrayP("file", "f", nil, "a `file` to send with the request; repeatable")
	command.RunE = func(command *cobra.Command, args []string) error {
		a.JSON = true
		return a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
			request, err := readRequest(args[0], append(args, "{}")[1])
			if err != nil {
				return err
			}
			files, err := streamOf(*paths)
			if err != nil {
				return err
			}
			reply, refusal := ops.Call(ctx, (*op.Handle)(l), args[0], request, files)
			if reply == nil {
				return refusal
			}
			if refusal != nil {
				reply = struct {
					app.WithError
					Kept any `json:"kept"`
				}{app.ErrorMember(refusal), reply}
			}
			encoded, err := apijson.Marshal(reply, jsontext.AllowInvalidUTF8(true))
			if err != nil {
				return err
			}
			_, _ = a.Stdout.Write(append(encoded, '\n')) // a failure is reported when it is flushed
			a.Answered = true
			return refusal
		})(command, args)
	}
	return command
}

func readRequest(operation, arg string) (request []byte, err error) {
	if request = []byte(arg); arg == "-" {
		request, err = io.ReadAll(io.LimitReader(textfile.Decode(app.StdinUntilSignal()), largestRequest+1))
	}
	var claims struct {
		Person bool `json:"person"`
	}
	switch {
	case len(request) > largestRequest:
		return nil, app.Usagef("a request may have at most 64 MiB; send files with --file")
	case operation == "answer" && json.Unmarshal(request, &claims) == nil && claims.Person && !app.IsTerminal(os.Stdin):
		return nil, app.Usagef("only someone at a terminal can answer as a person")
	}
	return request, err
}

func streamOf(paths []string) (iter.Seq2[op.File, error], error) {
	if slices.Contains(paths, "-") {
		return nil, app.Usagef("--file takes a file, and not stdin")
	}
	files, err := app.FilesOf(paths)
	if len(files) == 0 {
		return nil, err
	}
	return func(yield func(op.File, error) bool) {
		for _, f := range files {
			if !yield(f, nil) {
				return
			}
		}
	}, nil
}
