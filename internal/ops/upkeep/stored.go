package upkeep

import (
	"context"
	"fmt"
	"io"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/custody"
)

// OpenObject returns stored bytes unchecked, for those who audit a ledger through its server. Bytes that
// were redacted are missing, even if a crash left them.
func OpenObject(ctx context.Context, l *op.Handle, d artifact.Digest) (io.ReadCloser, error) {
	err := l.Engine().Read(ctx, func(v *rules.View) error {
		if _, redacted := custody.RedactionOf(v, d); redacted {
			return fmt.Errorf("%w: %s was redacted", artifact.ErrMissing, d)
		}
		return nil
	})
	if err != nil {
		return nil, op.AsError(err)
	}
	r, err := l.Place().Open(ctx, d)
	return r, op.AsError(err)
}
