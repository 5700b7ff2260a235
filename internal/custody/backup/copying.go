package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/record/record/chain"
	"github.com/record/record/internal/custody/audit"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/upkeep"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage/folder"
	"github.com/record/record/internal/text/address"
	"github.com/record/record/internal/text/apierr"
)

// CopyOptions say what a copy is for.
type CopyOptions struct {
	// Move seals the source, so that only the target takes writes and honours tokens afterwards.
	Move bool
	// Objects is s3://BUCKET/PREFIX, for a new target to keep its objects there.
	Objects string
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

// Copy is described at ledger.Ledger.Copy.
func Copy(ctx context.Context, l *op.Handle, location string, options CopyOptions) (Copied, error) {
	if err := l.RefuseRelease(); err != nil {
		return Copied{}, op.AsError(err)
	}
	// A move that the key cannot finish is refused before it has made a second working ledger.
	what, access := "copy", op.ReadAccess
	if options.Move {
		what, access = upkeep.Seal.Name, upkeep.Seal.Access
	}
	if err := l.Authorize(ctx, what, access); err != nil {
		return Copied{}, op.AsError(err)
	}
	if refusal := l.Traits().ReadOnly; refusal != nil && options.Move {
		return Copied{}, op.AsError(refusal)
	}
	target, err := openTarget(ctx, l, location, options.Objects)
	if err != nil {
		return Copied{}, op.AsError(err)
	}
	c := Copier{From: placeOf(l), To: placeOf(target), Progress: l.Options().Progress, Moving: options.Move}
	switch err = forgetOtherLedger(ctx, l, target); {
	case err != nil:
	case options.Move:
		err = move(ctx, l, target, &c)
	default:
		if err = c.Run(ctx); err == nil {
			if loss := rolledBack(ctx, target); loss != nil {
				l.Options().Notify(fmt.Sprintf("in %s, %v", target.Location(), loss))
			}
		}
	}
	if errors.Is(err, chain.ErrDamaged) && c.Events > 0 {
		err = apierr.Caused(err, apierr.Failed, "damaged", fmt.Sprintf("%v; %s has the %d events before that. For details: record verify", err, target.Location(), c.Head.Seq))
	}
	if apierr.Code(err) == "private" {
		err = apierr.New(apierr.Refused, "private", "%v. A copy must be whole, so run this one again with an admin's key", err)
	}
	if err = cmp.Or(err, target.Close()); err != nil {
		return Copied{}, op.AsError(err)
	}
	return Copied{To: target.Location(), Events: c.Head.Seq, Head: c.Head.Hash, Added: c.Events, Objects: c.Objects, Bytes: c.Bytes, Moved: options.Move}, nil
}

// forgetOtherLedger keeps what the user knows of the target's place only if that is of the ledger that is arriving.
func forgetOtherLedger(ctx context.Context, source, target *op.Handle) error {
	target.LastHead().Doubt()
	note, _ := target.LastHead().Due()
	if written, audited := note.Ledger, audit.TrailLedger(target.AuditDir()); written != (chain.Hash{}) || audited != (chain.Hash{}) {
		first, err := audit.HeadAt(ctx, source.Place(), 1)
		if err != nil || first.Hash == written || first.Hash == audited {
			return err
		}
	}
	return target.ForgetIfEmpty(ctx)
}

// rolledBack returns the loss, if the ledger lacks the user's last write to its place.
func rolledBack(ctx context.Context, l *op.Handle) error {
	l.LastHead().Doubt()
	if tip, _ := l.Place().Pin(ctx); tip.RolledBack {
		return tip.Damage
	}
	return nil
}

func placeOf(l *op.Handle) Place {
	return Place{l.Location(), l.Place()}
}

func openTarget(ctx context.Context, l *op.Handle, location, objects string) (*op.Handle, error) {
	if rules.Blank(location) {
		return nil, rules.Invalid("the place to copy to is missing")
	}
	if objects != "" {
		// A program that knows only format 1 would write its objects past the bucket.
		identity, err := op.GetIdentity.Call(ctx, l, struct{}{})
		if err == nil && identity.Format < 2 {
			err = rules.Invalid("a ledger of format 1 cannot keep its objects in S3; run record upgrade on it first")
		}
		if err != nil {
			return nil, err
		}
	}
	if !address.IsURL(location) && folder.Within(l.Location(), location) {
		return nil, rules.Invalid("%s is the ledger itself, or inside it; copy to another place", location)
	}
	if folder.IsRelease(location) {
		return nil, folder.RefuseWrite()
	}
	if !address.IsURL(location) {
		// Open also finds the ledger of a project's folder.
		if found, err := op.Open(ctx, location, l.Options()); err == nil {
			location = found.Location()
			_ = found.Close()
		}
	}
	if address.Public(location) == l.Location() {
		return nil, rules.Invalid("%s is the ledger itself; copy to another place", l.Location())
	}
	return op.LayOutWith(ctx, location, objects, l.Options())
}
