package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/internal/text/apijson"
	"github.com/record/record/internal/text/termtext"
	"github.com/record/record/ledger"
)

// answer prints a command's result: value under --json, and otherwise whatever text prints.
func (a *app) answer(value any, text func()) error {
	a.progress.clear()
	if a.json {
		return a.printJSON(value)
	}
	text()
	return nil
}

// answerTable prints a list as a row for each item, or says what there is instead.
func answerTable[T any](a *app, list ledger.List[T], nothing string, heading []string, row func(T) []string) error {
	return answerList(a, list, func() {
		if len(list.Items) == 0 {
			a.hint("%s", nothing)
			return
		}
		rows := [][]string{heading}
		for _, item := range list.Items {
			rows = append(rows, row(item))
		}
		a.table(rows)
	})
}

// answerList prints a list's items, and says so if the list was cut.
func answerList[T any](a *app, list ledger.List[T], text func()) error {
	err := a.answer(list.Items, text)
	if list.Cut {
		a.advise("the list was cut at %d; for all of it: --limit 0", len(list.Items))
	}
	return err
}

func (a *app) printJSON(value any) error {
	encoded, err := apijson.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	a.answered = true
	_, err = a.stdout.Write(append(termtext.JSON(encoded), '\n'))
	return err
}

// printf writes to stdout. Text in args cannot act on the terminal, or start a line of its own.
func (a *app) printf(format string, args ...any) { fmt.Fprintf(a.stdout, format, harmless(args)...) }

// hint writes a line to stderr, as safely as printf.
func (a *app) hint(format string, args ...any) {
	a.progress.clear()
	fmt.Fprintf(os.Stderr, format+"\n", harmless(args)...)
}

// advise is a hint that follows what has been printed. Unlike hint, it is for one goroutine only.
func (a *app) advise(format string, args ...any) {
	_ = a.stdout.Flush() // finish reports a failure
	a.hint(format, args...)
}

func harmless(args []any) []any {
	args = slices.Clone(args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case string, error, fmt.Stringer:
			args[i] = termtext.Line(fmt.Sprint(arg))
		}
	}
	return args
}

// table prints rows in aligned columns.
func (a *app) table(rows [][]string) {
	var widths []int
	for _, row := range rows {
		for i := range row {
			if row[i] = termtext.Line(row[i]); i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], termtext.Width(row[i]))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", widths[i]-termtext.Width(cell)+2))
		}
		fmt.Fprintln(a.stdout, strings.TrimRight(line.String(), " "))
	}
}

// fields prints names and values, given in turn, one pair a line. It leaves out empty values.
func (a *app) fields(pairs ...string) {
	var rows [][]string
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			rows = append(rows, []string{pair[0], pair[1]})
		}
	}
	a.table(rows)
}

// quote prints users' text of several lines, set off from ours.
func (a *app) quote(text string) {
	for line := range strings.Lines(text) {
		a.printf("  | %s\n", strings.TrimRight(line, "\r\n"))
	}
}

// clip shortens users' text for a table.
func clip(text string) string { return termtext.Clip(text, 60) }

// moment writes a time for people, and nothing for the zero time.
func moment(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

func listed(items []string) string { return strings.Join(items, ", ") }

// counted writes "1 event" or "2 events".
func counted[N int | int64 | uint64](n N, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

// section prints a titled table, or nothing if there are no items.
func section[T any](a *app, title string, items []T, row func(T) []string) {
	if len(items) == 0 {
		return
	}
	a.printf("\n%s:\n", title)
	rows := make([][]string, len(items))
	for i, item := range items {
		rows[i] = append([]string{""}, row(item)...)
	}
	a.table(rows)
}
