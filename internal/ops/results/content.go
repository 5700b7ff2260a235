package results

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/engine/excerpt"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/pulled"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/text/apierr"
)

var Locate = op.Def[op.ID, records.Artifact]{
	Name: "artifact.locate", Summary: "Find the bytes that an id, a digest or a fulfilled need stands for.", Access: op.ReadAccess, ForWorkers: true,
	Read: func(r op.Reading, ref op.ID) (records.Artifact, error) {
		a, err := locate(r.View, ref.ID)
		if err == nil {
			err = custody.CheckKept(r.View, a.Digest)
		}
		if seq, dropped := custody.DroppedAt(r.View, a.Digest); err == nil && dropped {
			err = apierr.New(apierr.BadInput, "unstored", "the bytes of %s were dropped by record gc at event %d; if you have a backup from before then: record cat %[1]s --ledger BACKUP", a.ID, seq)
		}
		if err == nil && a.Unstored && !custody.Stored(r.View, a.Digest) {
			err = apierr.New(apierr.BadInput, "unstored", "%s", WhyUnstored(r.View, a, a.ID))
		}
		if err != nil {
			return records.Artifact{}, err
		}
		return records.ArtifactView(r.View, a), nil
	},
}

// WhyUnstored says why the ledger never had the bytes of an artifact, which it calls by a name.
func WhyUnstored(v *rules.View, a work.Artifact, name string) string {
	if ledger, redacted := pulled.RedactedAfar(v, a.Digest); redacted {
		return name + " was pulled without its bytes, which " + ledger + " has redacted"
	}
	if a.Pulled() {
		return name + " was pulled without its bytes; no pull brings those of a private file, and for any other, pull again without --ref, from a source that has them"
	}
	return name + " was recorded by reference, so the ledger has its digests and not its bytes"
}

func locate(v *rules.View, ref string) (work.Artifact, error) {
	id := records.CleanID(ref)
	if strings.HasPrefix(id, "n") && state.Seq(id) != 0 {
		return resultOf(v, id)
	}
	// Every record of the whole digest has the same bytes, so a marked one comes first.
	if d, err := artifact.ParseDigest(id); err == nil {
		if marked := contest.MarkedWith(v, d); marked != "" && !v.Hides(marked) {
			return work.GetArtifact(v, marked)
		}
		found, err := records.FindArtifacts(v, ref, 1)
		if err != nil && v.Sight == nil && custody.Named(v, d) {
			// A verifier's output is an object with no record of its own.
			return work.Artifact{ArtifactSubmitted: work.ArtifactSubmitted{Record: artifact.Record{Content: artifact.Content{Digest: d}}}}, nil
		}
		if err != nil {
			return work.Artifact{}, err
		}
		return found[0], nil
	}
	return records.FindArtifact(v, ref)
}

func resultOf(v *rules.View, need string) (work.Artifact, error) {
	n, err := records.FindNeed(v, need)
	if err != nil {
		return work.Artifact{}, err
	}
	all := work.ResultsOf(v, n)
	results := records.InSight(v, all)
	if len(results) == 0 && len(all) > 0 {
		return work.Artifact{}, apierr.New(apierr.BadInput, "no-result", "%s is %s, but its result is another's work, which a worker's key is not shown", n.ID, n.Status)
	}
	if len(results) == 0 {
		return work.Artifact{}, &apierr.Error{Class: apierr.BadInput, Code: "no-result", Message: fmt.Sprintf("%s is %s and has no accepted result; see: record show %[1]s", n.ID, n.Status)}
	}
	if len(results) > 1 {
		return work.Artifact{}, records.Ambiguous(n.ID+" has several results", results)
	}
	return work.GetArtifact(v, results[0])
}

// OpenContent is described at ledger.Ledger.OpenContent.
func OpenContent(ctx context.Context, l *op.Handle, ref string) (records.Artifact, io.ReadCloser, error) {
	a, err := Locate.Call(ctx, l, op.ID{ID: ref})
	if apierr.Code(err) == "unstored" {
		if a, content, ok := openDropped(ctx, l, ref); ok {
			return a, content, nil
		}
	}
	if err != nil {
		return records.Artifact{}, nil, err
	}
	if public, ok := l.Traits().Commands[a.ID]; ok {
		a.Content, _ = artifact.Sum(bytes.NewReader(public))
		return a, io.NopCloser(bytes.NewReader(public)), nil
	}
	stored, err := l.Place().Open(ctx, a.Digest)
	if errors.Is(err, excerpt.ErrLeftOut) {
		return a, nil, LeftOut(a.ID)
	}
	if err != nil {
		return a, nil, op.AsError(fmt.Errorf("%s: %w", a.ID, err))
	}
	return a, checkedContent{artifact.Checked(stored, a.Digest), stored}, nil
}

// LeftOut is the answer for an artifact whose bytes were never in a release.
func LeftOut(id string) error {
	return apierr.New(apierr.BadInput, "left-out", "this release leaves out the bytes of %s; ask its publisher for them", id)
}

// openDropped finds dropped bytes that are still there, as they are in a backup.
func openDropped(ctx context.Context, l *op.Handle, ref string) (records.Artifact, io.ReadCloser, bool) {
	a, err := GetArtifact.Call(ctx, l, op.ID{ID: ref})
	if err != nil || !a.Dropped {
		return a, nil, false
	}
	stored, err := l.Place().Open(ctx, a.Digest)
	if err != nil {
		return a, nil, false
	}
	return a, checkedContent{artifact.Checked(stored, a.Digest), stored}, true
}

type checkedContent struct {
	r io.Reader
	io.Closer
}

func (c checkedContent) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	if err != io.EOF { //nolint:errorlint // readers must pass EOF on bare
		err = op.AsError(err)
	}
	return n, err
}

var GetArtifact = op.Def[op.ID, records.Artifact]{
	Name: "artifact.get", Summary: "Show one artifact's record, by id, digest or path.", Access: op.ReadAccess, ForWorkers: true,
	Read: func(r op.Reading, ref op.ID) (records.Artifact, error) {
		a, err := records.FindArtifact(r.View, ref.ID)
		if err != nil {
			return records.Artifact{}, err
		}
		view := records.ArtifactView(r.View, a)
		view.Parents = records.InSight(r.View, work.ParentsOf(r.View, a))
		if r.Sight != nil && len(view.Verdicts) > 0 {
			view.LastLines = lastLines(r, view.Verdicts)
		}
		return view, nil
	},
}
