package ledger

import (
	"context"

	"github.com/record/record/internal/custody/release"
	"github.com/record/record/internal/custody/signing"
	"github.com/record/record/internal/custody/verify"
)

// Verify checks every hash and link, replays every rule, hashes every object again and compares the
// index with the chain. It writes nothing, and writers need not wait for it.
//
// Faults are no error: they are in the report. A ledger with no fault that a newer release wrote
// gives its report beside the error "needs-upgrade".
func (l *Ledger) Verify(ctx context.Context, options VerifyOptions) (Report, error) {
	return verify.Ledger(ctx, l.handle(), options)
}

// Doctor audits the ledger and looks at what it depends on: the lock, the disk, the index and the
// clock. It changes nothing, and names the fix for whatever is wrong.
func (l *Ledger) Doctor(ctx context.Context, options DoctorOptions) ([]DoctorCheck, error) {
	return verify.Doctor(ctx, l.handle(), options)
}

// Checkpoint checks the chain's hashes and links, and signs it. The user's configuration folder
// keeps the last checkpoint of each ledger and key. A chain that does not extend that one is
// refused as "diverged", and so is another ledger in its place.
func (l *Ledger) Checkpoint(ctx context.Context, options SignOptions) (Checkpoint, error) {
	return signing.Sign(ctx, l.handle(), options)
}

// Prove signs a checkpoint as Ledger.Checkpoint does, and proves that it covers the event which
// made a thing. ref is an id, a reference to an artifact, or the seq of any event.
func (l *Ledger) Prove(ctx context.Context, ref string, options SignOptions) (Proof, error) {
	return signing.Prove(ctx, l.handle(), ref, options)
}

// VerifyProof checks a proof's text. Faults are no error: they are in the report.
func VerifyProof(text []byte, options VerifyProofOptions) (ProofReport, error) {
	return verify.Proof(text, options)
}

// VerifyRelease checks a folder that Ledger.Release wrote: the files against the manifest, the
// manifest against the chain, and the chain against its rules and the checkpoint. It writes nothing
// there. Faults and errors are as for Ledger.Verify.
func VerifyRelease(ctx context.Context, dir string, options VerifyReleaseOptions) (ReleaseReport, error) {
	return release.VerifyRelease(ctx, dir, options)
}
