package op

import (
	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/trust"
)

// Identity says which ledger this is, and how far it reaches.
type Identity struct {
	ID       string     `json:"id"`
	Format   int        `json:"format"`
	Pressure string     `json:"pressure"`
	Events   uint64     `json:"events"`
	Head     chain.Hash `json:"head"`
	// Root is the public key that a signed ledger was first signed with.
	Root chain.Signer `json:"root,omitzero"`
}

func IdentityView(v *rules.View) Identity {
	settings, head := rules.Settings(v.State), rules.Head(v.State)
	if v.Sight != nil {
		head = chain.Head{} // its hash would confirm a guess at the last event
	}
	root, _ := trust.RootOf(v)
	return Identity{ID: settings.ID, Format: settings.Format, Pressure: settings.Pressure, Events: head.Seq, Head: head.Hash, Root: root.Key}
}

var GetIdentity = Def[struct{}, Identity]{
	Name: "identity", Summary: "Give the ledger's id, format and head.", Access: ReadAccess, ForWorkers: true,
	Read: func(r Reading, _ struct{}) (Identity, error) { return IdentityView(r.View), nil },
}
