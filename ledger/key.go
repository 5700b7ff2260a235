package ledger

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage/keyring"
)

const (
	keyActive  = "active"
	keyExpired = "expired"
	keyRevoked = "revoked"
)

// A Key lets its holder use a served ledger, as one actor. The ledger keeps only its hash.
type Key struct {
	ID        string    `json:"id"`
	Status    string    `json:"status"` // active, expired or revoked
	Actor     string    `json:"actor"`
	Role      Access    `json:"role"`
	Label     string    `json:"label,omitzero"`
	Link      bool      `json:"link,omitzero"` // see [AddKeyRequest]
	Created   time.Time `json:"created"`
	CreatedBy string    `json:"created_by"`
	Expires   time.Time `json:"expires,omitzero"`
	Revoked   time.Time `json:"revoked,omitzero"`
	RevokedBy string    `json:"revoked_by,omitzero"`
}

// An IssuedKey is a new key with its secret, which is given out only here.
type IssuedKey struct {
	Key
	Secret string `json:"key"`
}

// AddKeyRequest asks for a key.
type AddKeyRequest struct {
	Actor string        `json:"actor"`
	Role  Access        `json:"role,omitzero"`  // the default is write
	Label string        `json:"label,omitzero"` // what it is for
	For   time.Duration `json:"for,omitzero"`   // after which it expires; the default is never
	// Link asks for a key that is good for nothing but one [Ledger.TradeLink].
	Link bool `json:"link,omitzero"`
	// Secret is made at random, unless the caller brings its own so that a lost reply loses nothing.
	Secret string `json:"key,omitzero"`
}

func (l *Ledger) keys() keyring.Ring {
	if store, ok := l.log.(keyring.Store); ok {
		return keyring.Ring{Store: store}
	}
	return keyring.Ring{Store: keyring.Folder(filepath.Join(l.address, "keys"))}
}

func (l *Ledger) keyClock() time.Time {
	if l.options.Now != nil {
		return l.options.Now().UTC()
	}
	return time.Now().UTC().Truncate(time.Millisecond)
}

func (l *Ledger) keyView(e keyring.Entry) Key {
	k := Key{
		ID: e.ID, Status: keyActive, Actor: e.Actor, Role: Access(e.Role), Label: e.Label, Link: e.Link,
		Created: e.Created, CreatedBy: e.By, Expires: e.Expires, Revoked: e.Revocation.Time, RevokedBy: e.Revocation.By,
	}
	if !k.Revoked.IsZero() {
		k.Status = keyRevoked
	} else if !k.Expires.IsZero() && !l.keyClock().Before(k.Expires) {
		k.Status = keyExpired
	}
	return k
}

var addKey = declare(operation[AddKeyRequest, IssuedKey]{
	name: "key.add", summary: "Make a key for an actor.", access: AdminAccess,
	prepare: func(ctx context.Context, l *Ledger, req *AddKeyRequest) (err error) {
		req.Role = Access(cmp.Or(strings.ToLower(strings.TrimSpace(string(req.Role))), string(WriteAccess)))
		if req.Secret == "" {
			req.Secret, err = l.newSecret(ctx, keyring.Prefix)
		}
		return err
	},
	beside: func(ctx context.Context, l *Ledger, req AddKeyRequest) (IssuedKey, error) {
		return l.issueKey(ctx, req)
	},
})

// AddKey makes a key. It works as soon as this returns, on every server of the ledger.
func (l *Ledger) AddKey(ctx context.Context, req AddKeyRequest) (IssuedKey, error) {
	return addKey.call(ctx, l, req)
}

func (req AddKeyRequest) check() error {
	switch {
	case !slices.Contains(accessOrder, req.Role):
		return rules.Invalid("a key's role is read, write or admin, not %.40q", req.Role)
	case req.For < 0:
		return rules.Invalid("a key cannot last for %s", req.For)
	case !looksLikeKey(req.Secret):
		return rules.Invalid("a key must be %s and at least %d random letters and digits", keyring.Prefix, shortestToken)
	case req.Label != "":
		return cmp.Or(rules.CheckName("actor", req.Actor), rules.CheckName("label", req.Label))
	}
	return rules.CheckName("actor", req.Actor)
}

func (l *Ledger) issueKey(ctx context.Context, req AddKeyRequest) (IssuedKey, error) {
	if err := req.check(); err != nil {
		return IssuedKey{}, err
	}
	wanted := keyring.Entry{Actor: req.Actor, Role: string(req.Role), Label: req.Label, Link: req.Link, Created: l.keyClock(), By: l.actor}
	if req.For > 0 {
		wanted.Expires = wanted.Created.Add(req.For)
	}
	e, err := l.keys().Add(ctx, req.Secret, wanted)
	if err != nil {
		return IssuedKey{}, err
	}
	if e.Actor != wanted.Actor || e.Role != wanted.Role || e.Label != wanted.Label || e.Link != wanted.Link ||
		e.Expires.IsZero() != (req.For == 0) || (req.For > 0 && e.Expires.Sub(e.Created) != req.For) {
		return IssuedKey{}, rules.Refuse("request-reused", "that request id or secret made the key %s, on other terms; give each key its own", e.ID)
	}
	return IssuedKey{l.keyView(e), req.Secret}, nil
}

// ListKeysRequest chooses among the keys.
type ListKeysRequest struct {
	Links bool `json:"links,omitzero"` // list the keys of sign-in links too
	Limit int  `json:"limit,omitzero"` // zero means all
}

var listKeys = declare(operation[ListKeysRequest, List[Key]]{
	name: "key.list", summary: "List the keys, without their secrets.", access: AdminAccess,
	beside: func(ctx context.Context, l *Ledger, req ListKeysRequest) (List[Key], error) {
		if err := checkLimit(req.Limit); err != nil {
			return List[Key]{}, err
		}
		entries, err := l.keys().List(ctx)
		entries = slices.DeleteFunc(entries, func(e keyring.Entry) bool { return e.Link && !req.Links })
		return collect(slices.Values(entries), req.Limit, l.keyView), err
	},
})

// ListKeys lists the keys, oldest first, with those that have ended.
func (l *Ledger) ListKeys(ctx context.Context, req ListKeysRequest) (List[Key], error) {
	return listKeys.call(ctx, l, req)
}

var revokeKey = declare(operation[idRequest, Key]{
	name: "key.revoke", summary: "End a key at once. Name it by its id, or by its actor if that has only one.", access: AdminAccess,
	prepare: func(_ context.Context, _ *Ledger, ref *idRequest) error {
		if ref.ID = strings.TrimSpace(ref.ID); looksLikeKey(ref.ID) {
			ref.ID = keyring.IDOf(ref.ID)
		}
		return nil
	},
	beside: func(ctx context.Context, l *Ledger, ref idRequest) (Key, error) {
		id, err := l.keyNamed(ctx, ref.ID)
		if err != nil {
			return Key{}, err
		}
		e, _, err := l.keys().Revoke(ctx, id, l.actor, l.keyClock())
		return l.keyView(e), err
	},
})

// RevokeKey ends a key, which is named by its id, by its secret, or by its actor if that has only
// one. Revoking it again changes nothing.
func (l *Ledger) RevokeKey(ctx context.Context, name string) (Key, error) {
	return revokeKey.call(ctx, l, idRequest{name})
}

func (l *Ledger) keyNamed(ctx context.Context, name string) (string, error) {
	if e, err := l.keys().Get(ctx, strings.ToLower(name)); !errors.Is(err, keyring.ErrUnknown) {
		return e.ID, err
	}
	entries, err := l.keys().List(ctx)
	if err != nil {
		return "", err
	}
	var active []string
	var ended keyring.Entry // the one that a retry has just revoked
	for _, e := range entries {
		switch {
		case e.Actor != name || e.Link:
		case l.keyView(e).Status == keyActive:
			active = append(active, e.ID)
		case !e.Revocation.Time.Before(ended.Revocation.Time):
			ended = e
		}
	}
	switch {
	case len(active) > 1:
		return "", ambiguous(name+" has several keys", active)
	case len(active) == 1:
		return active[0], nil
	case ended.ID == "":
		return "", rules.NotFound("key", name)
	}
	return ended.ID, nil
}
