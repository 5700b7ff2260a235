package backup

import (
	"cmp"
	"context"
	"fmt"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/custody/audit"
	"github.com/record/record/internal/custody/signing"
	"github.com/record/record/internal/custody/verify"
	"github.com/record/record/internal/engine/index"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage/folder"
)

// A Repaired says what a repair restored, and holds the audit that followed.
type Repaired struct {
	verify.Report
	RestoredEvents  uint64   `json:"restored_events"`
	RestoredObjects int      `json:"restored_objects"`
	Kept            []string `json:"kept"` // the damaged files, set aside
	// GivenUp is the last event that the ledger was known to have had, if a loss was accepted.
	GivenUp uint64 `json:"given_up,omitzero"`
}

// Repair is described at ledger.Ledger.Repair.
func Repair(ctx context.Context, l *op.Handle, from string) (Repaired, error) {
	if err := cmp.Or(mayRepair(ctx, l), l.Traits().ReadOnly); err != nil {
		return Repaired{}, op.AsError(err)
	}
	if rules.Blank(from) {
		return Repaired{}, op.AsError(rules.Invalid("the copy to repair from is missing"))
	}
	source, err := op.Open(ctx, from, l.Options())
	if err != nil {
		return Repaired{}, err
	}
	defer source.Close()
	repaired, err := repair(ctx, l, placeOf(source))
	return repaired, op.AsError(err)
}

func mayRepair(ctx context.Context, l *op.Handle) error {
	if err := l.Authorize(ctx, "repair", op.AdminAccess); err != nil {
		return err
	}
	if l.Traits().Served {
		return rules.Invalid("a ledger is repaired where it is kept, and not through its server")
	}
	if folder.IsRelease(l.Traits().Address) {
		return folder.RefuseWrite()
	}
	return nil
}

func repair(ctx context.Context, l *op.Handle, from Place) (r Repaired, err error) {
	clean := false
	defer func() {
		if !clean {
			audit.DoubtTrail(l.AuditDir())
		}
	}()
	indexed, err := signing.IndexedHead(ctx, l)
	if err != nil {
		return r, err
	}
	l.LastHead().Doubt()
	// Objects wait until the chain is whole, as a lost event may be a redaction.
	mended, err := RestoreEvents(ctx, placeOf(l), from, indexed)
	if err != nil {
		return r, err
	}
	result, err := audit.Run(ctx, verify.AuditOptions(l))
	if err != nil {
		return r, err
	}
	if result.Newer != nil {
		return r, result.Newer
	}
	restored, err := mendFaults(ctx, l, from, result)
	if err == nil && len(result.Faults)+len(result.Unerased) > 0 {
		result, err = audit.Run(ctx, verify.AuditOptions(l))
	}
	if err != nil {
		return r, err
	}
	clean = !result.Doubtful()
	r = Repaired{Report: verify.ReportOf(result), RestoredEvents: mended.Restored, RestoredObjects: restored, Kept: mended.Kept}
	if mended.Diverged == 0 {
		return r, nil
	}
	diverged := fmt.Sprintf("%s has other events than this ledger from event %d on, and only a checkpoint or a noted head can tell which of the two is right", from.Name, mended.Diverged)
	if mended.Restored == 0 && restored == 0 && len(mended.Kept) == 0 {
		return Repaired{}, rules.Refuse("diverged", "%s", diverged)
	}
	r.Warnings = append(r.Warnings, diverged)
	return r, nil
}

func mendFaults(ctx context.Context, l *op.Handle, from Place, result audit.Result) (restored int, err error) {
	if len(result.Unerased) > 0 {
		if err := l.Place().Erase(ctx, result.Unerased...); err != nil {
			return 0, err
		}
	}
	var damaged []artifact.Digest
	for _, fault := range result.Faults {
		switch {
		case fault.Code == "index-mismatch":
			err = discardIndex(ctx, l)
		case fault.Digest != artifact.Digest{} && fault.Code != "wrong-content":
			damaged = append(damaged, fault.Digest)
		}
		if err != nil {
			return 0, err
		}
	}
	return RestoreObjects(ctx, placeOf(l), from, damaged, result.Head.Seq)
}

func discardIndex(ctx context.Context, l *op.Handle) error {
	x, err := index.Inspect(ctx, l.Traits().IndexDir, l.Options().LockWait)
	if err != nil {
		return err
	}
	return x.Discard(ctx)
}
