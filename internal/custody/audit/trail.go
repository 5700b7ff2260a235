package audit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/engine/index"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/durable"
	"github.com/record/record/internal/storage/filelock"
)

const (
	cleanFile   = "clean.json"
	stateDir    = "state"
	doubtedFile = "doubted"
)

// A Trail is the folder in which a user keeps the last clean audit of one ledger, for the next to go on from.
// The state in it is what those audits replayed, and owes nothing to the ledger's index.
type Trail struct {
	dir    string
	wait   time.Duration
	unlock func() error
	last   clean
	state  *index.Index // at last.Head, or else empty
}

// clean is what an audit found that the state does not hold. The state counts only if it ends at Head, so one that an
// audit with faults, or a crash, left further on is never used.
type clean struct {
	First    chain.Hash        `json:"first"`
	Head     chain.Head        `json:"head"`
	Signing  Signing           `json:"signing"`
	Unerased []artifact.Digest `json:"unerased"`
}

func readClean(dir string) (last clean) {
	text, _ := os.ReadFile(filepath.Join(dir, cleanFile))
	if json.Unmarshal(text, &last) != nil {
		return clean{}
	}
	return last
}

// OpenTrail waits for any other audit that uses the folder, and makes that if need be.
func OpenTrail(ctx context.Context, dir string, wait time.Duration) (*Trail, error) {
	if dir == "" {
		return nil, errors.New("there is no cache folder")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	unlock, err := filelock.Acquire(ctx, filepath.Join(dir, "lock"), wait)
	if err != nil {
		return nil, err
	}
	return &Trail{dir: dir, wait: wait, unlock: unlock, last: readClean(dir)}, nil
}

// Close frees the folder for the next audit.
func (t *Trail) Close() error { return errors.Join(t.closeState(), t.unlock()) }

func (t *Trail) closeState() error {
	state := t.state
	if t.state = nil; state == nil {
		return nil
	}
	return state.Close()
}

// Run is [Run] for the events after the last clean audit, or for all if there is none to go on from.
func (t *Trail) Run(ctx context.Context, o Options) (Result, error) {
	loss, err := t.last.lossIn(ctx, o.Log)
	if err != nil {
		return Result{}, err
	}
	if loss.Code != "" {
		// The trail stays as it is, so that each later audit says this too. Only a full one tells what else is wrong.
		result, err := Run(ctx, o)
		result.add(loss)
		return result, err
	}
	if _, err := os.Stat(filepath.Join(t.dir, doubtedFile)); errors.Is(err, fs.ErrNotExist) && t.last.Head.Seq > 0 {
		if t.openState(ctx) == nil && t.state.Stored().Head == t.last.Head {
			if result, err := t.runOnward(ctx, o); t.state.Err() == nil {
				return result, err
			}
		}
	}
	if err := errors.Join(t.closeState(), os.RemoveAll(filepath.Join(t.dir, stateDir)), t.openState(ctx)); err != nil {
		return Result{}, err
	}
	o.state = t.state
	return Run(ctx, o)
}

func (t *Trail) openState(ctx context.Context) (err error) {
	t.state, err = index.OpenLightly(ctx, filepath.Join(t.dir, stateDir), t.wait)
	return err
}

func (t *Trail) runOnward(ctx context.Context, o Options) (result Result, err error) {
	defer t.state.RecoverFailedRead(&err)
	o.state, o.after, o.ledger, o.IndexDir = t.state, t.last, rules.Settings(t.state.State).ID, ""
	if result, err = Run(ctx, o); err != nil {
		return result, err
	}
	result.Since = t.last.Head.Seq
	result.Checked = nil
	result.checked("that the chain still has event %d, where your last clean audit ended", result.Since)
	if result.Events > result.Since {
		result.checked("the hashes, links, rules, objects and any signatures of %s", span(result.Since+1, result.Events))
	}
	if o.Root != "" && o.Root == result.Signing.Root {
		result.checked("that the ledger's root is the key that was given")
	}
	// The audited head is an anchor, though one that is kept on this machine.
	result.Unchecked = slices.DeleteFunc(result.Unchecked, func(what string) bool { return what == unanchored })
	if result.Events > result.Since {
		result.unchecked("a cut tail or a rewrite after event %d", result.Since)
	}
	result.Unchecked = slices.Insert(result.Unchecked, 0,
		"the bytes of "+span(1, result.Since)+" and of their objects, which were not read again; only a plain verify shows damage to those", "the index")
	return result, nil
}

// Keep makes the result of [Trail.Run], which must be clean, the one that the next audit goes on from.
func (t *Trail) Keep(ctx context.Context, log storage.Log, result Result) error {
	next := clean{First: t.last.First, Head: result.Head, Signing: result.Signing, Unerased: result.Unerased}
	pace := index.Routine
	if result.Since == 0 {
		first, err := HeadAt(ctx, log, 1)
		if err != nil {
			return err
		}
		next.First, pace = first.Hash, index.LastOfMany
	} else if next.Head == t.last.Head && slices.Equal(next.Unerased, t.last.Unerased) {
		return nil
	}
	text, err := json.Marshal(next)
	if err == nil {
		err = t.state.Fold(ctx, pace)
	}
	if err == nil {
		err = durable.WriteFile(filepath.Join(t.dir, cleanFile), text, 0o600)
	}
	if err != nil || result.Since > 0 {
		return err
	}
	return durable.Remove(filepath.Join(t.dir, doubtedFile))
}

// lossIn returns the fault of a chain that no longer has the audited head, or else the zero Fault.
func (last clean) lossIn(ctx context.Context, log storage.Log) (Fault, error) {
	if last.Head.Seq == 0 {
		return Fault{}, nil
	}
	held, err := HeadAt(ctx, log, last.Head.Seq)
	if held == last.Head || (err != nil && !errors.Is(err, chain.ErrDamaged)) {
		return Fault{}, err
	}
	lacks := "the chain lacks " + span(last.Head.Seq, last.Head.Seq) + " as your last clean audit saw it"
	if first, err := HeadAt(ctx, log, 1); err == nil && first.Hash != last.First {
		return Fault{Code: "other-ledger", Message: lacks + ": another ledger has taken its place. If that was meant, run record repair --accept-loss"}, nil
	}
	if err != nil {
		return Fault{Code: "cut-tail", Seq: last.Head.Seq, Message: lacks + ": it was cut back or damaged, or a git checkout or a fresh copy replaced it. " + storage.LossAdvice}, nil //nolint:nilerr // the damage is the fault
	}
	return Fault{Code: "rewritten", Seq: last.Head.Seq, Message: lacks + ": it was rewritten, or a git checkout or a fresh copy replaced it. " + storage.LossAdvice}, nil
}

// DoubtTrail makes the next audit on a trail start from the first event, since another audit has found faults.
func DoubtTrail(dir string) {
	if dir != "" {
		_ = os.WriteFile(filepath.Join(dir, doubtedFile), nil, 0o600) // with no folder, there is no trail
	}
}

// Doubtful reports whether the audit found what one on a trail could pass over.
func (r Result) Doubtful() bool { return len(r.Faults)+len(r.Unerased) > 0 }

// TrailLedger returns the hash of the first event of the ledger that a trail is of, or else the zero hash.
func TrailLedger(dir string) chain.Hash {
	if dir == "" {
		return chain.Hash{}
	}
	return readClean(dir).First
}

// AbandonTrail ends a trail whose last event the chain lacks, and returns that fault, or else the zero Fault.
func AbandonTrail(ctx context.Context, dir string, log storage.Log) (Fault, error) {
	if dir == "" {
		return Fault{}, nil
	}
	loss, err := readClean(dir).lossIn(ctx, log)
	if loss.Code == "" {
		return Fault{}, err
	}
	if err := durable.Remove(filepath.Join(dir, cleanFile)); err != nil {
		return Fault{}, fmt.Errorf("your last clean audit cannot be forgotten: %w; set RECORD_CACHE to a folder that you may write", err)
	}
	return loss, nil
}
