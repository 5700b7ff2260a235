package overview

import (
	"slices"
	"time"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/actor"
	"github.com/record/record/internal/rules/scope"
	"github.com/record/record/internal/rules/state"
)

// A Presence is an actor that the ledger knows.
type Presence struct {
	Actor    string    `json:"actor"`
	Status   string    `json:"status"` // present for five minutes after its last event, and then away
	LastSeen time.Time `json:"last_seen"`
	Scopes   []string  `json:"scopes"`
	Claims   []string  `json:"claims"`
}

// WhoRequest bounds the list of actors.
type WhoRequest struct {
	Limit  int    `json:"limit,omitzero"`  // zero means all
	Cursor string `json:"cursor,omitzero"` // the Next of the page before
}

var Who = op.Def[WhoRequest, op.List[Presence]]{
	Name: "who", Summary: "List the actors, the last seen first.", Access: op.ReadAccess,
	Read: func(r op.Reading, _ WhoRequest) (op.List[Presence], error) {
		place := func(p Presence) state.Key { return state.Num(^uint64(p.LastSeen.UnixMilli())) + state.Key(p.Actor) }
		return op.Page(r.Window, slices.Values(presences(r.View)), place, withHoldings(r.View))
	},
}

func presences(v *rules.View) (all []Presence) {
	for name, at := range actor.All(v) {
		status := "away"
		if v.Now.Sub(at) < actor.PresentFor {
			status = "present"
		}
		all = append(all, Presence{Actor: name, Status: status, LastSeen: at.Std()})
	}
	slices.SortStableFunc(all, func(a, b Presence) int { return b.LastSeen.Compare(a.LastSeen) })
	return all
}

// withHoldings returns what adds an actor's claims and scopes.
func withHoldings(v *rules.View) func(Presence) Presence {
	scopes := map[string][]string{}
	for _, s := range scope.InForce(v) {
		scopes[s.Actor] = append(scopes[s.Actor], s.ID)
	}
	return func(p Presence) Presence {
		for k := range actor.Claims(v, p.Actor) {
			p.Claims = append(p.Claims, k.ID)
		}
		p.Scopes = scopes[p.Actor]
		return p
	}
}
