package verify

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/witnesses"
	"github.com/record/record/internal/rules/rulebook"
	"github.com/record/record/internal/rules/work"
)

// A ProofReport is what the check of a proof found.
type ProofReport struct {
	OK        bool       `json:"ok"`
	Origin    string     `json:"origin,omitzero"` // of the checkpoint, and its size
	Size      uint64     `json:"size,omitzero"`
	Event     *op.Event  `json:"event,omitzero"`     // once it is proven
	Witnessed *Witnessed `json:"witnessed,omitzero"` // if witnesses were demanded
	Faults    []Fault    `json:"faults"`
	Checked   []string   `json:"checked"`
	Unchecked []string   `json:"unchecked"`
}

// VerifyProofOptions say what to check a proof against.
type VerifyProofOptions struct {
	// Trust is the public key that must have signed the proof's checkpoint. It is required.
	Trust string
	// Content, if set, must have the bytes of the artifact that the proof is of.
	Content io.Reader
	// Demand names the witnesses that must have cosigned the proof's checkpoint.
	Demand witnesses.Demand
}

// Proof is described at ledger.VerifyProof.
func Proof(text []byte, options VerifyProofOptions) (ProofReport, error) {
	policy, err := options.Demand.Policy()
	if err != nil {
		return ProofReport{}, op.AsError(err)
	}
	proof, err := chain.ParseProof(text)
	var c chain.Checkpoint
	if err == nil {
		c, err = chain.CheckProof(proof, strings.TrimSpace(options.Trust))
	}
	if errors.Is(err, chain.ErrKey) {
		return ProofReport{}, op.AsError(errPublicKey())
	}
	var e chain.Event
	if err == nil {
		e, err = chain.ParseLine(proof.Line)
	}
	if errors.Is(err, chain.ErrNewer) {
		return ProofReport{}, op.AsError(err)
	}
	if err != nil {
		return ProofReport{Faults: []Fault{{Code: "bad-proof", Message: err.Error()}}}, nil //nolint:nilerr // a fault belongs in the report
	}
	report := ProofReport{
		OK: true, Origin: c.Origin, Size: c.Size,
		Event: new(op.EventView(e)),
		Checked: []string{
			"that the trusted key signed the checkpoint",
			fmt.Sprintf("that event %d is among the checkpoint's %d events", e.Seq, c.Size),
		},
		Unchecked: []string{"the rules, and what later events say of this one, which need the ledger"},
	}
	if err := report.checkContent(e, options.Content); err != nil {
		return ProofReport{}, op.AsError(err)
	}
	if report.OK {
		report.Witnessed, report.Faults = Witness(policy, proof.Checkpoint)
		report.OK, report.Checked = len(report.Faults) == 0, append(report.Checked, report.Witnessed.Checked()...)
	}
	return report, nil
}

func (r *ProofReport) checkContent(e chain.Event, content io.Reader) error {
	decoded, err := rulebook.Decode(e)
	submitted, isArtifact := decoded.Content.(work.ArtifactSubmitted)
	if content == nil {
		if isArtifact {
			r.Unchecked = append(r.Unchecked, "the artifact's bytes, since no file was given")
		}
		return nil
	}
	if err != nil {
		return err
	}
	found, err := artifact.Sum(content)
	switch {
	case err != nil:
		return err
	case !isArtifact:
		r.Faults = []Fault{{Code: "wrong-file", Seq: e.Seq, Message: fmt.Sprintf("the proof is of a %s event, which records no file", e.Type)}}
	case found != submitted.Content:
		r.Faults = []Fault{{Code: "wrong-file", Seq: e.Seq, Digest: submitted.Digest, Message: fmt.Sprintf(
			"the file is not a%d: it has %d bytes and the digest %.12s, against %d bytes and %.12s", e.Seq, found.Size, found.Digest, submitted.Size, submitted.Digest)}}
	default:
		r.Checked = append(r.Checked, fmt.Sprintf("that the file is a%d, which was recorded as %s", e.Seq, submitted.Status))
	}
	r.OK = len(r.Faults) == 0
	return nil
}
