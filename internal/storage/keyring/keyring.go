// Package keyring keeps the keys of a served ledger, hashed.
//
// They lie beside the chain and not in it: every server of one ledger sees them, a look-up waits for
// no writer, a key can be revoked while the chain is damaged or sealed, and a published copy of the
// chain says nothing about who may write. Nothing is cached, so a revocation holds at once.
package keyring

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

// Prefix starts every key, so that a scanner for leaked secrets can tell one.
const Prefix = "rk_"

const idDigits = 12

// ErrUnknown reports a key or an id that the ring does not have.
var ErrUnknown = errors.New("no such key")

// A Store keeps two texts for each id. Each is written once, durably: a second write changes nothing
// and is no error.
type Store interface {
	AddKey(ctx context.Context, id string, entry []byte) error
	RevokeKey(ctx context.Context, id string, revocation []byte) error
	// GetKey returns nil for what was never written.
	GetKey(ctx context.Context, id string) (entry, revocation []byte, err error)
	KeyIDs(ctx context.Context) ([]string, error)
}

// An Entry is what is known of a key.
type Entry struct {
	Hash    string    `json:"sha256"` // a key is random, so a slow hash would add nothing
	Actor   string    `json:"actor"`
	Role    string    `json:"role"`
	Label   string    `json:"label,omitzero"`
	Link    bool      `json:"link,omitzero"`
	Person  bool      `json:"person,omitzero"`
	Created time.Time `json:"created"`
	By      string    `json:"by"`
	Expires time.Time `json:"expires,omitzero"`
	Kinds   []string  `json:"kinds,omitempty"`
	Mission string    `json:"mission,omitzero"`
	// Rate and MaxStored are zero for the defaults of the role.
	Rate      int   `json:"rate,omitzero"`
	MaxStored int64 `json:"max_stored,omitzero"`
	// In a signed ledger, Sig is Signer's signature of the entry's Terms.
	Signer string `json:"signer,omitzero"`
	Sig    []byte `json:"sig,omitzero"`

	ID         string     `json:"-"`
	Revocation Revocation `json:"-"`
}

// Terms spells out what the key allows in the ledger with an id.
func (e Entry) Terms(ledger string) []byte {
	terms := fmt.Appendf(nil, "record api key v1\n%s\n%x %x %x %t %t %d\n", ledger, e.Hash, e.Actor, e.Role, e.Link, e.Person, e.Expires.UnixMilli())
	if len(e.Kinds) > 0 || e.Mission != "" || e.Rate != 0 || e.MaxStored != 0 {
		terms = fmt.Appendf(terms, "%x %x %d %d\n", e.Kinds, e.Mission, e.Rate, e.MaxStored)
	}
	return terms
}

// A Revocation ends a key.
type Revocation struct {
	Time  time.Time `json:"time"`
	By    string    `json:"by"`
	Nonce string    `json:"nonce"` // tells the one who revoked from others who tried at the same time
}

// A Ring is the keys in a store.
type Ring struct{ Store }

// NewSecret returns a new key, with 130 random bits.
func NewSecret() string { return Prefix + rand.Text() }

// HashOf returns what an entry keeps of its key.
func HashOf(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// IDOf returns a key's public name.
func IDOf(secret string) string { return "k" + HashOf(secret)[:idDigits] }

func isID(text string) bool {
	return len(text) == 1+idDigits && text[0] == 'k' && strings.Trim(text[1:], "0123456789abcdef") == ""
}

// Add stores an entry for a key unless there is one, and returns the one that is stored.
func (r Ring) Add(ctx context.Context, secret string, e Entry) (Entry, error) {
	e.Hash = HashOf(secret)
	encoded, err := json.Marshal(e)
	if err == nil {
		err = r.AddKey(ctx, IDOf(secret), append(encoded, '\n'))
	}
	if err != nil {
		return Entry{}, err
	}
	return r.Find(ctx, secret)
}

// Find returns a key's entry, even if the key has ended.
func (r Ring) Find(ctx context.Context, secret string) (Entry, error) {
	e, err := r.Get(ctx, IDOf(secret))
	if err == nil && subtle.ConstantTimeCompare([]byte(e.Hash), []byte(HashOf(secret))) != 1 {
		return Entry{}, ErrUnknown
	}
	return e, err
}

// Get returns the entry with an id.
func (r Ring) Get(ctx context.Context, id string) (Entry, error) {
	if !isID(id) {
		return Entry{}, ErrUnknown
	}
	entry, revocation, err := r.GetKey(ctx, id)
	if err != nil || entry == nil {
		return Entry{}, cmp.Or(err, ErrUnknown)
	}
	e := Entry{ID: id}
	if err = json.Unmarshal(entry, &e); err == nil && revocation != nil {
		err = json.Unmarshal(revocation, &e.Revocation)
	}
	if err != nil {
		return Entry{}, fmt.Errorf("the entry of the key %s is damaged: %w", id, err)
	}
	return e, nil
}

// Revoke ends a key. Of any number of calls, one gets first.
func (r Ring) Revoke(ctx context.Context, id, by string, now time.Time) (e Entry, first bool, err error) {
	if _, err = r.Get(ctx, id); err != nil {
		return e, false, err
	}
	mine := Revocation{Time: now, By: by, Nonce: rand.Text()}
	encoded, err := json.Marshal(mine)
	if err == nil {
		err = r.RevokeKey(ctx, id, append(encoded, '\n'))
	}
	if err == nil {
		e, err = r.Get(ctx, id)
	}
	return e, e.Revocation.Nonce == mine.Nonce, err
}

// List returns every entry, oldest first.
func (r Ring) List(ctx context.Context) ([]Entry, error) {
	ids, err := r.KeyIDs(ctx)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for _, id := range ids {
		if e, err := r.Get(ctx, id); err == nil {
			entries = append(entries, e)
		} else if !errors.Is(err, ErrUnknown) {
			return nil, err
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Or(a.Created.Compare(b.Created), strings.Compare(a.ID, b.ID)) })
	return entries, nil
}
