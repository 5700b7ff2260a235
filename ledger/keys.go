package ledger

import (
	"context"

	"github.com/record/record/internal/ops/keys"
	"github.com/record/record/internal/ops/op"
)

// AddKey makes a key. It works as soon as this returns, on every server of the ledger.
func (l *Ledger) AddKey(ctx context.Context, req AddKeyRequest) (IssuedKey, error) {
	return keys.AddKey.Call(ctx, l.handle(), req)
}

// ListKeys lists the keys, oldest first, with those that have ended.
func (l *Ledger) ListKeys(ctx context.Context, req ListKeysRequest) (List[Key], error) {
	return keys.ListKeys.Call(ctx, l.handle(), req)
}

// RevokeKey ends a key, which is named by its id, by its secret, or by its actor if that has only
// one. Revoking it again changes nothing.
func (l *Ledger) RevokeKey(ctx context.Context, name string) (Key, error) {
	return keys.RevokeKey.Call(ctx, l.handle(), op.ID{ID: name})
}

// OwnKey returns the key that this handle uses.
func (l *Ledger) OwnKey(ctx context.Context) (Key, error) {
	return op.OwnKey.Call(ctx, l.handle(), struct{}{})
}
