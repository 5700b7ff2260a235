package keys

import (
	"cmp"
	"context"
	"errors"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/storage/keyring"
)

// SignIn is for a front end that serves others. It checks a key, and returns a handle that writes as
// the key's actor and runs only the operations of its role. A key that is unknown or has ended gives
// the error "unauthorized". The key is checked only now, so sign in anew for each request.
//
// With Ledger.As the handle may also write under a name below the actor's, such as ana/1. All those
// names have one voice: verdicts are recorded under the actor's own, and none may be on their work.
func SignIn(ctx context.Context, l *op.Handle, secret string) (*op.Handle, error) {
	k, entry, err := activeKey(ctx, l, secret)
	if err != nil {
		return nil, err
	}
	if k.Link {
		return nil, op.Unauthorized("that is the code of a sign-in link, and no key; open the link in a browser")
	}
	return l.SignedIn(k, secret).WithEntry(entry), nil
}

func activeKey(ctx context.Context, l *op.Handle, secret string) (k op.Key, e keyring.Entry, err error) {
	if secret == "" {
		return k, e, op.Unauthorized("this server needs a key; set RECORD_KEY, or send the header Authorization: Bearer KEY. To make one where the server runs: record key add ACTOR")
	}
	e, err = ringOf(l).Find(ctx, secret)
	if errors.Is(err, keyring.ErrUnknown) {
		return k, e, op.Unauthorized("this ledger has no such key; check RECORD_KEY, or ask for one from: record key add ACTOR")
	}
	if err != nil {
		return k, e, op.AsError(err)
	}
	k = keyView(l, e)
	if k.Status != keyActive && k.Link {
		return k, e, errSpentLink()
	}
	if k.Status != keyActive {
		return k, e, op.Unauthorized("the key %s of %s is %s; ask for a new one from: record key add %[2]s", k.ID, k.Actor, k.Status)
	}
	return k, e, nil
}

func errSpentLink() error {
	return op.Unauthorized("this sign-in link was used or has expired; paste a key, or stop the server and start it again with: record serve --new-link")
}

// TradeLink ends the key of a sign-in link, and gives in its place a person's key of the same actor and
// role that lasts 30 days. So a link that lingers in a log or a browser's history opens nothing.
func TradeLink(ctx context.Context, l *op.Handle, code string) (IssuedKey, error) {
	k, entry, err := activeKey(ctx, l, code)
	if err != nil {
		return IssuedKey{}, err
	}
	if !k.Link {
		return IssuedKey{}, op.Unauthorized("that is a key and not the code of a link, so it can be used as it is")
	}
	if err := cmp.Or(l.Traits().ReadOnly, l.SignedIn(k, code).WithEntry(entry).CheckEndorsed(ctx)); err != nil {
		return IssuedKey{}, op.AsError(err)
	}
	_, first, err := ringOf(l).Revoke(ctx, k.ID, k.Actor, keyClock(l))
	if err != nil {
		return IssuedKey{}, op.AsError(err)
	}
	if !first {
		return IssuedKey{}, errSpentLink()
	}
	issued, err := issueKey(ctx, l.As(k.CreatedBy), AddKeyRequest{
		Actor: k.Actor, Role: k.Role, Label: "browser", Person: true, For: op.BrowserKeyLife, Secret: keyring.NewSecret(),
		Kinds: entry.Kinds, Mission: entry.Mission, Rate: entry.Rate, MaxStored: entry.MaxStored,
	})
	return issued, op.AsError(err)
}
