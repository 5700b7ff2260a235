package ledger

import (
	"context"

	"github.com/record/record/internal/custody/pull"
)

type (
	// PullOptions say what [Ledger.Pull] takes.
	PullOptions = pull.Options
	// Pulled is its answer.
	Pulled = pull.Pulled
)

// Pull records the finished work of a release, or of the ledger in a folder or at a URL, with its lineage.
// It also takes the source's vetoes and lifts for all the work that is here. All of it is one change, so a
// source that fails a check is refused whole, as "tampered". Pulling again adds only what is new.
func (l *Ledger) Pull(ctx context.Context, source string, options PullOptions) (Pulled, error) {
	return pull.Pull(ctx, l.handle(), source, options)
}
