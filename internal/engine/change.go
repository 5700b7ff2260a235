package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/rulebook"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/storage"
)

// MaxChange is the most bytes that the events of one change may have together.
const MaxChange = 256 << 20

// A Change collects events that are stored together or not at all. Its view shows the events
// emitted so far.
type Change struct {
	rules.View
	rules.Author

	key     Key
	joins   bool  // an earlier request of the group began the change
	refusal error // the answer to every event
	request chain.Request
	head    chain.Head // before the change
	events  []rules.Event
	size    int
	objects []storage.Staged
	revived []artifact.Digest // dropped bytes that its events name again
	then    []func(context.Context) error
	repeat  uint64
}

// NextID returns the id of what the next event would make.
func (c *Change) NextID(letter byte) string { return state.MakeID(letter, c.nextSeq()) }

func (c *Change) nextSeq() uint64 { return c.head.Seq + uint64(len(c.events)) + 1 }

// Head returns the last event before the change.
func (c *Change) Head() chain.Head { return c.head }

var deterministic = json.Deterministic(true)

// Emit adds an event if the rules admit it. They judge it as read back from its JSON, exactly as a
// replay will. A refused event leaves the change as it was.
func (c *Change) Emit(body rules.Body) error {
	if c.refusal != nil {
		return c.refusal
	}
	encoded, err := json.Marshal(body, deterministic)
	if err != nil {
		return rules.Invalid("the text cannot be recorded: %v", err)
	}
	if c.size+len(encoded) > MaxChange {
		return rules.Invalid("one change may have at most 256 MiB of events; split it up")
	}
	e := chain.Event{Time: time.UnixMilli(int64(c.Now)).UTC(), Actor: c.Actor, Voice: c.Vouched, Signer: c.key.Public, Type: body.EventType(), More: true, Body: encoded}
	e.Joins = e.Signer != "" && (c.joins || len(c.events) > 0)
	if e.Seq = c.nextSeq(); len(c.events) == 0 {
		e.Request = c.request
	}
	events := append(c.events, rules.Event{}) //nolint:gocritic // it counts only if the event is admitted
	event := &events[len(c.events)]
	var revived []artifact.Digest
	if *event, err = rulebook.Decode(e); err == nil {
		for _, object := range custody.Objects(event.Content) {
			if custody.Dropped(&c.View, object.Digest) {
				revived = append(revived, object.Digest)
			}
		}
		err = replay.Apply(c.State, event)
	}
	if errors.Is(err, chain.ErrNewer) && c.Format() > 0 && c.Format() < rules.Format {
		return olderFormat(c.Format())
	}
	if err == nil {
		c.events, c.size = events, c.size+len(encoded)
		c.revived = append(c.revived, revived...)
	}
	return err
}

// Store makes staged bytes durable before the change is.
func (c *Change) Store(object storage.Staged) { c.objects = append(c.objects, object) }

// Then runs a step once the change is durable, while no other writer can.
func (c *Change) Then(step func(context.Context) error) { c.then = append(c.then, step) }

// Repeat answers, in place of any event, with the earlier events from seq to the end of their change.
func (c *Change) Repeat(seq uint64) { c.repeat = seq }

// checkRevived refuses a change that counts on bytes being stored already, when they were dropped.
func (c *Change) checkRevived() error {
	if len(c.revived) == 0 {
		return nil
	}
	brought := make(map[artifact.Digest]bool, len(c.objects))
	for _, object := range c.objects {
		brought[object.Content().Digest] = true
	}
	for _, d := range c.revived {
		if !brought[d] {
			return rules.Refuse("unstored", "the bytes with the digest %.12s were dropped by record gc; record them again first", d)
		}
	}
	return nil
}

// seal ends the request, and adds its lines to others. If join is set, a signed change may go on with another request.
func (c *Change) seal(lines []byte, join bool) (_ []byte, err error) {
	if len(c.events) == 0 {
		return lines, nil
	}
	if err := c.checkRevived(); err != nil {
		return nil, err
	}
	lines = slices.Grow(lines, c.size+256*len(c.events))
	last := &c.events[len(c.events)-1]
	last.Done = join && last.Signer != "" && !rulebook.SignsItself(last.Content)
	last.More = last.Done
	head := c.head
	for i := range c.events {
		e := &c.events[i]
		e.Prev = head.Hash
		if lines, err = c.appendLine(lines, e); errors.Is(err, chain.ErrSigning) {
			return nil, err
		} else if err != nil {
			return nil, rules.Invalid("%v", err)
		}
		head = e.Head
	}
	return lines, rules.EndRequest(c.State, &last.Event)
}
