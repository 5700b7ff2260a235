package op

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage/keyring"
)

// A Key lets its holder use a served ledger, as one actor. The ledger keeps only its hash.
type Key struct {
	ID        string    `json:"id"`
	Status    string    `json:"status"` // active, expired or revoked
	Actor     string    `json:"actor"`
	Role      Access    `json:"role"`
	Label     string    `json:"label,omitzero"`
	Link      bool      `json:"link,omitzero"`   // see [AddKeyRequest]
	Person    bool      `json:"person,omitzero"` // its holder is a person, and may answer for human
	Created   time.Time `json:"created"`
	CreatedBy string    `json:"created_by"`
	Expires   time.Time `json:"expires,omitzero"`
	Revoked   time.Time `json:"revoked,omitzero"`
	RevokedBy string    `json:"revoked_by,omitzero"`

	// Kinds and Mission, if set, limit the needs that it may claim and post.
	Kinds     []string `json:"kinds,omitempty"`
	Mission   string   `json:"mission,omitzero"`
	Rate      int      `json:"rate"`            // requests a second, at each server
	MaxStored int64    `json:"max_stored"`      // bytes
	Stored    int64    `json:"stored,omitzero"` // in a list of keys: by all the keys of its actor so far
}

const (
	longestKey     = 200
	BrowserKeyLife = 30 * 24 * time.Hour
)

var AccessOrder = []Access{ReadAccess, WriteAccess, AdminAccess}

// A keyHolder is someone who has shown a key.
type keyHolder struct {
	Key
	secret string
	entry  keyring.Entry
}

// speaksFor reports whether a name is the key's actor, or below it as ana/1 is below ana.
func (k Key) speaksFor(name string) bool { return rules.Within(name, k.Actor) }

func LooksLikeKey(text string) bool {
	random, ok := strings.CutPrefix(text, keyring.Prefix)
	return ok && len(random) >= ShortestToken && len(text) <= longestKey &&
		!strings.ContainsFunc(strings.ToLower(random), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
}

func Unauthorized(format string, args ...any) error {
	return AsError(rules.Refuse("unauthorized", format, args...))
}

// Closed refuses a worker's key what is not open to that role.
func (k Key) Closed(what string) error {
	return rules.Refuse("forbidden", "%s is closed to the key %s of %s, which has the role worker and sees only its own work", what, k.ID, k.Actor)
}

// permit refuses what a handle's key does not allow.
func (l *Handle) permit(operation string, access Access, forWorkers bool) error {
	switch h := l.holder; {
	case h == nil:
	case h.Role == WorkerAccess && !forWorkers:
		return h.Closed(operation)
	case h.Role != WorkerAccess && slices.Index(AccessOrder, h.Role) < slices.Index(AccessOrder, access):
		return rules.Refuse("forbidden", "%s needs a key with the role %s, and the key %s of %s has the role %s", operation, access, h.ID, h.Actor, h.Role)
	case !h.speaksFor(l.Actor()):
		return rules.Refuse("forbidden", "the key %s acts as %s or as %[2]s/NAME, and not as %.80q; use that actor's own key", h.ID, h.Actor, l.Actor())
	}
	return nil
}

var OwnKey = Def[struct{}, Key]{
	Name: "key.self", Summary: "Show the key that the request came with.", Access: ReadAccess, ForWorkers: true,
	Direct: func(_ context.Context, l *Handle, _ struct{}) (Key, error) {
		if l.holder == nil {
			return Key{}, rules.Invalid("%s is used directly, with no key; only a server asks for one", l.Location())
		}
		return l.holder.Key, nil
	},
}

// SignedIn returns a handle that writes as a key's actor, and runs only the operations of its role.
func (l *Handle) SignedIn(k Key, secret string) *Handle {
	return &Handle{shared: l.shared, actor: named(k.Actor), holder: &keyHolder{Key: k, secret: secret}}
}

// HasKey reports whether the handle is bound by a key.
func (l *Handle) HasKey() bool { return l.holder != nil }

// Key returns the key that the handle is bound by, or the zero key, which has no limits.
func (l *Handle) Key() Key {
	if l.holder == nil {
		return Key{}
	}
	return l.holder.Key
}

// Unbound returns a handle with the server's own rights, for work that it does on behalf of all.
func (l *Handle) Unbound() *Handle { return &Handle{shared: l.shared, actor: l.actor} }

// Authorize refuses work outside the operations that takes a right which the handle's key lacks.
func (l *Handle) Authorize(ctx context.Context, what string, access Access) error {
	if !l.traits.Served {
		return l.permit(what, access, false)
	}
	k, err := OwnKey.Call(ctx, l, struct{}{})
	if err != nil {
		return err
	}
	return l.SignedIn(k, "").As(l.Actor()).permit(what, access, false)
}
