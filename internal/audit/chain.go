// Package audit checks a ledger from its first event on, and trusts no index.
package audit

import (
	"context"
	"errors"
	"fmt"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/index"
	"github.com/record/record/internal/replay"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
)

const eventsInMemory = 100_000

// A Fault is one thing that is wrong.
type Fault struct {
	Code    string
	Seq     uint64
	Digest  artifact.Digest
	Message string
}

// A Result is what an audit found.
type Result struct {
	Head    chain.Head
	Objects int
	Faults  []Fault
	Newer   error // the rules could not be replayed to the end
}

type walker struct {
	Result
	index     *index.Index
	replaying bool
	objects   []claimedContent
}

// Run checks every hash and link, replays every rule and hashes every object again.
func Run(ctx context.Context, log chain.Log, store artifact.Store) (Result, error) {
	tip, err := log.Pin(ctx)
	if err != nil {
		return Result{}, err
	}
	through := tip.Head.Seq
	if tip.Damage != nil {
		through = chain.End
	}
	w := walker{index: index.Scratch(), replaying: true}
	defer w.index.Close()
	for line, err := range replay.Lines(ctx, log, 1, through, replay.Bodies) {
		if err != nil {
			return Result{}, err
		}
		w.check(line)
		if !line.More && w.replaying && w.index.Tail() >= eventsInMemory {
			if err := w.index.Fold(ctx, 1, index.OneOfMany); err != nil {
				return Result{}, err
			}
		}
	}
	if err := w.index.Err(); err != nil {
		return Result{}, err
	}
	if len(w.Faults) == 0 && tip.Damage != nil {
		w.fault("damaged", tip.Head.Seq+1, "%v", tip.Damage)
	}
	if len(w.Faults) == 0 && w.Head.Seq == 0 {
		w.fault("missing-event", 1, "the chain has no events")
	}
	err = w.checkObjects(ctx, store)
	return w.Result, err
}

func (w *walker) fault(code string, seq uint64, format string, args ...any) {
	w.Faults = append(w.Faults, Fault{Code: code, Seq: seq, Message: fmt.Sprintf(format, args...)})
}

func (w *walker) check(line *replay.Line) {
	seq := w.Head.Seq + 1
	switch {
	case line.Broken != nil:
		w.fault("bad-hash", seq, "event %d (%s): %v", seq, line.Where(), line.Broken)
		w.Head, w.replaying = chain.Head{Seq: seq}, false
		return
	case line.Seq != seq || (line.Prev != w.Head.Hash && (seq == 1 || w.Head.Hash != chain.Hash{})):
		w.fault("bad-link", line.Seq, "event %d (%s) does not follow event %d", line.Seq, line.Where(), w.Head.Seq)
		w.replaying = false
	}
	w.Head = line.Head
	if submitted, ok := line.Content.(work.ArtifactSubmitted); ok {
		w.objects = append(w.objects, claimedContent{submitted.Content, line.Seq})
	}
	err := line.Unreadable
	if err == nil && w.replaying {
		err = rules.Apply(w.index.State, line.Event)
	}
	switch {
	case errors.Is(err, chain.ErrNewer) && w.Newer == nil:
		w.Newer, w.replaying = fmt.Errorf("event %d: %w", line.Seq, err), false
	case err != nil && w.Newer == nil:
		w.fault("broken-rule", line.Seq, "event %d (%s) breaks a rule: %v", line.Seq, line.Where(), err)
		rules.Skip(w.index.State, line.Event.Event)
	}
	w.index.Keep()
}
