// Command record-graphviz reads a DOT graph on stdin and writes Graphviz's drawing of it to stdout.
// record runs it to lay out lineage. It is a program of its own so that record starts quickly.
//
//	record-graphviz [-Tsvg | -Tpng | -Tplain] < graph.dot
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/goccy/go-graphviz"
	"github.com/spf13/pflag"

	"github.com/record/record/internal/text/textfile"
)

const maxInput = 64 << 20

func main() {
	flags := pflag.NewFlagSet("record-graphviz", pflag.ExitOnError)
	format := flags.StringP("format", "T", "svg", "what to write: svg, png, or plain for coordinates")
	flags.Usage = func() {
		fmt.Fprintf(os.Stderr, "Usage: record-graphviz [-T FORMAT] < graph.dot\n%s", flags.FlagUsages())
	}
	_ = flags.Parse(os.Args[1:])
	if flags.NArg() > 0 || (*format != "svg" && *format != "png" && *format != "plain") {
		flags.Usage()
		os.Exit(2)
	}
	if err := render(os.Stdout, os.Stdin, graphviz.Format(*format)); err != nil {
		fmt.Fprintln(os.Stderr, "record-graphviz:", err)
		os.Exit(2)
	}
}

func render(out io.Writer, in io.Reader, format graphviz.Format) error {
	dot, err := textfile.ReadAll(in, "the input", maxInput)
	if err != nil {
		return err
	}
	if len(bytes.TrimSpace(dot)) == 0 {
		return errors.New("stdin is empty: give it a graph in the DOT language")
	}
	ctx := context.Background()
	engine, err := graphviz.New(ctx)
	if err != nil {
		return err
	}
	graph, err := graphviz.ParseBytes(dot)
	if err != nil {
		return fmt.Errorf("the input is not DOT: %w", err)
	}
	if graph == nil {
		return errors.New("the input holds no graph")
	}
	return engine.Render(ctx, graph, format, out)
}
