package ledger

import (
	"context"
	"fmt"
	"io"
	"iter"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/storage"
)

// Stored is a ledger's chain and objects as they are stored, unchecked, for a front end whose users
// audit them themselves.
type Stored struct{ l *Ledger }

// Stored returns the means to read the ledger's bytes.
func (l *Ledger) Stored() Stored { return Stored{l} }

// Pin is that of [storage.Log].
func (s Stored) Pin(ctx context.Context) (storage.Tip, error) {
	tip, err := s.l.log.Pin(ctx)
	return tip, asError(err)
}

// Read is that of [storage.Log].
func (s Stored) Read(ctx context.Context, from, through uint64) iter.Seq2[storage.Block, error] {
	return func(yield func(storage.Block, error) bool) {
		for block, err := range s.l.log.Read(ctx, from, through) {
			if !yield(block, asError(err)) {
				return
			}
		}
	}
}

// Open is that of [storage.Store]. Bytes that were redacted are missing, even if a crash left them.
func (s Stored) Open(ctx context.Context, d artifact.Digest) (io.ReadCloser, error) {
	if s.l.engine != nil {
		err := s.l.engine.Read(ctx, func(v *rules.View) error {
			if _, redacted := custody.RedactionOf(v, d); redacted {
				return fmt.Errorf("%w: %s was redacted", artifact.ErrMissing, d)
			}
			return nil
		})
		if err != nil {
			return nil, asError(err)
		}
	}
	r, err := s.l.store.Open(ctx, d)
	return r, asError(err)
}
