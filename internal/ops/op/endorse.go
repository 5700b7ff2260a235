package op

import (
	"context"
	"crypto"
	"crypto/ed25519"
	"slices"

	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/trust"
	"github.com/record/record/internal/storage/keyring"
)

// A server signs for whoever shows it an API key, and those keys lie beside the chain. So in a signed ledger
// a granted key endorses each. Whoever can write the files could otherwise make one for any name.

func mayEndorse(g trust.Grant, e keyring.Entry) bool {
	return g.Vouches() || (g.InForce() && g.Role == trust.Write && g.Name == e.Actor && Access(e.Role) != AdminAccess)
}

// Endorse signs the entry of a new API key, if the ledger is signed and the key can write.
func (l *Handle) Endorse(ctx context.Context, e *keyring.Entry) error {
	if Access(e.Role) == ReadAccess {
		return nil
	}
	return l.engine.Read(ctx, func(v *rules.View) error {
		if _, signed := trust.RootOf(v); !signed {
			return nil
		}
		key, err := l.signatory.Key(v)
		if err != nil {
			return err
		}
		g, _ := trust.GrantOf(v, key.Public)
		if !mayEndorse(g, *e) {
			return rules.Refuse(trust.Forbidden, "this ledger is signed, so making the %s key of %.80q takes a signing key with the role server or admin", e.Role, e.Actor)
		}
		e.Signer = string(key.Public)
		e.Sig, err = key.Private.Sign(nil, e.Terms(rules.Settings(v.State).ID), crypto.Hash(0))
		return err
	})
}

// ActiveAPIKeys returns the hashes by which a first grant endorses the API keys that there are.
func (l *Handle) ActiveAPIKeys(ctx context.Context, ledger string) (hashes []chain.Hash, err error) {
	entries, err := keyring.Ring{Store: l.place}.List(ctx)
	for _, e := range entries {
		if e.Revocation.Time.IsZero() && Access(e.Role) != ReadAccess {
			hashes = append(hashes, chain.Sum(e.Terms(ledger)))
		}
	}
	return hashes, err
}

// WithEntry notes the stored entry of the key that a handle is signed in with.
func (l *Handle) WithEntry(e keyring.Entry) *Handle {
	l.holder.entry = e
	return l
}

// CheckEndorsed is for work outside the chain that an API key asks for, such as making another.
func (l *Handle) CheckEndorsed(ctx context.Context) error {
	if l.holder == nil {
		return nil
	}
	return l.engine.Read(ctx, l.checkEndorsed)
}

func (l *Handle) checkEndorsed(v *rules.View) error {
	root, signed := trust.RootOf(v)
	if l.holder == nil || !signed {
		return nil
	}
	e := l.holder.entry
	terms, by := e.Terms(rules.Settings(v.State).ID), chain.Signer(e.Signer)
	if e.Sig == nil && slices.Contains(root.APIKeys, chain.Sum(terms)) {
		by = root.Key
	} else if !l.signatory.holds(by, terms, e.Sig) {
		by = ""
	}
	if g, _ := trust.GrantOf(v, by); !mayEndorse(g, e) {
		return rules.Refuse(trust.Untrusted, "this ledger is signed, and no signing key in force made the key %s of %s; ask an admin for a new one from: record key add %[2]s", l.holder.ID, l.holder.Actor)
	}
	return nil
}

// holds checks each endorsement once, since it runs under the writers' lock.
func (s *signatory) holds(by chain.Signer, terms, sig []byte) bool {
	if _, checked := s.endorsed.Load(string(by) + string(terms)); checked {
		return true
	}
	if key := by.Key(); key == nil || !ed25519.Verify(key, terms, sig) {
		return false
	}
	s.endorsed.Store(string(by)+string(terms), true)
	return true
}
