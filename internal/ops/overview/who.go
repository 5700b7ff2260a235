package overview

import (
	"slices"
	"time"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/actor"
	"github.com/record/record/internal/rules/scope"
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
	Limit int `json:"limit,omitzero"` // zero means all
}

var Who = op.Def[WhoRequest, op.List[Presence]]{
	Name: "who", Summary: "List the actors, the last seen first.", Access: op.ReadAccess,
	Read: func(r op.Reading, req WhoRequest) (op.List[Presence], error) {
		if err := op.CheckLimit(req.Limit); err != nil {
			return op.List[Presence]{}, err
		}
		return presences(r.View, req.Limit), nil
	},
}

func presences(v *rules.View, limit int) op.List[Presence] {
	var all []Presence
	for name, at := range actor.All(v) {
		status := "away"
		if v.Now.Sub(at) < actor.PresentFor {
			status = "present"
		}
		all = append(all, Presence{Actor: name, Status: status, LastSeen: at.Std()})
	}
	slices.SortStableFunc(all, func(a, b Presence) int { return b.LastSeen.Compare(a.LastSeen) })
	scopes := map[string][]string{}
	for _, s := range scope.InForce(v) {
		scopes[s.Actor] = append(scopes[s.Actor], s.ID)
	}
	return op.Collect(slices.Values(all), limit, func(p Presence) Presence {
		for k := range actor.Claims(v, p.Actor) {
			p.Claims = append(p.Claims, k.ID)
		}
		p.Scopes = scopes[p.Actor]
		return p
	})
}
