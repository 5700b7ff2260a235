package ledger

import (
	"context"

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

func identityView(v *rules.View) Identity {
	settings, head := rules.Settings(v.State), rules.Head(v.State)
	return Identity{ID: settings.ID, Format: settings.Format, Pressure: settings.Pressure, Events: head.Seq, Head: head.Hash}
}

var identity = declare(operation[struct{}, Identity]{
	name: "identity", summary: "Give the ledger's id, format and head.", access: ReadAccess,
	read: func(r reading, _ struct{}) (Identity, error) { return identityView(r.View), nil },
})

// Identity returns the ledger's id, format and head.
func (l *Ledger) Identity(ctx context.Context) (Identity, error) {
	return identity.call(ctx, l, struct{}{})
}
