// Package trust holds the rules of a signed ledger: which keys may write, and under which names. It takes
// an event's signer at its word. The signatures need no state, so whoever reads the lines checks them.
package trust

import (
	"iter"

	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
)

// The roles of a key. Each of the first three includes those before it.
const (
	Write    = "write"    // writes under its own name
	Server   = "server"   // also vouches for other names, and does the upkeep that they ask for
	Admin    = "admin"    // also grants and revokes
	Recovery = "recovery" // only grants and revokes, and no admin can revoke it
)

// The codes of the refusals that say who may not write.
const (
	Unsigned  = "unsigned"
	Untrusted = "untrusted"
	Forbidden = "forbidden"
)

// A Root is the key that a ledger was first signed with, and the event that says so.
type Root struct {
	Key     chain.Signer
	Seq     uint64
	APIKeys []chain.Hash
}

// A Grant is what a key may do, and since when.
type Grant struct {
	Key        chain.Signer
	Name, Role string
	Granted    Act
	Revoked    Act // zero while the key is in force
}

// An Act is the event that began or ended a grant.
type Act struct {
	Seq    uint64
	Time   rules.Time
	By     string
	Reason string
}

var (
	rootRow = state.NewTable[Root]("root")
	grants  = state.NewList[Grant]("grant")
	// Every event needs its signer's grant, and a table's only row is read without the index.
	lastUsed = state.NewTable[Grant]("signing")
)

// RootOf returns the root of a ledger that is signed.
func RootOf(v *rules.View) (Root, bool) { return rootRow.Get(v.State, "") }

// GrantOf returns a key's latest grant, which may have been revoked.
func GrantOf(v *rules.View, key chain.Signer) (Grant, bool) {
	if g, ok := lastUsed.Get(v.State, ""); ok && g.Key == key {
		return g, true
	}
	return grants.Get(v.State, state.Text(string(key)))
}

// Grants yields the latest grant of every key.
func Grants(v *rules.View) iter.Seq[Grant] { return grants.Under(v.State, "") }

func save(c *rules.Context, g Grant) {
	grants.Put(c.State, state.Text(string(g.Key)), g)
	lastUsed.Put(c.State, "", g)
}

// InForce reports whether the key was granted, and has not been revoked.
func (g Grant) InForce() bool { return g.Key != "" && g.Revoked.Seq == 0 }

// Vouches reports whether the key may sign for a name that it was not granted to.
func (g Grant) Vouches() bool { return g.InForce() && (g.Role == Server || g.Role == Admin) }

func (g Grant) canGrant() bool { return g.InForce() && (g.Role == Admin || g.Role == Recovery) }

// Permit returns the grant under which a key signs for an author, whose voice is by default the key's name.
func Permit(v *rules.View, key chain.Signer, a rules.Author) (Grant, error) {
	g, granted := GrantOf(v, key)
	switch {
	case !granted:
		return g, rules.Refuse(Untrusted, "this ledger is signed, and the key %s is not granted; ask an admin to run: record trust grant NAME %[1]s", key)
	case !g.InForce():
		return g, rules.Refuse(Untrusted, "the key %s of %s was revoked by %s at event %d; ask an admin to grant a new one", key, g.Name, g.Revoked.By, g.Revoked.Seq)
	case a.Vouched != "" && a.Vouched != g.Name:
		if !g.Vouches() {
			return g, rules.Refuse(Forbidden, "the key of %s has the role %s, and signing for %.80q takes the role server; ask an admin to run: record trust grant %[1]s %[4]s --role server", g.Name, g.Role, a.Vouched, key)
		}
	case !rules.Within(a.Actor, g.Name):
		return g, rules.Refuse(Forbidden, "the key %s writes as %s or as %[2]s/NAME, and not as %.80q; use that actor's own key", key, g.Name, a.Actor)
	}
	return g, nil
}

// Authorize runs before every event's own rule. Upkeep says that the event is one that only a ledger's
// keepers may write.
func Authorize(c *rules.Context, body rules.Body, upkeep bool) error {
	root, signed := RootOf(&c.View)
	if !signed {
		if _, roots := body.(Granted); c.Signer != "" && !roots {
			return rules.Refuse(Untrusted, "the event names the signer %s, but the ledger has granted no key", c.Signer)
		}
		return nil
	}
	if c.Signer == "" || c.Vouched == "" {
		return rules.Refuse(Unsigned, "the ledger is signed from event %d on, and this event names no signer or no voice", root.Seq)
	}
	g, err := Permit(&c.View, c.Signer, c.Author)
	if err != nil {
		return err
	}
	if last, _ := lastUsed.Get(c.State, ""); last.Key != g.Key {
		lastUsed.Put(c.State, "", g)
	}
	switch body.(type) {
	case Granted, Revoked:
		if !g.canGrant() {
			return rules.Refuse(Forbidden, "granting and revoking take a key with the role admin, and the key of %s has the role %s", g.Name, g.Role)
		}
		if c.Vouched != g.Name {
			return rules.Refuse(Forbidden, "a grant or a revocation must be signed by its own author, and no server can vouch for one")
		}
	default:
		if g.Role == Recovery {
			return rules.Refuse(Forbidden, "a recovery key only grants and revokes; grant an ordinary key with it, and write with that")
		}
		if upkeep && !g.Vouches() {
			return rules.Refuse(Forbidden, "this %s takes a key with the role admin, and the key of %s has the role %s", body.EventType(), g.Name, g.Role)
		}
	}
	return nil
}
