package ledger

import (
	"context"
	"fmt"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/custody/audit"
	"github.com/record/record/internal/custody/backup"
	"github.com/record/record/internal/custody/release"
	"github.com/record/record/internal/engine/index"
	"github.com/record/record/internal/rules"
)

// A Repaired says what a repair restored, and holds the audit that followed.
type Repaired struct {
	Report
	RestoredEvents  uint64   `json:"restored_events"`
	RestoredObjects int      `json:"restored_objects"`
	Kept            []string `json:"kept"` // the damaged files, set aside
}

// Repair restores changed and missing events and objects from the copy at a location. Nothing is
// taken unless its hash fits, and redacted bytes are never taken.
//
// The chain is made whole or is left as it is, with an error. Objects that the copy lacks as well
// are faults in the report.
func (l *Ledger) Repair(ctx context.Context, from string) (Repaired, error) {
	if l.engine == nil {
		return Repaired{}, asError(rules.Invalid("a ledger is repaired where it is kept, and not through its server"))
	}
	if release.Is(l.address) {
		return Repaired{}, asError(release.RefuseWrite())
	}
	if rules.Blank(from) {
		return Repaired{}, asError(rules.Invalid("the copy to repair from is missing"))
	}
	source, err := Open(ctx, from, l.options)
	if err != nil {
		return Repaired{}, err
	}
	defer source.Close()
	repaired, err := l.repair(ctx, source.place())
	return repaired, asError(err)
}

func (l *Ledger) repair(ctx context.Context, from backup.Place) (r Repaired, err error) {
	indexed, err := l.indexedHead(ctx)
	if err != nil {
		return r, err
	}
	// Objects wait until the chain is whole, as a lost event may be a redaction.
	mended, err := backup.RestoreEvents(ctx, l.place(), from, indexed)
	if err != nil {
		return r, err
	}
	result, err := audit.Run(ctx, l.auditOptions())
	if err != nil {
		return r, err
	}
	if result.Newer != nil {
		return r, result.Newer
	}
	restored, err := l.mendFaults(ctx, from, result)
	if err == nil && len(result.Faults)+len(result.Unerased) > 0 {
		result, err = audit.Run(ctx, l.auditOptions())
	}
	if err != nil {
		return r, err
	}
	r = Repaired{Report: reportOf(result), RestoredEvents: mended.Restored, RestoredObjects: restored, Kept: mended.Kept}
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

func (l *Ledger) mendFaults(ctx context.Context, from backup.Place, result audit.Result) (restored int, err error) {
	for _, d := range result.Unerased {
		if err := l.store.Erase(ctx, d); err != nil {
			return 0, err
		}
	}
	var damaged []artifact.Digest
	for _, fault := range result.Faults {
		switch {
		case fault.Code == "index-mismatch":
			err = l.discardIndex(ctx)
		case fault.Digest != artifact.Digest{} && fault.Code != "wrong-content":
			damaged = append(damaged, fault.Digest)
		}
		if err != nil {
			return 0, err
		}
	}
	return backup.RestoreObjects(ctx, l.place(), from, damaged, result.Head.Seq)
}

func (l *Ledger) discardIndex(ctx context.Context) error {
	x, err := index.Inspect(ctx, l.indexDir(), l.options.LockWait)
	if err != nil {
		return err
	}
	return x.Discard(ctx)
}
