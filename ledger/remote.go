package ledger

import "context"

// A remote runs operations in another process.
type remote interface {
	call(ctx context.Context, l *Ledger, operation string, request, reply any) error
}
