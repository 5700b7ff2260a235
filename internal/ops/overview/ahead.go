package overview

import (
	"fmt"
	"iter"
	"time"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/scope"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/text/shellword"
)

// ClockSlack is how far two clocks may differ before that is worth a word.
const ClockSlack = time.Minute

// A LeaseAhead is a claim or a scope whose lease began at a time that is still to come. Its writer's clock was
// ahead, or this one is behind, so it lasts that much longer than its holder asked.
type LeaseAhead struct {
	ID      string    `json:"id"`
	Need    string    `json:"need,omitzero"`
	Actor   string    `json:"actor"`
	Began   time.Time `json:"began"` // or was last renewed
	Expires time.Time `json:"expires"`
	Fix     string    `json:"fix"` // the command that ends it
}

func leasesAhead(v *rules.View, scopes []scope.Scope) iter.Seq[LeaseAhead] {
	latest := v.Now.Add(ClockSlack)
	return func(yield func(LeaseAhead) bool) {
		for n := range work.LeasedFrom(v, latest+1, 0) {
			k, _ := work.GetClaim(v, n.Claim)
			began := k.Renewed
			if began == 0 {
				began = k.Granted
			}
			if began > latest && !yield(LeaseAhead{k.ID, n.ID, k.Actor, began.Std(), k.Expires.Std(), fmt.Sprintf("record unclaim %s --force --reason clock", n.ID)}) {
				return
			}
		}
		for _, s := range scopes {
			if s.Since > latest && !yield(LeaseAhead{s.ID, s.Need, s.Actor, s.Since.Std(), s.Expires.Std(), fmt.Sprintf("record scope release %s --as %s", s.ID, shellword.Quote(s.Actor))}) {
				return
			}
		}
	}
}
