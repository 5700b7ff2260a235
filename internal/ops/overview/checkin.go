package overview

import (
	"slices"

	"github.com/record/record/internal/ops/due"
	"github.com/record/record/internal/ops/messages"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/ops/scopes"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/actor"
	"github.com/record/record/internal/rules/agreement"
	"github.com/record/record/internal/rules/mail"
	"github.com/record/record/internal/rules/scope"
	"github.com/record/record/internal/rules/work"
)

const (
	idsInReceipt = 1000
	mailInGlance = 5
)

// A Glance is what an agent should know before it edits some files.
type Glance struct {
	Paths  []scopes.PathCheck        `json:"paths"`
	Unread op.List[messages.Message] `json:"unread"` // the oldest five
	// Due says that a check-in would record something: a sign of life, a longer lease, a default or
	// a lapse.
	Due bool `json:"due"`
}

var GetGlance = op.Def[scopes.CheckPathsRequest, Glance]{
	Name: "glance", Summary: "Check some files, and get unread mail, without writing.", Access: op.ReadAccess,
	Read: func(r op.Reading, req scopes.CheckPathsRequest) (Glance, error) {
		v, name, active := r.View, r.Handle.Actor(), scope.InForce(r.View)
		return Glance{
			Paths:  scopes.PathChecks(active, name, req.Paths),
			Unread: messages.ListView(v, mail.Unread.Of(v, name), mailInGlance),
			Due:    presenceIsDue(v, name) || len(leasesToKeep(v, name, active))+len(mail.Due(v, 1))+len(agreement.Overdue(v, 1)) > 0,
		}, nil
	},
}

// CheckInRequest says that an actor is there.
type CheckInRequest struct {
	Read []string `json:"read,omitempty"` // messages that it has taken in
	// KeepAlive extends those of its scopes and claims that have used half their lease, up to 8 hours
	// from their start.
	KeepAlive bool `json:"keep_alive,omitzero"`
}

// CheckedIn says what a check-in recorded.
type CheckedIn struct {
	Events int `json:"events"`
}

var CheckIn = op.Def[CheckInRequest, CheckedIn]{
	Name: "checkin", Summary: "Show that you are there, mark mail as read, and keep your leases alive.", Access: op.WriteAccess, KeepsFormat: true,
	Plan: planCheckIn,
	Reply: func(_ *rules.View, _ CheckInRequest, events []rules.Event) (CheckedIn, error) {
		return CheckedIn{len(events)}, nil
	},
}

func planCheckIn(w op.Writing, req CheckInRequest) error {
	if err := due.SettleDue(w); err != nil {
		return err
	}
	var bodies []rules.Body
	unread := slices.DeleteFunc(records.CleanIDs(req.Read), func(id string) bool {
		m, _ := mail.Get(&w.View, id)
		return m.Read != 0
	})
	for ids := range slices.Chunk(unread, idsInReceipt) {
		bodies = append(bodies, mail.Read{Messages: ids})
	}
	if req.KeepAlive {
		bodies = append(bodies, leasesToKeep(&w.View, w.Actor, scope.InForce(&w.View))...)
	}
	if len(bodies) == 0 && presenceIsDue(&w.View, w.Actor) {
		bodies = append(bodies, actor.Seen{})
	}
	for _, body := range bodies {
		if err := w.Emit(body); err != nil {
			return err
		}
	}
	return nil
}

func presenceIsDue(v *rules.View, name string) bool {
	at, known := actor.LastSeen(v, name)
	return !known || v.Now.Sub(at) >= actor.PresentFor/2
}

func leasesToKeep(v *rules.View, name string, active []scope.Scope) (bodies []rules.Body) {
	renewed := func(start, expires rules.Time, lease int64) rules.Time {
		if int64(expires-v.Now) > lease/2 {
			return expires
		}
		return min(v.Now+rules.Time(lease), start.Add(actor.KeptFor))
	}
	for k := range actor.Claims(v, name) {
		n, _ := work.GetNeed(v, k.Need)
		if end := work.LeaseEnd(v, n, renewed(k.Granted, k.Expires, k.Lease)); end > k.Expires {
			bodies = append(bodies, actor.ClaimKept{Claim: k.ID, Expires: end})
		}
	}
	for _, s := range active {
		if end := renewed(s.Since, s.Expires, s.Lease); s.Actor == name && end > s.Expires {
			bodies = append(bodies, scope.Kept{Scope: s.ID, Expires: end})
		}
	}
	return bodies
}
