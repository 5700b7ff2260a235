package audit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"io/fs"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/text/apierr"
)

const withheld = "withheld-object"

// An object is what an event says of some stored bytes.
type object struct {
	artifact.Content
	seq      uint64
	artifact bool
}

// An objectCheck hashes objects on every core while the chain is still being read.
type objectCheck struct {
	*Result
	options Options
	// seen holds 128 bits for each object, keyed at random so that no chain can be made to collide.
	seen  map[[2]uint64]struct{}
	seeds [2]maphash.Seed

	dropped map[artifact.Digest]bool // as of the event that was seen last
	private map[artifact.Digest]bool // stored by private records alone, so far
	// ahead has the drops of the whole chain, from when an object was first missed. Looking for each dropped
	// object in vain would take far longer than that second reading.
	ahead     atomic.Pointer[Drops]
	readAhead sync.Once

	passedOver bool // some event was changed, so what it says of objects counts for nothing

	through uint64 // the last event of the audit; it is set before any is seen
	queue   chan object
	workers *errgroup.Group
	cancel  context.CancelFunc
	failed  <-chan struct{}

	walked       atomic.Bool
	hashed, owed atomic.Int64 // bytes
	matched      atomic.Int64 // objects

	mu       sync.Mutex
	suspects []Fault // a redaction or a drop further on may explain them
}

func startObjectCheck(ctx context.Context, result *Result, o Options) *objectCheck {
	c := &objectCheck{
		Result: result, options: o, seen: map[[2]uint64]struct{}{}, dropped: map[artifact.Digest]bool{}, private: map[artifact.Digest]bool{},
		seeds: [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}, queue: make(chan object, 4096),
	}
	ctx, c.cancel = context.WithCancel(ctx)
	c.workers, ctx = errgroup.WithContext(ctx)
	c.failed = ctx.Done()
	// Twice the cores, so that they stay busy while some workers wait for the disk.
	for range 2 * runtime.GOMAXPROCS(0) {
		c.workers.Go(func() error { return c.work(ctx) })
	}
	return c
}

func (c *objectCheck) stop() {
	c.cancel()
	_ = c.workers.Wait()
}

func (c *objectCheck) see(line *replay.Line, s standing) {
	if s == changed {
		c.passedOver = true
		return
	}
	if drop, ok := line.Content.(custody.ObjectsDropped); ok {
		for _, d := range drop.Digests {
			c.dropped[d] = true
		}
	}
	record, isArtifact := line.Content.(work.ArtifactSubmitted)
	for _, content := range custody.Objects(line.Content) {
		key := [2]uint64{maphash.Comparable(c.seeds[0], content), maphash.Comparable(c.seeds[1], content)}
		_, seen := c.seen[key]
		if !record.Private {
			delete(c.private, content.Digest)
		} else if !seen {
			c.private[content.Digest] = true
		}
		if seen && !c.dropped[content.Digest] {
			continue
		}
		delete(c.dropped, content.Digest)
		c.seen[key] = struct{}{}
		c.owed.Add(content.Size)
		select {
		case c.queue <- object{content, line.Seq, isArtifact}:
		case <-c.failed:
		}
	}
}

func (c *objectCheck) work(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case o, more := <-c.queue:
			if !more {
				return nil
			}
			if err := c.check(ctx, o); err != nil {
				return err
			}
		}
	}
}

func (c *objectCheck) check(ctx context.Context, o object) error {
	found, err := artifact.Content{}, artifact.ErrMissing
	if ahead := c.ahead.Load(); ahead == nil || !ahead.DroppedAfter(o.Digest, o.seq) {
		found, err = c.sum(ctx, o.Digest)
	}
	if errors.Is(err, artifact.ErrMissing) {
		c.readAhead.Do(func() {
			if drops := (Drops{}); drops.Note(ctx, c.options.Log, c.options.after.Head.Seq, c.through) == nil {
				c.ahead.Store(&drops)
			}
		})
	}
	var code, what string
	_, ofTheFile := errors.AsType[*fs.PathError](err)
	switch {
	case err == nil && found == o.Content:
		c.matched.Add(1)
		return nil
	case errors.Is(err, artifact.ErrMissing):
		code, what = "missing-object", "is missing"
	case apierr.Code(err) == "private":
		code, what = withheld, "is withheld by the server, though the chain does not make it private"
	case ofTheFile:
		code, what = "unreadable-object", fmt.Sprintf("cannot be read: %v", err)
	case err != nil && !errors.Is(err, artifact.ErrCorrupt):
		return err
	case found.Digest == o.Digest:
		code, what = "wrong-content", "has another SHA-256 or size than its event states"
	case endingsConverted(ctx, c.options.Store, o.Content, found.Size):
		code, what = "line-endings", "had its line endings converted, as git does unless .gitattributes says * -text"
	default:
		code, what = "bad-object", "was changed: its bytes do not match its digest"
	}
	owner := fmt.Sprintf("event %d", o.seq)
	if o.artifact {
		owner = fmt.Sprintf("a%d", o.seq)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.suspects = append(c.suspects, Fault{code, o.seq, o.Digest, fmt.Sprintf("object %s of %s %s", o.Digest, owner, what)})
	return nil
}

func (c *objectCheck) sum(ctx context.Context, d artifact.Digest) (artifact.Content, error) {
	r, err := c.options.Store.Open(ctx, d)
	if err != nil {
		return artifact.Content{}, err
	}
	defer r.Close()
	return artifact.Sum(metered{ctx, r, c})
}

// metered shows progress within a large object, and can be cancelled there.
type metered struct {
	ctx   context.Context
	r     io.Reader
	check *objectCheck
}

func (m metered) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.r.Read(p)
	if done := m.check.hashed.Add(int64(n)); m.check.walked.Load() {
		m.check.mu.Lock()
		defer m.check.mu.Unlock()
		m.check.options.Progress("verifying objects", done, m.check.owed.Load())
	}
	return n, err
}

// finish waits for the workers. An object that is gone may have been redacted or dropped since the tip was
// pinned, so the newer events are read before it is called a fault.
func (c *objectCheck) finish(ctx context.Context, redacted map[artifact.Digest]bool) error {
	c.walked.Store(true)
	close(c.queue)
	if err := c.workers.Wait(); err != nil {
		return err
	}
	c.Redacted = len(redacted)
	for _, d := range c.options.after.Unerased {
		redacted[d] = true
	}
	for _, d := range slices.SortedFunc(maps.Keys(redacted), func(a, b artifact.Digest) int { return bytes.Compare(a[:], b[:]) }) {
		if r, err := c.options.Store.Open(ctx, d); err == nil {
			c.Unerased = append(c.Unerased, d)
			_ = r.Close()
		} else if errors.Is(err, storage.ErrOlderVersions) {
			c.Unerased = append(c.Unerased, d)
		}
	}
	drops := Drops{}
	if slices.ContainsFunc(c.suspects, func(f Fault) bool { return !redacted[f.Digest] }) {
		tip, err := Redactions(ctx, c.options.Log, c.Head.Seq, redacted)
		if err != nil {
			return err
		}
		known := c.options.after.Head.Seq
		if ahead := c.ahead.Load(); ahead != nil {
			drops, known = *ahead, c.through
		}
		if err := drops.Note(ctx, c.options.Log, known, max(tip.Head.Seq, c.Head.Seq)); err != nil {
			return err
		}
	}
	absent := c.dropped
	maps.DeleteFunc(absent, func(d artifact.Digest, _ bool) bool { return redacted[d] })
	c.Dropped = len(absent)
	unread := map[artifact.Digest]bool{}
	for _, suspect := range c.suspects {
		switch {
		case suspect.Code == withheld && c.private[suspect.Digest]:
			if !absent[suspect.Digest] {
				unread[suspect.Digest] = true
			}
		case redacted[suspect.Digest]:
			if suspect.Code == "missing-object" {
				absent[suspect.Digest] = true
			}
		case drops.DroppedAfter(suspect.Digest, suspect.Seq) && suspect.Code != "wrong-content":
		case suspect.Code == "missing-object" && c.options.LeftOut != nil && c.options.LeftOut(suspect.Digest):
			c.LeftOut++
		default:
			c.add(suspect)
		}
	}
	c.Private = len(unread)
	c.Objects = len(c.seen) - c.LeftOut - len(absent) - c.Private
	if c.Private > 0 {
		c.unchecked("the private objects that this key may not read, %d in all; an admin's key can check them", c.Private)
	}
	if c.options.after.Head.Seq > 0 {
		c.Objects = int(c.matched.Load()) // those that are absent may be older ones
	}
	switch {
	case c.passedOver:
		c.checked("the objects of sound events against their BLAKE3, SHA-256 and size")
		c.unchecked("any objects of the changed events")
	case c.Private > 0:
		c.checked("every object that this key may read against its BLAKE3, SHA-256 and size")
	default:
		c.checked("every object against its BLAKE3, SHA-256 and size")
	}
	return nil
}
