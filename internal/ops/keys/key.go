// Package keys has the operations on the keys that a server asks for.
package keys

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/storage/keyring"
)

const (
	keyActive  = "active"
	keyExpired = "expired"
	keyRevoked = "revoked"
)

// An IssuedKey is a new key with its secret, which is given out only here.
type IssuedKey struct {
	op.Key
	Secret string `json:"key"`
}

// AddKeyRequest asks for a key.
type AddKeyRequest struct {
	Actor string        `json:"actor"`
	Role  op.Access     `json:"role,omitzero"`  // the default is write
	Label string        `json:"label,omitzero"` // what it is for
	For   time.Duration `json:"for,omitzero"`   // after which it expires; the default is never
	// Person says that a person holds the key, and no agent. Only such a key answers questions to human.
	Person bool `json:"person,omitzero"`
	// Link asks for a key that is good for nothing but one Ledger.TradeLink.
	Link bool `json:"link,omitzero"`
	// Kinds and Mission limit the needs that it may claim and post. Mission is an id or a name.
	Kinds   []string `json:"kinds,omitempty"`
	Mission string   `json:"mission,omitzero"`
	// Rate is in requests a second, and MaxStored in bytes. The defaults depend on the role.
	Rate      int   `json:"rate,omitzero"`
	MaxStored int64 `json:"max_stored,omitzero"`
	// Secret is made at random, unless the caller brings its own so that a lost reply loses nothing.
	Secret string `json:"key,omitzero"`
}

func keyClock(l *op.Handle) time.Time {
	if l.Options().Now != nil {
		return l.Options().Now().UTC()
	}
	return time.Now().UTC().Truncate(time.Millisecond)
}

func keyView(l *op.Handle, e keyring.Entry) op.Key {
	k := op.Key{
		ID: e.ID, Status: keyActive, Actor: e.Actor, Role: op.Access(e.Role), Label: e.Label, Link: e.Link, Person: e.Person,
		Created: e.Created, CreatedBy: e.By, Expires: e.Expires, Revoked: e.Revocation.Time, RevokedBy: e.Revocation.By,
		Kinds: e.Kinds, Mission: e.Mission, Rate: cmp.Or(e.Rate, defaultRate), MaxStored: cmp.Or(e.MaxStored, defaultStored),
	}
	if k.Role == op.WorkerAccess {
		k.Rate, k.MaxStored = cmp.Or(e.Rate, defaultWorkerRate), cmp.Or(e.MaxStored, defaultWorkerStored)
	}
	if !k.Revoked.IsZero() {
		k.Status = keyRevoked
	} else if !k.Expires.IsZero() && !keyClock(l).Before(k.Expires) {
		k.Status = keyExpired
	}
	return k
}

var AddKey = op.Def[AddKeyRequest, IssuedKey]{
	Name: "key.add", Summary: "Make a key for an actor.", Access: op.AdminAccess,
	Prepare: func(ctx context.Context, l *op.Handle, req *AddKeyRequest) (err error) {
		req.Role = op.Access(cmp.Or(strings.ToLower(strings.TrimSpace(string(req.Role))), string(op.WriteAccess)))
		if req.Secret == "" {
			req.Secret, err = l.NewSecret(ctx, keyring.Prefix)
		}
		return err
	},
	Direct: issueKey,
}

func (req AddKeyRequest) check() error {
	switch {
	case req.Role != op.WorkerAccess && !slices.Contains(op.AccessOrder, req.Role):
		return rules.Invalid("a key's role is worker, read, write or admin, not %.40q", req.Role)
	case req.For < 0:
		return rules.Invalid("a key cannot last for %s", req.For)
	case !op.LooksLikeKey(req.Secret):
		return rules.Invalid("a key must be %s and at least %d random letters and digits", keyring.Prefix, op.ShortestToken)
	case req.Label != "":
		return cmp.Or(rules.CheckName("actor", req.Actor), rules.CheckName("label", req.Label))
	}
	return rules.CheckName("actor", req.Actor)
}

func issueKey(ctx context.Context, l *op.Handle, req AddKeyRequest) (IssuedKey, error) {
	if err := cmp.Or(req.check(), l.Traits().ReadOnly); err != nil {
		return IssuedKey{}, err
	}
	wanted := keyring.Entry{Actor: req.Actor, Role: string(req.Role), Label: req.Label, Link: req.Link, Person: req.Person, Created: keyClock(l), By: l.Actor()}
	if err := req.limit(ctx, l, &wanted); err != nil {
		return IssuedKey{}, err
	}
	if req.For > 0 {
		wanted.Expires = wanted.Created.Add(req.For)
	}
	wanted.Hash = keyring.HashOf(req.Secret)
	if err := cmp.Or(l.CheckEndorsed(ctx), l.Endorse(ctx, &wanted)); err != nil {
		return IssuedKey{}, err
	}
	e, err := ringOf(l).Add(ctx, req.Secret, wanted)
	if err != nil {
		return IssuedKey{}, err
	}
	if e.Actor != wanted.Actor || e.Role != wanted.Role || e.Label != wanted.Label || e.Link != wanted.Link || e.Person != wanted.Person ||
		!slices.Equal(e.Kinds, wanted.Kinds) || e.Mission != wanted.Mission || e.Rate != wanted.Rate || e.MaxStored != wanted.MaxStored ||
		e.Expires.IsZero() != (req.For == 0) || (req.For > 0 && e.Expires.Sub(e.Created) != req.For) {
		return IssuedKey{}, rules.Refuse("request-reused", "that request id or secret made the key %s, on other terms; give each key its own", e.ID)
	}
	return IssuedKey{keyView(l, e), req.Secret}, nil
}

// ListKeysRequest chooses among the keys.
type ListKeysRequest struct {
	Links  bool   `json:"links,omitzero"`  // list the keys of sign-in links too
	Limit  int    `json:"limit,omitzero"`  // zero means all
	Cursor string `json:"cursor,omitzero"` // the Next of the page before
}

var ListKeys = op.Def[ListKeysRequest, op.List[op.Key]]{
	Name: "key.list", Summary: "List the keys, without their secrets.", Access: op.AdminAccess,
	Direct: func(ctx context.Context, l *op.Handle, req ListKeysRequest) (op.List[op.Key], error) {
		window, err := op.WindowOf(ctx, "key.list", req)
		if err != nil {
			return op.List[op.Key]{}, err
		}
		entries, err := ringOf(l).List(ctx)
		if err != nil {
			return op.List[op.Key]{}, err
		}
		entries = slices.DeleteFunc(entries, func(e keyring.Entry) bool { return e.Link && !req.Links })
		stored := storedBy(ctx, l, entries)
		place := func(e keyring.Entry) state.Key { return state.Num(uint64(e.Created.UnixNano())) + state.Key(e.ID) }
		return op.Page(window, slices.Values(entries), place, func(e keyring.Entry) op.Key {
			k := keyView(l, e)
			k.Stored = stored[e.Actor]
			return k
		})
	},
}

var RevokeKey = op.Def[op.ID, op.Key]{
	Name: "key.revoke", Summary: "End a key at once. Name it by its id, or by its actor if that has only one.", Access: op.AdminAccess,
	Prepare: func(_ context.Context, _ *op.Handle, ref *op.ID) error {
		if ref.ID = strings.TrimSpace(ref.ID); op.LooksLikeKey(ref.ID) {
			ref.ID = keyring.IDOf(ref.ID)
		}
		return nil
	},
	Direct: func(ctx context.Context, l *op.Handle, ref op.ID) (op.Key, error) {
		id, err := keyNamed(ctx, l, ref.ID)
		if err = cmp.Or(err, l.Traits().ReadOnly); err != nil {
			return op.Key{}, err
		}
		e, _, err := ringOf(l).Revoke(ctx, id, l.Actor(), keyClock(l))
		return keyView(l, e), err
	},
}

func keyNamed(ctx context.Context, l *op.Handle, name string) (string, error) {
	if e, err := ringOf(l).Get(ctx, strings.ToLower(name)); !errors.Is(err, keyring.ErrUnknown) {
		return e.ID, err
	}
	entries, err := ringOf(l).List(ctx)
	if err != nil {
		return "", err
	}
	var active []string
	var ended keyring.Entry // the one that a retry has just revoked
	for _, e := range entries {
		switch {
		case e.Actor != name || e.Link:
		case keyView(l, e).Status == keyActive:
			active = append(active, e.ID)
		case !e.Revocation.Time.Before(ended.Revocation.Time):
			ended = e
		}
	}
	switch {
	case len(active) > 1:
		return "", records.Ambiguous(name+" has several keys", active)
	case len(active) == 1:
		return active[0], nil
	case ended.ID == "":
		return "", rules.NotFound("key", name)
	}
	return ended.ID, nil
}

func ringOf(l *op.Handle) keyring.Ring { return keyring.Ring{Store: l.Place()} }
