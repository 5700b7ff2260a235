package upkeep

import (
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
)

// Upgraded says which format a ledger has now.
type Upgraded struct {
	Format  int  `json:"format"`
	Changed bool `json:"changed"` // it had an older one
}

// Upgrade raises a ledger to the newest format.
var Upgrade = op.Def[struct{}, Upgraded]{
	Name: "upgrade", Summary: "Raise the ledger to the newest format, after which older programs cannot use it.", Access: op.AdminAccess, KeepsFormat: true,
	Plan: func(w op.Writing, _ struct{}) error {
		if w.Format() == rules.Format {
			return nil
		}
		return w.Emit(rules.LedgerUpgraded{Format: rules.Format})
	},
	Reply: func(v *rules.View, _ struct{}, events []rules.Event) (Upgraded, error) {
		return Upgraded{Format: v.Format(), Changed: len(events) > 0}, nil
	},
}
