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
	Links      Depth = iota // hash, seq and prev
	Bodies                  // the event and its body too
	Signatures              // everything
)

// A Line is one stored line, checked against itself alone.
type Line struct {
	rules.Event        // zero Link if the line states none
	Source      string // with Number, where it is stored
	Number      int
	Text        []byte
	Broken      error // from chain.CheckLine
	Unreadable  error // from reading the event and its body
	Forged      error // from checking its signature, at the depth [Signatures]
}

// Where says where the line is stored.
func (l *Line) Where() string { return fmt.Sprintf("%s line %d", l.Source, l.Number) }

// Lines yields the stored lines from one seq through another, in order.
func Lines(ctx context.Context, log storage.Log, from, through uint64, depth Depth) iter.Seq2[*Line, error] {
	return reading{depth: depth}.lines(ctx, log, from, through)
}

// Scan is Lines for a caller that keeps no Line, Text or Body once it asks for the next. Their memory is used
// again, which makes a long read a third quicker. It checks signatures as those of the ledger with an id. From
// the first event on, that event gives the id, and if it is too damaged for that, no signature is checked.
func Scan(ctx context.Context, log storage.Log, from, through uint64, depth Depth, ledger string) iter.Seq2[*Line, error] {
	return reading{depth: depth, ledger: ledger, reuse: true}.lines(ctx, log, from, through)
}

type reading struct {
	depth  Depth
	ledger string
	reuse  bool
}

// A batch is the lines of one block.
type batch struct {
	block storage.Block
	lines []Line
	err   error
	ready chan struct{}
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

func (r reading) lines(ctx context.Context, log storage.Log, from, through uint64) iter.Seq2[*Line, error] {
	if from > 1 && through-from < fewLines {
		return r.fewLines(ctx, log, from, through)
	}
	return func(yield func(*Line, error) bool) {
		ctx, stop := context.WithCancel(ctx)
		batches := make(chan *batch, 2*runtime.GOMAXPROCS(0))
		spare := make(chan []Line, cap(batches)+2)
		defer func() {
			stop()
			for range batches { // draining waits for the reader to close its files
			}
		}()
		go r.start(ctx, log, from, through, batches, spare)
		for b := range batches {
			<-b.ready
			for i := range b.lines {
				if !yield(&b.lines[i], nil) {
					return
				}
			}
			if b.err != nil {
				yield(nil, b.err)
				return
			}
			if r.reuse {
				b.block.Reuse()
				spare <- b.lines
			}
		}
	}
}

// Waking other cores takes longer than reading this many lines.
const fewLines = 64

func (r reading) fewLines(ctx context.Context, log storage.Log, from, through uint64) iter.Seq2[*Line, error] {
	return func(yield func(*Line, error) bool) {
		for block, err := range log.Read(ctx, from, through) {
			lines := r.read(block, nil)
			for i := range lines {
				if !yield(&lines[i], nil) {
					return
				}
			}
			if err != nil {
				yield(nil, err)
				return
			}
		}
	}
}

// start sends the blocks in order, and has each read on any core.
func (r reading) start(ctx context.Context, log storage.Log, from, through uint64, batches chan<- *batch, spare <-chan []Line) {
	defer close(batches)
	atStart := from <= 1 && r.depth == Signatures
	for block, err := range log.Read(ctx, from, through) {
		if atStart && len(block.Data) > 0 {
			first := block.Data[:bytes.IndexByte(block.Data, '\n')+1]
			if _, broken := chain.CheckLine(first); broken == nil {
				r.ledger = LedgerID(first)
			}
			atStart = false
		}
		b, r := &batch{block: block, err: err, ready: make(chan struct{})}, r
		select {
		case b.lines = <-spare:
		default:
		}
		go func() {
			b.lines = r.read(block, b.lines)
			close(b.ready)
		}()
		batches <- b
	}
}

// read may use the memory of lines that were read to the same depth.
func (r reading) read(block storage.Block, lines []Line) []Line {
	if count := bytes.Count(block.Data, []byte("\n")) + 1; count > cap(lines) {
		lines = make([]Line, 0, count+count/16)
	}
	lines = lines[:0]
	var seen names
	for text := range bytes.Lines(block.Data) {
		lines = lines[:len(lines)+1]
		line := &lines[len(lines)-1]
		link, broken := chain.CheckLine(text)
		if r.depth >= Bodies {
			line.Event, line.Unreadable = seen.readEvent(text, link)
		}
		line.Source, line.Number, line.Text = block.Source, block.Line+len(lines)-1, text
		line.Link, line.Broken, line.Forged = link, broken, nil
		if r.depth == Signatures && r.ledger != "" && broken == nil && line.Unreadable == nil {
			line.Forged = rulebook.CheckSignature(text, &line.Event, r.ledger)
		}
	}
	return lines
}
