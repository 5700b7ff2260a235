package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/text/termtext"
	"github.com/record/record/ledger"
)

const largestInJSON = 16 << 20

func init() { register(groupRead, catCommand) }

func catCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "cat ID",
		Short: "Print an artifact's bytes, or a need's accepted result",
		Long: `Print an artifact's bytes, or a need's accepted result. They are checked against their digest first.

A file or a pipe gets the exact bytes; on a terminal, control characters are spelled out. With
--json, up to 16 MiB come with the record, as "text" or else as "base64".`,
		Example:           "  record cat a4 > raw.csv\n  record cat n2",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeArgs(idOrPathOf(artifacts, needs("fulfilled"))),
		RunE: a.withLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
			ref, err := digestOrID(args[0])
			if err != nil {
				return err
			}
			f, content, err := l.OpenContent(ctx, ref)
			if err != nil {
				return err
			}
			defer content.Close()
			if marks := f.Marks(); len(marks) > 0 {
				a.hint("warning: %s is %s", f.ID, listed(marks))
			}
			if a.json {
				return a.catJSON(f, content)
			}
			// One pass only checks, so that no damaged byte gets into a pipeline.
			if _, err := io.Copy(io.Discard, content); err != nil {
				return err
			}
			_, again, err := l.OpenContent(ctx, f.ID)
			if err != nil {
				return err
			}
			defer again.Close()
			if isTerminal(os.Stdout) {
				return a.catToTerminal(again)
			}
			_, err = io.Copy(a.stdout, again)
			return err
		}),
	}
}

func (a *app) catJSON(f ledger.Artifact, content io.Reader) error {
	if f.Size > largestInJSON {
		return usagef("%s is over 16 MiB, the most that --json prints; leave --json out", f.ID)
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
	return a.printJSON(value)
}

func (a *app) catToTerminal(content io.Reader) error {
	lines := bufio.NewReaderSize(content, 1<<20)
	for {
		line, err := lines.ReadSlice('\n')
		_, _ = a.stdout.WriteString(termtext.Block(string(line)))
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}
