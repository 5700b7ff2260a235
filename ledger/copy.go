package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/record/record/chain"
	"github.com/record/record/internal/custody/backup"
	"github.com/record/record/internal/custody/release"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/text/address"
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
