package retention

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/storage"
)

// Batch is the most objects that one request drops.
const Batch = 10_000

// ListRequest asks for a page of the objects that a policy lets go.
type ListRequest struct {
	Policy
	Limit  int    `json:"limit,omitzero"`  // zero means all
	Cursor string `json:"cursor,omitzero"` // the Next of the page before
}

var List = op.Def[ListRequest, op.List[Object]]{
	Name: "objects.droppable", Summary: "List the objects that nothing in the ledger gives a reason to keep.", Access: op.ReadAccess, Slow: true,
	Read: func(r op.Reading, req ListRequest) (op.List[Object], error) {
		j, err := newJudge(r.View, req.Policy)
		if err != nil {
			return op.List[Object]{}, err
		}
		var after artifact.Digest
		copy(after[:], r.Window.After)
		list, err := op.Page(r.Window, func(yield func(Object) bool) {
			for o := range j.objects(after) {
				if r.Ctx.Err() != nil || (o.reason == Droppable && !yield(o)) {
					return
				}
			}
		}, func(o Object) state.Key { return state.Hash(o.Digest) }, op.Itself)
		return list, cmp.Or(err, r.Ctx.Err())
	},
}

// DropRequest names objects to drop, if the policy still lets them go.
type DropRequest struct {
	Policy
	Digests []artifact.Digest `json:"digests"`
}

var Drop = op.Def[DropRequest, custody.ObjectsDropped]{
	Name: "objects.drop", Summary: "Put on the record that some objects are no longer kept, as one step of record gc.", Access: op.AdminAccess,
	Plan: func(w op.Writing, req DropRequest) error {
		if len(req.Digests) > Batch {
			return rules.Invalid("%d objects are over the limit of %d for one drop", len(req.Digests), Batch)
		}
		j, err := newJudge(&w.View, req.Policy)
		if err != nil {
			return err
		}
		var drop custody.ObjectsDropped
		seen := map[artifact.Digest]bool{}
		for _, d := range req.Digests {
			if o, stored := j.object(d); stored && o.reason == Droppable && !seen[d] {
				seen[d], drop.Digests = true, append(drop.Digests, d)
			}
		}
		if len(drop.Digests) == 0 {
			return nil
		}
		return w.Emit(drop)
	},
	Reply: func(_ *rules.View, _ DropRequest, events []rules.Event) (custody.ObjectsDropped, error) {
		_, drop := op.Last[custody.ObjectsDropped](events)
		return drop, nil
	},
}

// A Tally counts objects and their bytes.
type Tally struct {
	Objects int   `json:"objects"`
	Bytes   int64 `json:"bytes"`
}

// Add counts one more object.
func (t *Tally) Add(size int64) { t.Objects, t.Bytes = t.Objects+1, t.Bytes+size }

// Other writers wait for no more than this much to be freed.
const (
	objectsInTurn = 2048
	bytesInTurn   = 256 << 20
)

// Sweep goes by what the store has, so it also finishes the work of one that was interrupted.
var Sweep = op.Def[struct{}, Tally]{
	Name: "objects.sweep", Summary: "Free the room of the objects that were dropped, as one step of record gc.", Access: op.AdminAccess,
	Direct: func(ctx context.Context, l *op.Handle, _ struct{}) (freed Tally, err error) {
		if err := l.Traits().ReadOnly; err != nil {
			return freed, err
		}
		left, err := listStored(ctx, l)
		if err == nil {
			left, _, err = onlyDropped(ctx, l, left)
		}
		for total := len(left); err == nil && len(left) > 0; {
			var some Tally
			for some.Objects < min(len(left), objectsInTurn) && some.Bytes < bytesInTurn {
				some.Add(left[some.Objects].Size)
			}
			err, left = free(ctx, l, left[:some.Objects], &freed), left[some.Objects:]
			l.Options().Progress("freeing", int64(total-len(left)), int64(total))
		}
		return freed, err
	},
}

func listStored(ctx context.Context, l *op.Handle) (all []storage.Listed, err error) {
	seen := map[artifact.Digest]bool{}
	for o, err := range l.Place().List(ctx) {
		if err != nil {
			return nil, err
		}
		if !seen[o.Digest] {
			seen[o.Digest], all = true, append(all, o)
		}
	}
	return all, nil
}

// onlyDropped returns those of some objects that are dropped, and the event as of which they are.
func onlyDropped(ctx context.Context, l *op.Handle, objects []storage.Listed) (dropped []storage.Listed, at chain.Head, err error) {
	read := l.Engine().Read
	if len(objects) > objectsInTurn {
		read = l.Engine().ReadApart
	}
	err = read(ctx, func(v *rules.View) error {
		at, dropped = rules.Head(v.State), slices.DeleteFunc(slices.Clone(objects), func(o storage.Listed) bool { return !custody.Dropped(v, o.Digest) })
		return nil
	})
	return dropped, at, err
}

// free removes bytes during the writers' turn, and spares those that were recorded again before it began.
func free(ctx context.Context, l *op.Handle, objects []storage.Listed, freed *Tally) (err error) {
	objects, at, err := onlyDropped(ctx, l, objects)
	if err != nil {
		return err
	}
	turn, err := l.Place().Begin(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, turn.End()) }()
	again, err := namedBetween(ctx, l.Place(), at, turn.Head())
	if err != nil {
		return err
	}
	var digests []artifact.Digest
	for _, o := range objects {
		if !again[o.Digest] {
			digests = append(digests, o.Digest)
			freed.Add(o.Size)
		}
	}
	if len(digests) == 0 {
		return nil
	}
	return turn.Drop(ctx, digests)
}

// namedBetween returns the objects of the events that lead from one head to another.
func namedBetween(ctx context.Context, log storage.Log, at, head chain.Head) (map[artifact.Digest]bool, error) {
	named := map[artifact.Digest]bool{}
	for line, err := range replay.Lines(ctx, log, at.Seq+1, head.Seq, replay.Bodies) {
		if err != nil {
			return nil, err
		}
		if line.Broken != nil || !line.Follows(at) {
			break
		}
		if line.Unreadable != nil {
			return nil, fmt.Errorf("event %d: %w", line.Seq, line.Unreadable)
		}
		at = line.Head
		for _, o := range custody.Objects(line.Content) {
			named[o.Digest] = true
		}
	}
	if at != head {
		return nil, fmt.Errorf("%w: it does not lead from event %d to event %d", chain.ErrDamaged, at.Seq, head.Seq)
	}
	return named, nil
}
