package ledger

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/rulebook"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// A Proof ties one event to a checkpoint. [VerifyProof] checks it with no ledger at hand.
type Proof struct {
	ID        string `json:"id"`
	Seq       uint64 `json:"seq"`
	Size      uint64 `json:"size"` // of the checkpoint
	PublicKey string `json:"public_key"`
	Text      string `json:"proof"` // in the C2SP format
}

// Prove signs a checkpoint as [Ledger.Checkpoint] does, and proves that it covers the event which
// made a thing. ref is an id, a reference to an artifact, or the seq of any event.
func (l *Ledger) Prove(ctx context.Context, ref string, options SignOptions) (Proof, error) {
	id, seq, err := l.eventOf(ctx, cleanID(ref))
	if err != nil {
		return Proof{}, asError(err)
	}
	c, proof, err := l.sign(ctx, options, seq)
	if err != nil {
		return Proof{}, asError(err)
	}
	event, _ := chain.ParseLine(proof.Line)
	if proof.Line == nil || (id[0] == 'c' && event.Type != work.ClaimGranted{}.EventType()) {
		return Proof{}, asError(rules.NotFound("event for", id))
	}
	return Proof{ID: id, Seq: seq, Size: c.Size, PublicKey: c.PublicKey, Text: string(chain.FormatProof(proof))}, nil
}

func (l *Ledger) eventOf(ctx context.Context, ref string) (id string, seq uint64, err error) {
	if seq, err := strconv.ParseUint(ref, 10, 53); err == nil && len(ref) < 2*shortestDigest {
		return ref, seq, nil
	}
	switch seq = state.Seq(ref); {
	case seq == 0 || ref[0] == 'a' || len(ref) >= 2*shortestDigest:
		a, err := l.GetArtifact(ctx, ref)
		return a.ID, state.Seq(a.ID), err
	case ref[0] == 'n':
		_, err = l.GetNeed(ctx, ref)
	}
	return ref, seq, err
}

// A ProofReport is what the check of a proof found.
type ProofReport struct {
	OK        bool     `json:"ok"`
	Origin    string   `json:"origin,omitzero"` // of the checkpoint, and its size
	Size      uint64   `json:"size,omitzero"`
	Event     *Event   `json:"event,omitzero"` // once it is proven
	Faults    []Fault  `json:"faults"`
	Checked   []string `json:"checked"`
	Unchecked []string `json:"unchecked"`
}

// VerifyProofOptions say what to check a proof against.
type VerifyProofOptions struct {
	// Trust is the public key that must have signed the proof's checkpoint. It is required.
	Trust string
	// Content, if set, must have the bytes of the artifact that the proof is of.
	Content io.Reader
}

// VerifyProof checks a proof's text. Faults are no error: they are in the report.
func VerifyProof(text []byte, options VerifyProofOptions) (ProofReport, error) {
	proof, err := chain.ParseProof(text)
	var c chain.Checkpoint
	if err == nil {
		c, err = chain.CheckProof(proof, strings.TrimSpace(options.Trust))
	}
	if errors.Is(err, chain.ErrKey) {
		return ProofReport{}, asError(errPublicKey())
	}
	var e chain.Event
	if err == nil {
		e, err = chain.ParseLine(proof.Line)
	}
	if errors.Is(err, chain.ErrNewer) {
		return ProofReport{}, asError(err)
	}
	if err != nil {
		return ProofReport{Faults: []Fault{{Code: "bad-proof", Message: err.Error()}}}, nil //nolint:nilerr // a fault belongs in the report
	}
	report := ProofReport{
		OK: true, Origin: c.Origin, Size: c.Size,
		Event: &Event{Hash: e.Hash, Seq: e.Seq, Prev: e.Prev, Time: e.Time, Actor: e.Actor, Type: e.Type, More: e.More, Request: e.Request, Body: e.Body},
		Checked: []string{
			"that the trusted key signed the checkpoint",
			fmt.Sprintf("that event %d is among the checkpoint's %d events", e.Seq, c.Size),
		},
		Unchecked: []string{"the rules, and what later events say of this one, which need the ledger"},
	}
	if err := report.checkContent(e, options.Content); err != nil {
		return ProofReport{}, asError(err)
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
