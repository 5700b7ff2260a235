package ledger

import (
	"context"

	"github.com/record/record/internal/custody/backup"
	"github.com/record/record/internal/custody/collect"
	"github.com/record/record/internal/custody/release"
	"github.com/record/record/internal/ops/imports"
	"github.com/record/record/internal/ops/upkeep"
)

// Import records the steps that are new, in one change.
func (l *Ledger) Import(ctx context.Context, req ImportRequest) (Imported, error) {
	return imports.Import.Call(ctx, l.handle(), req)
}

// Redact erases the bytes with an artifact's digest, and records that. Their records stay, and the
// ledger never takes those bytes again. Redacting them again records nothing, and finishes an
// erasure that a crash cut short.
func (l *Ledger) Redact(ctx context.Context, req RedactRequest) (Redaction, error) {
	return upkeep.Redact.Call(ctx, l.handle(), req)
}

// Copy brings the ledger at a location up to this one, and makes it if need be. Writers go on
// meanwhile. Every hash is checked and stays as it is, and redacted bytes are erased there too.
//
// A target with events of its own is refused as "diverged", and only a move takes one past its
// seal. A copy or a move that was interrupted is finished by making the same call again.
func (l *Ledger) Copy(ctx context.Context, location string, options CopyOptions) (Copied, error) {
	return backup.Copy(ctx, l.handle(), location, options)
}

// Repair restores changed and missing events and objects from the copy at a location. Nothing is
// taken unless its hash fits, and redacted bytes are never taken.
//
// The chain is made whole or is left as it is, with an error. Objects that the copy lacks as well
// are faults in the report.
func (l *Ledger) Repair(ctx context.Context, from string) (Repaired, error) {
	return backup.Repair(ctx, l.handle(), from)
}

// AcceptLoss gives up the events that the chain has lost from its end, so that it takes writes again, and
// audits it. Their ids will be used again. If from names a copy, it then repairs from that, which saves
// those that the copy has. Each user who wrote a lost event must accept the loss, on each machine.
func (l *Ledger) AcceptLoss(ctx context.Context, from string) (Repaired, error) {
	return backup.AcceptLoss(ctx, l.handle(), from)
}

// Release publishes accepted artifacts as the folder dir, which must be new or empty and is written
// whole or not at all. Unless options ask for more, it holds only the chosen files' bytes, and a signed
// excerpt of the chain that tells how they were made. VerifyRelease checks it, and Open reads it.
func (l *Ledger) Release(ctx context.Context, dir string, options ReleaseOptions) (Release, error) {
	return release.Publish(ctx, l.handle(), dir, options)
}

// Upgrade raises the ledger to the newest format, after which older programs cannot use it. A ledger in
// a folder is also raised by its first write. Upgrading again changes nothing.
func (l *Ledger) Upgrade(ctx context.Context) (Upgraded, error) {
	return upkeep.Upgrade.Call(ctx, l.handle(), struct{}{})
}

// GC lists the objects that nothing gives a reason to keep, and with options.Drop lets their bytes go. Their
// records and lineage stay. If it is interrupted, the same call finishes the work.
func (l *Ledger) GC(ctx context.Context, options GCOptions) (Collected, error) {
	return collect.Run(ctx, l.handle(), options)
}

// Usage says where the ledger's room goes, and why each part is kept.
func (l *Ledger) Usage(ctx context.Context, options UsageOptions) (Usage, error) {
	return collect.Measure(ctx, l.handle(), options)
}
