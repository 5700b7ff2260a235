// Package replay reads a chain on every core, and applies it to a state in order.
package replay

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"runtime"

	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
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
}

// Where says where the line is stored.
func (l *Line) Where() string { return fmt.Sprintf("%s line %d", l.Source, l.Number) }

type batch struct {
	lines []Line
	err   error
}

// Lines yields the stored lines from one seq through another, in order.
func Lines(ctx context.Context, log storage.Log, from, through uint64, depth Depth) iter.Seq2[*Line, error] {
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
				result := make(chan batch, 1)
				go func() { result <- batch{readBlock(block, depth), err} }()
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
