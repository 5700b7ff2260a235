package release

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/custody/audit"
	"github.com/record/record/internal/custody/verify"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/releases"
	"github.com/record/record/internal/ops/witnesses"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/folder"
)

// A ReleaseReport is what the check of a release found.
type ReleaseReport struct {
	verify.Report
	Release releases.ReleaseEvent `json:"release,omitzero"` // the event that the chain ends with
	Files   int                   `json:"files"`
	Makers  []Maker               `json:"makers,omitempty"` // if its ledger is signed
	Trusted bool                  `json:"trusted"`          // there is no fault, and the key to trust signed it
}

// VerifyReleaseOptions say whom and what to trust. Each may be left zero.
type VerifyReleaseOptions struct {
	// Trust is the public key that must have signed the release. Without it the signer is unchecked.
	Trust string
	// SignedBy is the public key that the release's ledger must have as its root.
	SignedBy string
	// Demand names the witnesses that must have cosigned the release's own checkpoint.
	Demand witnesses.Demand
	// Head and Checkpoint are as in VerifyOptions: anchors from elsewhere, beside the release's own.
	Head       chain.Hash
	Checkpoint []byte

	Progress func(task string, done, total int64)
}

// VerifyRelease is described at ledger.VerifyRelease.
func VerifyRelease(ctx context.Context, dir string, options VerifyReleaseOptions) (ReleaseReport, error) {
	if !folder.IsRelease(dir) {
		return ReleaseReport{}, op.AsError(rules.Invalid("%s is no release: it lacks the files that record release writes", dir))
	}
	if options.Progress == nil {
		options.Progress = func(string, int64, int64) {}
	}
	policy, err := options.Demand.Policy()
	if err != nil {
		return ReleaseReport{}, op.AsError(err)
	}
	check := checkWholeChain
	if folder.HasExcerpt(dir) {
		check = checkExcerpt
	}
	report, recorded, newer := check(ctx, dir, options)
	if newer != nil && !errors.Is(newer, chain.ErrNewer) {
		return ReleaseReport{}, op.AsError(newer)
	}
	found, err := Check(ctx, dir, recorded, provingParts(dir, recorded), func(done, total int64) { options.Progress("verifying files", done, total) })
	if err != nil {
		return ReleaseReport{}, op.AsError(err)
	}
	for _, fault := range found.Faults {
		report.Faults = append(report.Faults, verify.Fault{Code: fault.Code, Message: fault.Message})
	}
	report.Warnings = append(report.Warnings, found.Warnings...)
	report.describe(recorded)
	if len(report.Faults) == 0 && policy.Quorum > 0 {
		signed, err := ReadCheckpoint(dir)
		if err != nil {
			return ReleaseReport{}, op.AsError(err)
		}
		report.Witnessed, report.Faults = verify.Witness(policy, signed)
		report.Checked = append(report.Checked, report.Witnessed.Checked()...)
	}
	report.OK = newer == nil && len(report.Faults) == 0
	if report.Trusted = report.OK && options.Trust != ""; len(report.Faults) > 0 {
		return report, nil
	}
	return report, op.AsError(newer)
}

// provingParts lists the parts of a release that its event cannot bind, and that are checked apart.
func provingParts(dir string, recorded *Recorded) []string {
	switch {
	case !folder.HasExcerpt(dir):
		return []string{folder.ChainDir + "/", folder.ObjectsDir + "/"}
	case recorded == nil || recorded.Chain:
		return []string{folder.ReleaseFile, folder.ProofFile, folder.ChainDir + "/"}
	}
	return []string{folder.ReleaseFile, folder.ProofFile}
}

// checkWholeChain is for a release of format 1, which holds the objects of its files' ancestors too.
func checkWholeChain(ctx context.Context, dir string, options VerifyReleaseOptions) (ReleaseReport, *Recorded, error) {
	recorded, err := ReadRecorded(ctx, dir)
	if err != nil {
		return ReleaseReport{}, nil, err
	}
	report, err := auditRelease(ctx, dir, recorded, recorded.LeftOut, options)
	return report, recorded, err
}

// auditRelease checks the chain, the objects and the checkpoint.
func auditRelease(ctx context.Context, dir string, recorded *Recorded, leftOut func(artifact.Digest) bool, options VerifyReleaseOptions) (r ReleaseReport, err error) {
	if !folder.HasChain(dir) {
		r.fault("missing-event", "the folder chain is missing, so nothing vouches for the files")
		return r, nil
	}
	anchors := verify.VerifyOptions{Head: options.Head, SignedBy: options.SignedBy}
	if anchors.Checkpoint, err = ReadCheckpoint(dir); err != nil {
		return r, err
	}
	if anchors.Checkpoint != nil {
		anchors.Trust = options.Trust
	}
	// With no index, the audit neither builds one nor believes one.
	place := folder.Open(dir, folder.Options{})
	source := audit.Options{Log: place, Store: place, LockWait: storage.DefaultLockWait, Progress: options.Progress, LeftOut: leftOut}
	if r.Report, err = verify.Audit(ctx, source, anchors); err != nil && !errors.Is(err, chain.ErrNewer) {
		return r, err
	}
	// A noted head raises Anchored too, but signs nothing.
	own, _ := chain.ParseCheckpoint(anchors.Checkpoint)
	switch sound := !slices.ContainsFunc(r.Faults, func(f verify.Fault) bool { return f.Digest == artifact.Digest{} }); {
	case anchors.Checkpoint == nil:
		r.fault("missing-checkpoint", "the file %s is missing, so nothing vouches for the chain", folder.CheckpointFile)
	case sound && own.Size < r.Events:
		r.fault("unsigned-event", "the checkpoint covers %d events, and the chain has %d: the rest were added after signing", own.Size, r.Events)
	case sound && err == nil && (recorded == nil || recorded.Seq != r.Events):
		r.fault("not-released", "the chain does not end with a release, so nothing vouches for %s", folder.ManifestFile)
	}
	if options.Checkpoint != nil && err == nil && len(r.Faults) == 0 {
		var second verify.Report
		second, err = verify.Audit(ctx, source, verify.VerifyOptions{Quick: true, Checkpoint: options.Checkpoint, Trust: options.Trust})
		r.Faults, r.Checked = second.Faults, append(r.Checked, "the chain against the checkpoint that was given, too")
	}
	return r, err
}

func (r *ReleaseReport) describe(recorded *Recorded) {
	if recorded == nil {
		r.Unchecked = append(r.Unchecked, folder.ManifestFile+" against the record, since no release can be read there")
		return
	}
	r.Release, r.Files = releases.ReleaseEvent{Seq: recorded.Seq, Actor: recorded.Actor, Time: recorded.Time, Manifest: recorded.Manifest}, len(recorded.Files)
	r.Checked = slices.Insert(r.Checked, 0,
		"every file against "+folder.ManifestFile+", and that none was added",
		fmt.Sprintf("%s and the %d parts beside it against event %d", folder.ManifestFile, len(recorded.Companions), recorded.Seq))
	r.Unchecked = append(r.Unchecked, "what the ledger has recorded since the release, such as a later veto")
	for _, f := range recorded.Files {
		if doubts := f.Doubts(); len(doubts) > 0 {
			r.Warnings = append(r.Warnings, fmt.Sprintf("%s (%s) was %s when it was released", f.Name, f.Artifact, strings.Join(doubts, " and ")))
		}
	}
}
