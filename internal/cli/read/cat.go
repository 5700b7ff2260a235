package read

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/describe"
	"github.com/record/record/internal/text/termtext"
	"github.com/record/record/ledger"
)

const largestInJSON = 16 << 20

func Cat(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:   "cat ID",
		Short: "Print an artifact's bytes, or a need's accepted result",
		Long: `Print an artifact's bytes, or a need's accepted result. They are checked against their digest first.

A file or a pipe gets the exact bytes; on a terminal, control characters are spelled out. With
--json, up to 16 MiB come with the record, as "text" or else as "base64".`,
		Example:           "  record cat a4 > raw.csv\n  record cat n2",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.IDOrPathOf(complete.Artifacts, complete.Needs("fulfilled"))),
		RunE: a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
			ref, err := a.DigestOrID(ctx, l, args[0])
			if err != nil {
				return err
			}
			f, content, err := l.OpenContent(ctx, ref)
			if err != nil {
				return err
			}
			defer content.Close()
			describe.WarnOfMarks(a, f.ID, f.Marks())
			if a.JSON {
				return catJSON(a, f, content)
			}
			// One pass only checks, so that no damaged byte gets into a pipeline.
			if _, err := io.Copy(io.Discard, content); err != nil {
				return err
			}
			_, again, err := l.OpenContent(ctx, cmp.Or(f.ID, ref))
			if err != nil {
				return err
			}
			defer again.Close()
			if app.IsTerminal(os.Stdout) {
				return catToTerminal(a, again)
			}
			_, err = io.Copy(a.Stdout, again)
			return err
		}),
	}
}

func catJSON(a *app.App, f ledger.Artifact, content io.Reader) error {
	if f.Size > largestInJSON {
		return app.Usagef("%s is over 16 MiB, the most that --json prints; leave --json out", f.ID)
	}
	data, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	value := struct {
		ledger.Artifact
		Text   *string `json:"text,omitzero"`
		Base64 []byte  `json:"base64,omitzero"`
	}{Artifact: f, Base64: data}
	if utf8.Valid(data) {
		value.Text, value.Base64 = new(string(data)), nil
	}
	return a.PrintJSON(value)
}

func catToTerminal(a *app.App, content io.Reader) error {
	lines := bufio.NewReaderSize(content, 1<<20)
	for {
		line, err := lines.ReadSlice('\n')
		_, _ = a.Stdout.WriteString(termtext.Block(string(line)))
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}
