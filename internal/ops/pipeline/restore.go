package pipeline

import (
	"context"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/workspace"
)

// Restore gives a path the bytes and the executable bit of an artifact, whatever it holds now.
func Restore(ctx context.Context, l *op.Handle, space *workspace.Workspace, path, id string) error {
	a, content, err := results.OpenContent(ctx, l, id)
	if err != nil {
		return err
	}
	defer content.Close()
	if err = space.Put(path, content, a.Executable); err == nil {
		space.NoteRecorded(path, a.Digest)
	}
	return err
}

// IsStored reports whether the ledger can give some bytes back.
func IsStored(ctx context.Context, l *op.Handle, d artifact.Digest) (bool, error) {
	_, err := results.Locate.Call(ctx, l, op.ID{ID: d.String()})
	if LacksBytes(err) || apierr.Code(err) == "not-found" {
		return false, nil
	}
	return err == nil, err
}

// LacksBytes reports whether an error says that an artifact's bytes are not kept, on purpose.
func LacksBytes(err error) bool {
	code := apierr.Code(err)
	return code == "redacted" || code == "unstored" || code == "left-out" || code == "private"
}
