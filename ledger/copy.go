package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/record/record/chain"
	"github.com/record/record/internal/address"
	"github.com/record/record/internal/backup"
	"github.com/record/record/internal/engine"
	"github.com/record/record/internal/release"
	"github.com/record/record/internal/replay"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/custody"
)

// CopyOptions say what a copy is for.
type CopyOptions struct {
	// Move seals the source, so that only the target takes writes and honours tokens afterwards.
	Move bool
}

// A Copied says what a copy added to its target.
type Copied struct {
	To      string     `json:"to"`
	Events  uint64     `json:"events"` // that the target has now
	Head    chain.Hash `json:"head"`
	Added   uint64     `json:"added"`   // events
	Objects int        `json:"objects"` // that were added, and their bytes
	Bytes   int64      `json:"bytes"`
	Moved   bool       `json:"moved"`
}

// Copy brings the ledger at a location up to this one, and makes it if need be. Writers go on
// meanwhile. Every hash is checked and stays as it is, and redacted bytes are erased there too.
//
// A target with events of its own is refused as "diverged", and only a move takes one past its
// seal. A copy or a move that was interrupted is finished by making the same call again.
func (l *Ledger) Copy(ctx context.Context, location string, options CopyOptions) (Copied, error) {
	if err := l.refuseRelease(); err != nil {
		return Copied{}, asError(err)
	}
	if options.Move {
		if err := l.maySeal(ctx); err != nil {
			return Copied{}, asError(err)
		}
	}
	target, err := l.openTarget(ctx, location)
	if err != nil {
		return Copied{}, asError(err)
	}
	c := backup.Copier{From: l.place(), To: target.place(), Progress: l.options.Progress, Moving: options.Move}
	if options.Move {
		err = l.move(ctx, target, &c)
	} else {
		err = c.Run(ctx)
	}
	if errors.Is(err, chain.ErrDamaged) && c.Events > 0 {
		err = &Error{Class: Failed, Code: "damaged", cause: err, Message: fmt.Sprintf("%v; %s has the %d events before that. For details: record verify", err, target.Location(), c.Head.Seq)}
	}
	if err = cmp.Or(err, target.Close()); err != nil {
		return Copied{}, asError(err)
	}
	return Copied{To: target.Location(), Events: c.Head.Seq, Head: c.Head.Hash, Added: c.Events, Objects: c.Objects, Bytes: c.Bytes, Moved: options.Move}, nil
}

// refuseRelease stops work that would take a release's left-out objects for damage.
func (l *Ledger) refuseRelease() error {
	if release.Is(l.address) {
		return rules.Invalid("%s is a release, which leaves objects out on purpose; check it with record verify DIR, and copy it as any folder", l.Location())
	}
	return nil
}

func (l *Ledger) place() backup.Place {
	return backup.Place{Name: l.Location(), Log: l.log, Store: l.store}
}

func (l *Ledger) openTarget(ctx context.Context, location string) (*Ledger, error) {
	if rules.Blank(location) {
		return nil, rules.Invalid("the place to copy to is missing")
	}
	if !address.IsURL(location) && within(l.Location(), location) {
		return nil, rules.Invalid("%s is the ledger itself, or inside it; copy to another place", location)
	}
	if release.Is(location) {
		return nil, release.RefuseWrite()
	}
	if !address.IsURL(location) {
		// Open also finds the ledger of a project's folder.
		if found, err := Open(ctx, location, l.options); err == nil {
			location = found.Location()
			_ = found.Close()
		}
	}
	if address.Public(location) == l.Location() {
		return nil, rules.Invalid("%s is the ledger itself; copy to another place", l.Location())
	}
	return layOut(ctx, location, l.options)
}

type sealRequest struct {
	To string `json:"to"`
}

var seal = declare(operation[sealRequest, chain.Head]{
	name: "ledger.seal", summary: "End all writing here, as one step of record copy --move.", access: AdminAccess,
	plan: func(w writing, req sealRequest) error {
		if earlier, sealed := custody.SealOf(&w.View); sealed && earlier.To == req.To {
			w.Repeat(earlier.Seq)
			return nil
		}
		return w.Emit(custody.LedgerSealed(req))
	},
	reply: func(_ *rules.View, _ sealRequest, events []rules.Event) (chain.Head, error) {
		e, _ := last[custody.LedgerSealed](events)
		return e.Head, nil
	},
})

// maySeal refuses a move that the key cannot finish, before it has made a second working ledger.
func (l *Ledger) maySeal(ctx context.Context) error {
	if l.remote == nil {
		return l.permit(seal.name, seal.access)
	}
	k, err := l.OwnKey(ctx)
	if err != nil {
		return err
	}
	return (&Ledger{actor: l.actor, holder: &keyHolder{Key: k}}).permit(seal.name, seal.access)
}

// move copies the bulk first, so that writers are shut out only while the rest is copied.
func (l *Ledger) move(ctx context.Context, target *Ledger, c *backup.Copier) error {
	if done, err := l.movedTo(ctx, target, c); done || err != nil {
		return err
	}
	if err := c.Run(ctx); err != nil {
		return err
	}
	sealed, err := seal.call(ctx, l.Once(""), sealRequest{To: target.Location()})
	if err != nil {
		return err
	}
	if err = c.Run(ctx); err == nil {
		err = target.engine.Write(ctx, engine.Write{
			Actor: l.actor,
			Plan:  func(change *engine.Change) error { return change.Emit(custody.LedgerResumed{At: target.Location()}) },
			Reply: func(_ *rules.View, events []rules.Event) error {
				c.Head = events[0].Head
				return nil
			},
		})
	}
	if err != nil {
		return fmt.Errorf("the source is sealed at event %d, and the same command finishes the move: %w", sealed.Seq, err)
	}
	return nil
}

// movedTo reports whether this very move was finished before.
func (l *Ledger) movedTo(ctx context.Context, target *Ledger, c *backup.Copier) (bool, error) {
	source, err := l.log.Pin(ctx)
	if err != nil {
		return false, err
	}
	there, err := target.log.Pin(ctx)
	if err != nil || there.Head.Seq <= source.Head.Seq {
		return false, err
	}
	next, err := replay.Change(ctx, target.log, source.Head.Seq+1, there.Head.Seq)
	if err != nil {
		return false, err
	}
	c.Head = there.Head
	return next[0].Follows(source.Head) && next[0].Content == custody.LedgerResumed{At: target.Location()}, nil
}
