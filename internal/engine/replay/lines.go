// Package replay reads a chain on every core, and applies it to a state in order.
package replay

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"runtime"

	"github.com/go-json-experiment/json"

	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/rulebook"
	"github.com/record/record/internal/storage"
)

// A Depth is how much of each line to read.
type Depth int

// The depths.
const (
	Links  Depth = iota // hash, seq and prev
	Bodies              // everything
)

// A Line is one stored line, checked against itself alone.
type Line struct {
	rules.Event        // zero Link if the line states none
	Source      string // with Number, where it is stored
	Number      int
	Text        []byte
	Broken      error // from chain.CheckLine
	Unreadable  error // from reading the event and its body
	Forged      error // from checking its signature, which only [Signed] does
}

// Where says where the line is stored.
func (l *Line) Where() string { return fmt.Sprintf("%s line %d", l.Source, l.Number) }

type batch struct {
	lines []Line
	err   error
}

// Lines yields the stored lines from one seq through another, in order.
func Lines(ctx context.Context, log storage.Log, from, through uint64, depth Depth) iter.Seq2[*Line, error] {
	return lines(ctx, log, from, through, func(block storage.Block) func() []Line {
		return func() []Line { return readBlock(block, depth) }
	})
}

// Signed is Lines with bodies, and with signatures checked as those of the ledger with an id. From the first
// event on, that event gives the id. If it is too damaged for that, no signature is checked.
func Signed(ctx context.Context, log storage.Log, from, through uint64, ledger string) iter.Seq2[*Line, error] {
	atStart := from <= 1
	return lines(ctx, log, from, through, func(block storage.Block) func() []Line {
		if atStart && len(block.Data) > 0 {
			first := block.Data[:bytes.IndexByte(block.Data, '\n')+1]
			if _, broken := chain.CheckLine(first); broken == nil {
				ledger = LedgerID(first)
			}
			atStart = false
		}
		return func() []Line {
			lines := readBlock(block, Bodies)
			for i := range lines {
				if line := &lines[i]; ledger != "" && line.Broken == nil && line.Unreadable == nil {
					line.Forged = rulebook.CheckSignature(line.Text, &line.Event, ledger)
				}
			}
			return lines
		}
	})
}

// LedgerID returns the id of the ledger that starts with a line, or "" if that is no first event.
func LedgerID(first []byte) string {
	event, _ := chain.ParseLine(first)
	// A newer format may have more settings, so the body is not read strictly.
	var created rules.LedgerCreated
	if json.Unmarshal(event.Body, &created) != nil || rules.CheckName("ledger id", created.ID) != nil {
		return ""
	}
	return created.ID
}

// lines calls start for each block in order, and runs what that returns on any core.
func lines(ctx context.Context, log storage.Log, from, through uint64, start func(storage.Block) func() []Line) iter.Seq2[*Line, error] {
	return func(yield func(*Line, error) bool) {
		reading, stop := context.WithCancel(ctx)
		batches := make(chan chan batch, 2*runtime.GOMAXPROCS(0))
		defer func() {
			stop()
			for range batches { // draining waits for the reader to close its files
			}
		}()
		go func() {
			defer close(batches)
			for block, err := range log.Read(reading, from, through) {
				result, read := make(chan batch, 1), start(block)
				go func() { result <- batch{read(), err} }()
				batches <- result
			}
		}()
		for result := range batches {
			b := <-result
			for i := range b.lines {
				if !yield(&b.lines[i], nil) {
					return
				}
			}
			if b.err != nil {
				yield(nil, b.err)
				return
			}
		}
	}
}

func readBlock(block storage.Block, depth Depth) []Line {
	lines := make([]Line, 0, bytes.Count(block.Data, []byte("\n"))+1)
	for text := range bytes.Lines(block.Data) {
		lines = lines[:len(lines)+1]
		line := &lines[len(lines)-1]
		link, broken := chain.CheckLine(text)
		if depth == Bodies {
			line.Event, line.Unreadable = readEvent(text, link)
		}
		line.Source, line.Number, line.Text = block.Source, block.Line+len(lines)-1, text
		line.Link, line.Broken = link, broken
	}
	return lines
}
