package ledger

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/custody/release"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/work"
)

var locateContent = declare(operation[idRequest, Artifact]{
	name: "artifact.locate", summary: "Find the bytes that an id, a digest or a fulfilled need stands for.", access: ReadAccess,
	read: func(r reading, ref idRequest) (Artifact, error) {
		a, err := locate(r.View, cleanID(ref.ID))
		if err == nil {
			err = custody.CheckKept(r.View, a.Digest)
		}
		if err != nil {
			return Artifact{}, err
		}
		return artifactView(r.View, a), nil
	},
})

func locate(v *rules.View, ref string) (work.Artifact, error) {
	if strings.HasPrefix(ref, "n") {
		return resultOf(v, ref)
	}
	// Any record of the whole digest will do, as they all have the same bytes.
	if _, err := artifact.ParseDigest(ref); err == nil {
		found, err := findArtifacts(v, ref, 1)
		if err != nil {
			return work.Artifact{}, err
		}
		return found[0], nil
	}
	return findArtifact(v, ref)
}

func resultOf(v *rules.View, need string) (work.Artifact, error) {
	n, err := work.GetNeed(v, need)
	if err != nil {
		return work.Artifact{}, err
	}
	results := work.ResultsOf(v, n)
	if len(results) == 0 {
		return work.Artifact{}, &Error{Class: BadInput, Code: "no-result", Message: fmt.Sprintf("%s is %s and has no accepted result; see: record show %[1]s", n.ID, n.Status)}
	}
	if len(results) > 1 {
		return work.Artifact{}, ambiguous(n.ID+" has several results", results)
	}
	return work.GetArtifact(v, results[0])
}

// OpenContent returns the record and bytes of an artifact, or of a need's accepted result. The
// reader ends with [artifact.ErrCorrupt] instead of [io.EOF] if the bytes do not match their digest.
// Bytes that were erased give the error "redacted".
func (l *Ledger) OpenContent(ctx context.Context, ref string) (Artifact, io.ReadCloser, error) {
	a, err := locateContent.call(ctx, l, idRequest{ref})
	if err != nil {
		return Artifact{}, nil, err
	}
	stored, err := l.store.Open(ctx, a.Digest)
	if errors.Is(err, artifact.ErrMissing) && release.LeavesOut(ctx, l.address, a.Digest) {
		return Artifact{}, nil, &Error{Class: BadInput, Code: "left-out", Message: fmt.Sprintf(
			"this release leaves out the bytes of %s, which is none of its files or their ancestors; ask its publisher for them", a.ID)}
	}
	if err != nil {
		return Artifact{}, nil, asError(fmt.Errorf("%s: %w", a.ID, err))
	}
	return a, checkedContent{artifact.Checked(stored, a.Digest), stored}, nil
}

type checkedContent struct {
	r io.Reader
	io.Closer
}

func (c checkedContent) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	if err != io.EOF { //nolint:errorlint // readers must pass EOF on bare
		err = asError(err)
	}
	return n, err
}
