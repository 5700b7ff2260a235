package app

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

// Answer prints a command's result: value under --json, and otherwise whatever text prints.
func (a *App) Answer(value any, text func()) error {
	a.Progress.Clear()
	if a.JSON {
		return a.PrintJSON(value)
	}
	text()
	return nil
}

// AnswerUnless is Answer for a result that came with err, which it returns instead if there is one.
func (a *App) AnswerUnless(err error, value any, text func()) error {
	if err != nil {
		return err
	}
	return a.Answer(value, text)
}

// AnswerTable prints a list as a row for each item, or says what there is instead.
func AnswerTable[T any](a *App, list ledger.List[T], nothing string, heading []string, row func(T) []string) error {
	return AnswerList(a, list, func() {
		if len(list.Items) == 0 {
			a.Hint("%s", nothing)
			return
		}
		rows := [][]string{heading}
		for _, item := range list.Items {
			rows = append(rows, row(item))
		}
		a.Table(rows)
	})
}

// AnswerList prints a list's items, and says so if the list was cut.
func AnswerList[T any](a *App, list ledger.List[T], text func()) error {
	err := a.Answer(list.Items, text)
	if list.Cut {
		a.Advise("the list was cut at %d; for all of it: --limit 0", len(list.Items))
	}
	return err
}

func (a *App) PrintJSON(value any) error {
	encoded, err := apijson.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	a.Answered = true
	_, err = a.Stdout.Write(append(termtext.JSON(encoded), '\n'))
	return err
}

// Printf writes to stdout. Text in args cannot act on the terminal, or start a line of its own.
func (a *App) Printf(format string, args ...any) { fmt.Fprintf(a.Stdout, format, harmless(args)...) }

// Hint writes a line to stderr, as safely as printf.
func (a *App) Hint(format string, args ...any) {
	a.Progress.Clear()
	fmt.Fprintf(os.Stderr, format+"\n", harmless(args)...)
}

// Advise is a hint that follows what has been printed. Unlike hint, it is for one goroutine only.
func (a *App) Advise(format string, args ...any) {
	_ = a.Stdout.Flush() // finish reports a failure
	a.Hint(format, args...)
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

// Table prints rows in aligned columns.
func (a *App) Table(rows [][]string) {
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
		fmt.Fprintln(a.Stdout, strings.TrimRight(line.String(), " "))
	}
}

// Fields prints names and values, given in turn, one pair a line. It leaves out empty values.
func (a *App) Fields(pairs ...string) {
	var rows [][]string
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			rows = append(rows, []string{pair[0], pair[1]})
		}
	}
	a.Table(rows)
}

// Quote prints users' text of several lines, set off from ours.
func (a *App) Quote(text string) {
	for line := range strings.Lines(text) {
		a.Printf("  | %s\n", strings.TrimRight(line, "\r\n"))
	}
}

// Clip shortens users' text for a table.
func Clip(text string) string { return termtext.Clip(text, 60) }

// Moment writes a time for people, and nothing for the zero time.
func Moment(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

func Listed(items []string) string { return strings.Join(items, ", ") }

// Counted writes "1 event" or "2 events".
func Counted[N int | int64 | uint64](n N, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

// Section prints a titled table, or nothing if there are no items.
func Section[T any](a *App, title string, items []T, row func(T) []string) {
	if len(items) == 0 {
		return
	}
	a.Printf("\n%s:\n", title)
	rows := make([][]string, len(items))
	for i, item := range items {
		rows[i] = append([]string{""}, row(item)...)
	}
	a.Table(rows)
}
