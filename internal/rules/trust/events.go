package trust

import (
	"cmp"
	"slices"

	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
)

// Granted lets a key write under a name, or gives it another role. The first grant makes the ledger signed.
type Granted struct {
	Name string       `json:"name"`
	Key  chain.Signer `json:"key"`
	Role string       `json:"role"`
	// These are in the first grant, and in no other. APIKeys are opaque hashes, by which the root endorses the
	// keys that servers took before.
	Recovery chain.Signer `json:"recovery,omitzero"`
	APIKeys  []chain.Hash `json:"api_keys,omitempty"`
}

// EventType implements rules.Body.
func (Granted) EventType() string { return "trust.granted" }

// Admit implements rules.Body.
func (b Granted) Admit(c *rules.Context) error {
	if err := cmp.Or(rules.CheckName("name", b.Name), checkKey(b.Key)); err != nil {
		return err
	}
	if !slices.Contains([]string{Write, Server, Admin, Recovery}, b.Role) {
		return rules.Invalid("a signing key's role is write, server, admin or recovery, not %.40q; reading takes no key", b.Role)
	}
	g := Grant{Key: b.Key, Name: b.Name, Role: b.Role, Granted: actOf(c, "")}
	if _, signed := RootOf(&c.View); !signed {
		return b.root(c, g)
	}
	if b.Recovery != "" || len(b.APIKeys) > 0 {
		return rules.Invalid("only the first grant names a recovery key and API keys")
	}
	old, known := GrantOf(&c.View, b.Key)
	if known && old.Name != b.Name {
		return rules.Refuse("key-taken", "the key %s was granted to %s, and a key has one name for good; %s needs a key of its own", b.Key, old.Name, b.Name)
	}
	if err := checkChange(c, old, g); err != nil {
		return err
	}
	save(c, g)
	return nil
}

func (b Granted) root(c *rules.Context, g Grant) error {
	if c.Signer != b.Key || c.Vouched != b.Name || b.Role != Admin || b.Recovery.Key() == nil || b.Recovery == b.Key {
		return rules.Refuse(Unsigned, "the first grant must make its own signer an admin, and name another key for recovery; to make the ledger signed: record trust init")
	}
	rootRow.Put(c.State, "", Root{Key: b.Key, Seq: c.Seq, APIKeys: b.APIKeys})
	save(c, Grant{Key: b.Recovery, Name: b.Name, Role: Recovery, Granted: g.Granted})
	save(c, g)
	return nil
}

// Revoked ends a key for the events after it. What the key signed before stays signed.
type Revoked struct {
	Key    chain.Signer `json:"key"`
	Reason string       `json:"reason,omitzero"`
}

// EventType implements rules.Body.
func (Revoked) EventType() string { return "trust.revoked" }

// Admit implements rules.Body.
func (b Revoked) Admit(c *rules.Context) error {
	old, _ := GrantOf(&c.View, b.Key)
	if !old.InForce() {
		return rules.NotFound("key in force", string(b.Key))
	}
	g := old
	g.Revoked = actOf(c, b.Reason)
	if err := checkChange(c, old, g); err != nil {
		return err
	}
	save(c, g)
	return nil
}

func actOf(c *rules.Context, reason string) Act {
	return Act{Seq: c.Seq, Time: c.Now, By: c.Actor, Reason: reason}
}

func checkKey(key chain.Signer) error {
	if key.Key() == nil {
		return rules.Invalid("a public key is one word that starts with ed25519:, as record trust id prints it")
	}
	return nil
}

// checkChange keeps a way in. Whoever steals an admin's key cannot touch the recovery key, and no admin
// leaves the ledger with only that, since it may be lost or far away.
func checkChange(c *rules.Context, old, g Grant) error {
	by, _ := GrantOf(&c.View, c.Signer)
	if (old.Role == Recovery || g.Role == Recovery) && by.Role != Recovery {
		return rules.Refuse(Forbidden, "only a recovery key can grant, change or revoke a recovery key; sign with it: --signing-key FILE")
	}
	if !old.canGrant() || g.canGrant() {
		return nil
	}
	for other := range Grants(&c.View) {
		if other.Key != g.Key && other.canGrant() && (other.Role == Admin || by.Role == Recovery) {
			return nil
		}
	}
	return rules.Refuse("last-admin", "the key of %s is the last that can grant; first grant another with --role admin", g.Name)
}
