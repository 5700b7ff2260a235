package ledger

import (
	"context"

	"github.com/record/record/internal/ops/grants"
	"github.com/record/record/internal/ops/records"
)

// The types of a signed ledger.
//
//nolint:revive // an alias has the comment of what it stands for
type (
	TrustRoot          = grants.TrustRoot
	TrustedKey         = grants.TrustedKey
	GrantTrustRequest  = grants.GrantTrustRequest
	RevokeTrustRequest = grants.RevokeTrustRequest
	ListTrustRequest   = grants.ListTrustRequest
	Signer             = records.Signer
)

// InitTrust makes the ledger signed: from now on only granted keys can write, each under its own name. The
// user's signing key becomes the root, and a new recovery key is written to the user's configuration folder.
// A ledger that is signed already stays as it is.
func (l *Ledger) InitTrust(ctx context.Context) (TrustRoot, error) {
	return grants.Init(ctx, l.handle())
}

// GrantTrust lets a key write under a name and the names below it, or gives the key another role. It takes
// an admin's signing key, and cannot be done through a server.
func (l *Ledger) GrantTrust(ctx context.Context, req GrantTrustRequest) (TrustedKey, error) {
	return grants.Grant.Call(ctx, l.handle(), req)
}

// RevokeTrust ends a key from now on, on the same terms. Revoking it again changes nothing.
func (l *Ledger) RevokeTrust(ctx context.Context, req RevokeTrustRequest) (TrustedKey, error) {
	return grants.Revoke.Call(ctx, l.handle(), req)
}

// ListTrust lists the keys that were ever granted, the root first.
func (l *Ledger) ListTrust(ctx context.Context, req ListTrustRequest) (List[TrustedKey], error) {
	return grants.List.Call(ctx, l.handle(), req)
}
