package audit

import (
	"context"
	"errors"
	"fmt"

	"github.com/record/record/artifact"
)

// claimedContent is what an event says of an object.
type claimedContent struct {
	artifact.Content
	seq uint64
}

func (w *walker) checkObjects(ctx context.Context, store artifact.Store) error {
	type outcome struct {
		content artifact.Content
		err     error
	}
	seen := map[artifact.Digest]outcome{}
	for _, claimed := range w.objects {
		found, ok := seen[claimed.Digest]
		if !ok {
			found.content, found.err = sum(ctx, store, claimed.Digest)
			seen[claimed.Digest] = found
		}
		fault := Fault{Code: "bad-object", Seq: claimed.seq, Digest: claimed.Digest}
		switch {
		case errors.Is(found.err, artifact.ErrMissing):
			fault.Code, fault.Message = "missing-object", "is missing"
		case found.err != nil:
			return found.err
		case found.content.Digest != claimed.Digest:
			fault.Message = "was changed: its bytes do not match its digest"
		case found.content != claimed.Content:
			fault.Message = "has another SHA-256 or size than its event states"
		default:
			continue
		}
		fault.Message = fmt.Sprintf("object %s of a%d %s", claimed.Digest, claimed.seq, fault.Message)
		w.Faults = append(w.Faults, fault)
	}
	w.Objects = len(seen)
	return nil
}

func sum(ctx context.Context, store artifact.Store, d artifact.Digest) (artifact.Content, error) {
	r, err := store.Open(ctx, d)
	if err != nil {
		return artifact.Content{}, err
	}
	defer r.Close()
	return artifact.Sum(r)
}
