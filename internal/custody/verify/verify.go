// Package verify audits a ledger or a proof, and words what it finds.
package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/custody/audit"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/witnesses"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage/signkey"
)

// A Report is what an audit found.
type Report struct {
	OK        bool          `json:"ok"`
	Events    uint64        `json:"events"`
	Head      chain.Hash    `json:"head"`
	Anchored  uint64        `json:"anchored"`       // how many events a checkpoint or a noted head vouches for
	Since     uint64        `json:"since,omitzero"` // the events through this one, and their objects, were not read again
	Objects   int           `json:"objects"`
	Redacted  int           `json:"redacted"`           // objects that were erased on the record
	Dropped   int           `json:"dropped,omitzero"`   // objects that gc has let go
	LeftOut   int           `json:"left_out,omitzero"`  // objects that are absent on purpose
	Private   int           `json:"private,omitzero"`   // objects that the key of an audit through a server may not read
	Signed    audit.Signing `json:"signed,omitzero"`    // zero if the ledger is not signed
	Witnessed *Witnessed    `json:"witnessed,omitzero"` // if witnesses were demanded
	Faults    []Fault       `json:"faults"`

	// These are sentences for people.
	Checked   []string `json:"checked"`
	Unchecked []string `json:"unchecked"`
	Warnings  []string `json:"warnings"`
}

// A Fault is one thing that is wrong with an event or an object.
type Fault struct {
	Code    string          `json:"code"`
	Seq     uint64          `json:"seq,omitzero"`
	Digest  artifact.Digest `json:"digest,omitzero"`
	Message string          `json:"message"`
}

// VerifyOptions say what to check. The zero value checks all that the ledger alone can show.
type VerifyOptions struct {
	// Quick checks only hashes, links, Head and Checkpoint.
	Quick bool
	// SinceLast starts from the user's last clean audit with this option, which is kept in the cache folder, and reads
	// only what was added. The first such audit reads everything. Of the other options, only SignedBy can go with it.
	SinceLast bool
	// Head is the hash of an event that the chain must hold.
	Head chain.Hash
	// Checkpoint is the text of a signed checkpoint that the chain must extend.
	Checkpoint []byte
	// Trust is the public key that must have signed Checkpoint. Without it the signer is unchecked.
	Trust string
	// SignedBy is the public key that the ledger must have as its root. It cannot go with Quick.
	SignedBy string
	// Demand names the witnesses that must have cosigned Checkpoint. With no Checkpoint, the latest one that
	// they cosigned is looked for among those that are kept.
	Demand witnesses.Demand
}

func (o VerifyOptions) anchored() bool {
	return o.Head != chain.Hash{} || o.Checkpoint != nil || o.Trust != "" || len(o.Demand.Witnesses) > 0 || o.Demand.Quorum != 0
}

// Ledger is described at ledger.Ledger.Verify.
func Ledger(ctx context.Context, l *op.Handle, options VerifyOptions) (Report, error) {
	if err := l.RefuseExcerpt("the audit of a ledger"); err != nil {
		return Report{}, op.AsError(err)
	}
	if options.SinceLast {
		report, err := sinceLast(ctx, l, options)
		return report, op.AsError(err)
	}
	if options.Checkpoint == nil && len(options.Demand.Witnesses) > 0 {
		var err error
		if options.Checkpoint, err = findWitnessed(ctx, l, options); err != nil {
			return Report{}, op.AsError(err)
		}
		if options.Checkpoint == nil {
			options.Trust = ""
		}
	}
	report, doubtful, err := auditWith(ctx, AuditOptions(l), options)
	if err == nil && !options.Quick && l.Traits().ReadOnly == nil {
		report.checkRoot(signkey.RootMemoryOf(l.Location()))
	}
	if err == nil && !options.Quick {
		report.noteServer(l)
	}
	if doubtful || len(report.Faults) > 0 {
		audit.DoubtTrail(l.AuditDir())
	}
	return report, err
}

func (r *Report) noteServer(l *op.Handle) {
	if l.Traits().Served {
		r.Unchecked = append(r.Unchecked, "the server's index, and that redacted bytes are gone from its store, which only an audit where it runs can show")
	}
}

// checkRoot holds the ledger against the root that this user first saw at its location.
func (r *Report) checkRoot(memory signkey.RootMemory) {
	switch remembered := memory.Recall(); {
	case !r.OK:
	case remembered == "" && r.Signed.Root != "":
		memory.Remember(r.Signed.Root)
	case remembered != r.Signed.Root:
		r.OK, r.Faults = false, []Fault{{Code: "root-changed", Message: memory.Changed(remembered, r.Signed.Root)}}
	}
}

// Root returns the key that SignedBy names, if any.
func (o VerifyOptions) Root() (chain.Signer, error) {
	if o.SignedBy == "" {
		return "", nil
	}
	if o.Quick {
		return "", rules.Invalid("a quick check leaves the signatures out, so it cannot demand a root")
	}
	root, err := signkey.ParsePublic(o.SignedBy)
	if err != nil {
		return "", rules.Invalid("the root to demand: %v", err)
	}
	return root, nil
}

// Audit is Ledger for any chain and objects.
func Audit(ctx context.Context, o audit.Options, options VerifyOptions) (Report, error) {
	report, _, err := auditWith(ctx, o, options)
	return report, err
}

func auditWith(ctx context.Context, o audit.Options, options VerifyOptions) (_ Report, doubtful bool, _ error) {
	checkpoint, forged, err := options.OpenCheckpoint()
	if err != nil {
		return Report{}, false, op.AsError(err)
	}
	if o.Root, err = options.Root(); err != nil {
		return Report{}, false, op.AsError(err)
	}
	policy, err := options.Demand.Policy()
	if err != nil {
		return Report{}, false, op.AsError(err)
	}
	o.Quick, o.Head, o.Checkpoint = options.Quick, options.Head, checkpoint
	result, err := audit.Run(ctx, o)
	if err != nil {
		return Report{}, false, op.AsError(err)
	}
	report := ReportOf(result)
	switch {
	case forged != nil:
		report.Faults = slices.Insert(report.Faults, 0, Fault{Code: "bad-checkpoint", Message: forged.Error()})
	case options.Trust != "":
		report.Checked = append(report.Checked, "that the trusted key signed the checkpoint")
	case options.Checkpoint != nil:
		report.Unchecked = append(report.Unchecked, "the signer of the checkpoint, since no key was given to trust")
	}
	if len(report.Faults) == 0 {
		report.Witnessed, report.Faults = Witness(policy, options.Checkpoint)
		report.Checked = append(report.Checked, report.Witnessed.Checked()...)
	}
	if len(report.Faults) > 0 {
		report.OK = false
		return report, result.Doubtful(), nil
	}
	return report, result.Doubtful(), op.AsError(result.Newer)
}

// AuditOptions returns the settings of an audit of an open ledger, whose next look also covers the user's last write.
func AuditOptions(l *op.Handle) audit.Options {
	l.LastHead().Doubt()
	return audit.Options{Log: l.Place(), Store: l.Place(), IndexDir: l.Traits().IndexDir, LockWait: l.Options().LockWait, Progress: l.Options().Progress}
}

// OpenCheckpoint tells what is wrong with the checkpoint, which is a fault, from wrong usage.
func (o VerifyOptions) OpenCheckpoint() (c chain.Checkpoint, fault, err error) {
	switch {
	case o.Checkpoint == nil && o.Trust != "":
		return c, nil, rules.Invalid("a key to trust is of no use without a checkpoint")
	case o.Checkpoint == nil:
	case o.Trust == "":
		c, fault = chain.ParseCheckpoint(o.Checkpoint)
	default:
		if c, fault = chain.OpenCheckpoint(o.Checkpoint, strings.TrimSpace(o.Trust)); errors.Is(fault, chain.ErrKey) {
			return c, nil, errPublicKey()
		}
	}
	return c, fault, nil
}

// errPublicKey does not quote the text, which may be a private key.
func errPublicKey() error {
	return rules.Invalid("the key to trust is malformed; give the public key that record checkpoint printed, of the form record/ID+1a2b3c4d+…")
}

// ReportOf words the result of an audit for a caller.
func ReportOf(result audit.Result) Report {
	report := Report{
		OK: len(result.Faults) == 0 && result.Newer == nil, Events: result.Events, Head: result.Head.Hash, Anchored: result.Anchored, Since: result.Since,
		Objects: result.Objects, Redacted: result.Redacted, Dropped: result.Dropped, LeftOut: result.LeftOut, Private: result.Private, Signed: result.Signing, Checked: result.Checked, Unchecked: result.Unchecked,
	}
	for _, fault := range result.Faults {
		report.Faults = append(report.Faults, Fault(fault))
	}
	if result.Unlisted > 0 {
		report.Warnings = append(report.Warnings, fmt.Sprintf("%d more faults are not listed", result.Unlisted))
	}
	if result.Torn > 0 {
		report.Warnings = append(report.Warnings, tornTail(result.Torn, result.Head.Seq)+"; the next write sets them aside")
	}
	for _, d := range result.Unerased {
		report.Warnings = append(report.Warnings, fmt.Sprintf("object %s is redacted but still stored; erase it with: record redact %[1]s --reason again", d))
	}
	return report
}

func tornTail(size int64, after uint64) string {
	return fmt.Sprintf("the %d bytes after event %d are a torn change that was never acknowledged", size, after)
}
