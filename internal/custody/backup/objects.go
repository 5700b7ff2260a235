package backup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/custody/audit"
	"github.com/record/record/internal/storage"
)

// stage takes objects from one store into another. lacking says why the first has no good copy of
// some.
func stage(ctx context.Context, from, to storage.Store, digests []artifact.Digest) (staged []storage.Staged, lacking map[artifact.Digest]error, err error) {
	var mu sync.Mutex
	lacking, seen := map[artifact.Digest]error{}, map[artifact.Digest]bool{}
	var group errgroup.Group
	group.SetLimit(objectsAtOnce)
	for _, d := range digests {
		if seen[d] {
			continue
		}
		seen[d] = true
		group.Go(func() error {
			object, err := stageOne(ctx, from, to, d)
			mu.Lock()
			defer mu.Unlock()
			if errors.Is(err, artifact.ErrMissing) || errors.Is(err, artifact.ErrCorrupt) {
				lacking[d] = err
				return nil
			}
			if err == nil {
				staged = append(staged, object)
			}
			return err
		})
	}
	err = group.Wait()
	return staged, lacking, err
}

func stageOne(ctx context.Context, from, to storage.Store, d artifact.Digest) (storage.Staged, error) {
	r, err := from.Open(ctx, d)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	object, err := to.Stage(ctx, r)
	if err == nil && object.Content().Digest != d {
		object.Discard()
		return nil, fmt.Errorf("%w %s", artifact.ErrCorrupt, d)
	}
	return object, err
}

func discard(staged []storage.Staged) {
	for _, object := range staged {
		object.Discard()
	}
}

// RestoreObjects takes objects from a copy wherever it has them whole, and counts those. No event
// through audited may have redacted them; later ones are looked at during the writers' turn.
func RestoreObjects(ctx context.Context, to, from Place, digests []artifact.Digest, audited uint64) (restored int, err error) {
	if len(digests) == 0 {
		return 0, nil
	}
	format, err := audit.FormatAt(ctx, to, audited)
	if err != nil {
		return 0, err
	}
	for some := range slices.Chunk(digests, objectsAtOnce*4) {
		staged, _, err := stage(ctx, from, to, some)
		if err == nil && len(staged) > 0 {
			var n int
			n, err = commitUnlessRedacted(ctx, to, format, staged, audited)
			restored += n
		}
		if discard(staged); err != nil {
			return restored, err
		}
	}
	return restored, nil
}

func commitUnlessRedacted(ctx context.Context, to Place, format int, staged []storage.Staged, audited uint64) (committed int, err error) {
	turn, err := to.Begin(ctx)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, turn.End()) }()
	redacted := map[artifact.Digest]bool{}
	if err := audit.RedactionsBetween(ctx, to, audited, turn.Head().Seq, redacted); err != nil {
		return 0, err
	}
	staged = slices.DeleteFunc(slices.Clone(staged), func(s storage.Staged) bool { return redacted[s.Content().Digest] })
	return len(staged), to.Keep(ctx, format, staged)
}
