// Package grants has the operations on the keys that may sign a ledger's events.
package grants

import (
	"cmp"
	"slices"
	"time"

	"github.com/record/record/chain"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/trust"
)

// A TrustedKey is a key that was granted the right to sign events.
type TrustedKey struct {
	Name      string       `json:"name"`
	PublicKey chain.Signer `json:"public_key"`
	Role      string       `json:"role"`   // write, server, admin or recovery
	Status    string       `json:"status"` // active or revoked
	Root      bool         `json:"root,omitzero"`
	Seq       uint64       `json:"seq"` // of its latest grant
	Granted   time.Time    `json:"granted"`
	GrantedBy string       `json:"granted_by"`
	Revoked   time.Time    `json:"revoked,omitzero"`
	RevokedBy string       `json:"revoked_by,omitzero"`
	Reason    string       `json:"reason,omitzero"` // of the revocation
}

func keyView(v *rules.View, g trust.Grant) TrustedKey {
	root, _ := trust.RootOf(v)
	k := TrustedKey{
		Name: g.Name, PublicKey: g.Key, Role: g.Role, Status: "active", Root: g.Key == root.Key, Seq: g.Granted.Seq,
		Granted: g.Granted.Time.Std(), GrantedBy: g.Granted.By, Revoked: g.Revoked.Time.Std(), RevokedBy: g.Revoked.By, Reason: g.Revoked.Reason,
	}
	if !g.InForce() {
		k.Status = "revoked"
	}
	return k
}

// ListTrustRequest chooses among the keys.
type ListTrustRequest struct {
	Limit  int    `json:"limit,omitzero"`  // zero means all
	Cursor string `json:"cursor,omitzero"` // the Next of the page before
}

var List = op.Def[ListTrustRequest, op.List[TrustedKey]]{
	Name: "trust.list", Summary: "List the keys that were granted the right to sign events, the root first.", Access: op.ReadAccess,
	Read: func(r op.Reading, _ ListTrustRequest) (op.List[TrustedKey], error) {
		root, _ := trust.RootOf(r.View)
		place := func(g trust.Grant) state.Key {
			if g.Key == root.Key {
				return state.Num(0)
			}
			return state.Num(g.Granted.Seq) + state.Key(g.Key)
		}
		all := slices.SortedFunc(trust.Grants(r.View), func(a, b trust.Grant) int { return cmp.Compare(place(a), place(b)) })
		return op.Page(r.Window, slices.Values(all), place, func(g trust.Grant) TrustedKey { return keyView(r.View, g) })
	},
}
