package op

import (
	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
)

// Identity says which ledger this is, and how far it reaches.
type Identity struct {
	ID       string     `json:"id"`
	Format   int        `json:"format"`
	Pressure string     `json:"pressure"`
	Events   uint64     `json:"events"`
	Head     chain.Hash `json:"head"`
}

func IdentityView(v *rules.View) Identity {
	settings, head := rules.Settings(v.State), rules.Head(v.State)
	return Identity{ID: settings.ID, Format: settings.Format, Pressure: settings.Pressure, Events: head.Seq, Head: head.Hash}
}

var GetIdentity = Def[struct{}, Identity]{
	Name: "identity", Summary: "Give the ledger's id, format and head.", Access: ReadAccess,
	Read: func(r Reading, _ struct{}) (Identity, error) { return IdentityView(r.View), nil },
}
