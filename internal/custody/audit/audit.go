// Package audit checks a ledger from its first event on, and trusts no index. It holds no lock
// while it works, and changes no event or object.
package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/engine/index"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/storage"
)

const (
	// Past this many faults an audit only counts them.
	maxFaults      = 100_000
	linesPerReport = 4096
)

// Options say what to audit. Log, Store and Progress must be set.
type Options struct {
	Log      storage.Log
	Store    storage.Store
	Progress func(task string, done, total int64)

	Quick      bool   // only hashes, links and anchors
	IndexDir   string // the index to compare, if any
	LockWait   time.Duration
	Head       chain.Hash
	Checkpoint chain.Checkpoint
	Root       chain.Signer               // the root that the ledger must have, if any; not with Quick
	LeftOut    func(artifact.Digest) bool // objects that may be absent

	// A [Trail] sets these.
	state  *index.Index // to replay onto, in place of a scratch one
	after  clean        // the audit to go on from
	ledger string       // its id, if the first event is not read
}

// A Fault is one thing that is wrong.
type Fault struct {
	Code    string
	Seq     uint64
	Digest  artifact.Digest
	Message string
}

// A Result is what an audit found.
type Result struct {
	Head     chain.Head // the furthest event that matches its hash
	Events   uint64     // through Head, and the changed ones after it
	Anchored uint64     // the last event that an anchor vouches for
	Since    uint64     // the last event that an earlier audit answers for
	Objects  int        // hashed again
	LeftOut  int
	Private  int // objects that a server withheld, as the chain lets it
	Redacted int
	Dropped  int
	Faults   []Fault
	Unlisted int               // faults past maxFaults
	Unerased []artifact.Digest // redacted, but still stored
	Torn     int64
	Lost     bool  // the chain lacks an event that was acknowledged
	Newer    error // the rules could not be replayed to the end

	Signing Signing // zero if the ledger is not signed

	Replayed      bool   // every event was put to the rules
	IndexUnusable string // why commands will not use the stored index, if they will not

	Checked, Unchecked []string
}

func (r *Result) add(f Fault) {
	if len(r.Faults) < maxFaults {
		r.Faults = append(r.Faults, f)
	} else {
		r.Unlisted++
	}
}

func (r *Result) fault(code string, seq uint64, format string, args ...any) {
	r.add(Fault{Code: code, Seq: seq, Message: fmt.Sprintf(format, args...)})
}

func (r *Result) checked(format string, args ...any) {
	r.Checked = append(r.Checked, fmt.Sprintf(format, args...))
}

func (r *Result) unchecked(format string, args ...any) {
	r.Unchecked = append(r.Unchecked, fmt.Sprintf(format, args...))
}

// Run audits the events that are durable when it starts.
func Run(ctx context.Context, o Options) (Result, error) {
	result := Result{Signing: o.after.Signing}
	links, anchors := linkCheck{Result: &result, head: o.after.Head}, anchorCheck{Result: &result, head: o.Head, checkpoint: o.Checkpoint}
	var replayed *ruleCheck
	var objects *objectCheck
	if !o.Quick {
		// The index is opened before the tip is pinned, so an honest one is never ahead of it.
		var err error
		if replayed, err = newRuleCheck(ctx, &result, o); err != nil {
			return result, err
		}
		defer replayed.close()
		objects = startObjectCheck(ctx, &result, o)
		defer objects.stop()
	}
	tip, err := o.Log.Pin(ctx)
	if err != nil {
		return result, err
	}
	through := tip.Head.Seq
	if !o.Quick {
		replayed.expect(through)
		objects.through = through
	}
	if tip.Damage != nil {
		through = storage.End
	}

	depth := replay.Signatures
	if o.Quick {
		depth = replay.Links
	}
	stored := replay.Scan(ctx, o.Log, o.after.Head.Seq+1, through, depth, o.ledger)
	lines := int64(o.after.Head.Seq)
	for line, err := range stored {
		if err != nil {
			return result, err
		}
		standing := links.see(line)
		anchors.see(line, standing)
		if !o.Quick {
			objects.see(line, standing)
			replayed.see(ctx, line, standing)
		}
		if lines++; lines%linesPerReport == 0 {
			o.Progress("verifying events", lines, int64(max(tip.Head.Seq, tip.Acknowledged.Seq)))
		}
	}
	links.finish(tip)
	if o.Quick {
		result.unchecked("the rules, the objects, the index and any signatures, which a quick check leaves out")
	} else if err := errors.Join(replayed.finish(), objects.finish(ctx, replayed.redacted)); err != nil {
		return result, err
	}
	anchors.finish()
	result.finishSigning(o)
	slices.SortStableFunc(result.Faults, func(a, b Fault) int { return cmp.Compare(a.Seq, b.Seq) })
	return result, nil
}

// span writes a run of events.
func span(first, last uint64) string {
	if first == last {
		return fmt.Sprintf("event %d", first)
	}
	return fmt.Sprintf("events %d to %d", first, last)
}
