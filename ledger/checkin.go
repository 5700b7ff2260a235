package ledger

import (
	"context"
	"slices"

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
	Paths  []PathCheck   `json:"paths"`
	Unread List[Message] `json:"unread"` // the oldest five
	// Due says that a check-in would record something: a sign of life, a longer lease, a default or
	// a lapse.
	Due bool `json:"due"`
}

var glance = declare(operation[CheckPathsRequest, Glance]{
	name: "glance", summary: "Check some files, and get unread mail, without writing.", access: ReadAccess,
	read: func(r reading, req CheckPathsRequest) (Glance, error) {
		v, name, active := r.View, r.ledger.actor, scope.InForce(r.View)
		return Glance{
			Paths:  checkPaths(active, name, req.Paths),
			Unread: messagesView(v, mail.Unread.Of(v, name), mailInGlance),
			Due:    presenceIsDue(v, name) || len(leasesToKeep(v, name, active))+len(mail.Due(v, 1))+len(agreement.Overdue(v, 1)) > 0,
		}, nil
	},
})

// Glance is the one read that a hook makes before an edit.
func (l *Ledger) Glance(ctx context.Context, req CheckPathsRequest) (Glance, error) {
	return glance.call(ctx, l, req)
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

var checkIn = declare(operation[CheckInRequest, CheckedIn]{
	name: "checkin", summary: "Show that you are there, mark mail as read, and keep your leases alive.", access: WriteAccess,
	plan: planCheckIn,
	reply: func(_ *rules.View, _ CheckInRequest, events []rules.Event) (CheckedIn, error) {
		return CheckedIn{len(events)}, nil
	},
})

// CheckIn makes the actor known and present, and records the defaults and lapses that have come
// due. It writes no event if there is nothing to add.
func (l *Ledger) CheckIn(ctx context.Context, req CheckInRequest) (CheckedIn, error) {
	return checkIn.call(ctx, l, req)
}

func planCheckIn(w writing, req CheckInRequest) error {
	if err := settleDue(w); err != nil {
		return err
	}
	var bodies []rules.Body
	unread := slices.DeleteFunc(cleanIDs(req.Read), func(id string) bool {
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
