package ledger

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage/keyring"
)

const (
	longestKey     = 200
	browserKeyLife = 30 * 24 * time.Hour
)

var accessOrder = []Access{ReadAccess, WriteAccess, AdminAccess}

// A keyHolder is someone who has shown a key.
type keyHolder struct {
	Key
	secret string
}

// speaksFor reports whether a name is the key's actor, or below it as ana/1 is below ana.
func (k Key) speaksFor(name string) bool {
	rest, ok := strings.CutPrefix(name, k.Actor+"/")
	return name == k.Actor || (ok && rest != "")
}

func looksLikeKey(text string) bool {
	random, ok := strings.CutPrefix(text, keyring.Prefix)
	return ok && len(random) >= shortestToken && len(text) <= longestKey &&
		!strings.ContainsFunc(strings.ToLower(random), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
}

func unauthorized(format string, args ...any) error {
	return asError(rules.Refuse("unauthorized", format, args...))
}

// SignIn is for a front end that serves others. It checks a key, and returns a handle that writes as
// the key's actor and runs only the operations of its role. A key that is unknown or has ended gives
// the error "unauthorized". The key is checked only now, so sign in anew for each request.
//
// With [Ledger.As] the handle may also write under a name below the actor's, such as ana/1. All those
// names have one voice: verdicts are recorded under the actor's own, and none may be on their work.
func (l *Ledger) SignIn(ctx context.Context, secret string) (*Ledger, error) {
	k, err := l.activeKey(ctx, secret)
	if err != nil {
		return nil, err
	}
	if k.Link {
		return nil, unauthorized("that is the code of a sign-in link, and no key; open the link in a browser")
	}
	return &Ledger{shared: l.shared, actor: k.Actor, holder: &keyHolder{k, secret}}, nil
}

func (l *Ledger) activeKey(ctx context.Context, secret string) (Key, error) {
	if l.remote != nil {
		return Key{}, asError(rules.Invalid("%s is a server, and only that server can check its keys", l.Location()))
	}
	if secret == "" {
		return Key{}, unauthorized("this server needs a key; set RECORD_KEY, or send the header Authorization: Bearer KEY. To make one where the server runs: record key add ACTOR")
	}
	e, err := l.keys().Find(ctx, secret)
	if errors.Is(err, keyring.ErrUnknown) {
		return Key{}, unauthorized("this ledger has no such key; check RECORD_KEY, or ask for one from: record key add ACTOR")
	}
	if err != nil {
		return Key{}, asError(err)
	}
	k := l.keyView(e)
	if k.Status != keyActive && k.Link {
		return Key{}, errSpentLink()
	}
	if k.Status != keyActive {
		return Key{}, unauthorized("the key %s of %s is %s; ask for a new one from: record key add %[2]s", k.ID, k.Actor, k.Status)
	}
	return k, nil
}

func errSpentLink() error {
	return unauthorized("this sign-in link was used or has expired; paste a key, or get a new link from: record serve --new-link")
}

// TradeLink ends the key of a sign-in link, and gives in its place a key of the same actor and role
// that lasts 30 days. So a link that lingers in a log or a browser's history opens nothing.
func (l *Ledger) TradeLink(ctx context.Context, code string) (IssuedKey, error) {
	k, err := l.activeKey(ctx, code)
	if err != nil {
		return IssuedKey{}, err
	}
	if !k.Link {
		return IssuedKey{}, unauthorized("that is a key and not the code of a link, so it can be used as it is")
	}
	_, first, err := l.keys().Revoke(ctx, k.ID, k.Actor, l.keyClock())
	if err != nil {
		return IssuedKey{}, asError(err)
	}
	if !first {
		return IssuedKey{}, errSpentLink()
	}
	issued, err := l.As(k.CreatedBy).issueKey(ctx, AddKeyRequest{Actor: k.Actor, Role: k.Role, Label: "browser", For: browserKeyLife, Secret: keyring.NewSecret()})
	return issued, asError(err)
}

// permit refuses what a handle's key does not allow.
func (l *Ledger) permit(operation string, access Access) error {
	switch h := l.holder; {
	case h == nil:
	case slices.Index(accessOrder, h.Role) < slices.Index(accessOrder, access):
		return rules.Refuse("forbidden", "%s needs a key with the role %s, and the key %s of %s has the role %s", operation, access, h.ID, h.Actor, h.Role)
	case !h.speaksFor(l.actor):
		return rules.Refuse("forbidden", "the key %s acts as %s or as %[2]s/NAME, and not as %.80q; use that actor's own key", h.ID, h.Actor, l.actor)
	}
	return nil
}

var ownKey = declare(operation[struct{}, Key]{
	name: "key.self", summary: "Show the key that the request came with.", access: ReadAccess,
	beside: func(_ context.Context, l *Ledger, _ struct{}) (Key, error) {
		if l.holder == nil {
			return Key{}, rules.Invalid("%s is used directly, with no key; only a server asks for one", l.Location())
		}
		return l.holder.Key, nil
	},
})

// OwnKey returns the key that this handle uses.
func (l *Ledger) OwnKey(ctx context.Context) (Key, error) { return ownKey.call(ctx, l, struct{}{}) }
