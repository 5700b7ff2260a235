// Package upkeep has the operations that redact, seal and upgrade.
package upkeep

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// RedactRequest asks for an artifact's bytes to be erased.
type RedactRequest struct {
	ID     string `json:"id"` // of any artifact that has the bytes, or their digest
	Reason string `json:"reason"`
}

// A Redaction says that some bytes were erased, and lists every record that had them.
type Redaction struct {
	Digest    artifact.Digest `json:"digest"`
	Seq       uint64          `json:"seq"`
	Actor     string          `json:"actor"`
	Time      time.Time       `json:"time"`
	Reason    string          `json:"reason"`
	Artifacts []string        `json:"artifacts"`
}

var Redact = op.Def[RedactRequest, Redaction]{
	Name: "redact", Summary: "Erase an artifact's bytes for good, on the record.", Access: op.AdminAccess, Finishes: true,
	Plan: func(w op.Writing, req RedactRequest) error {
		d, err := digestOf(&w.View, records.CleanID(req.ID))
		if err != nil {
			return err
		}
		w.Then(func(ctx context.Context) error {
			if err := w.Objects.Erase(ctx, d); err != nil {
				return fmt.Errorf("the redaction is on the record, but the bytes are still stored, so redact them again: %w", err)
			}
			return nil
		})
		if earlier, done := custody.RedactionOf(&w.View, d); done {
			w.Repeat(earlier.Seq)
			return nil
		}
		return w.Emit(custody.ArtifactRedacted{Digest: d, Reason: req.Reason})
	},
	Reply: func(v *rules.View, _ RedactRequest, events []rules.Event) (Redaction, error) {
		e, body := op.Last[custody.ArtifactRedacted](events)
		ids := slices.SortedFunc(work.WithDigest(v, body.Digest[:]), state.ByAge)
		return Redaction{Digest: body.Digest, Seq: e.Seq, Actor: e.Actor, Time: e.Time, Reason: body.Reason, Artifacts: ids}, nil
	},
}

// digestOf is content with a reference that fits several records, as long as they have one digest.
func digestOf(v *rules.View, ref string) (artifact.Digest, error) {
	if d, err := artifact.ParseDigest(ref); err == nil {
		return d, nil
	}
	found, err := records.FindArtifacts(v, ref, -1)
	if err != nil {
		return artifact.Digest{}, err
	}
	if i := slices.IndexFunc(found, func(a work.Artifact) bool { return a.Digest != found[0].Digest }); i > 0 {
		return artifact.Digest{}, records.Ambiguous(ref+" starts several digests", []string{found[0].ID, found[i].ID})
	}
	return found[0].Digest, nil
}
