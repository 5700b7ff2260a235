package ledger

import (
	"cmp"
	"context"
	"strings"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/mission"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// The defaults of a need.
const (
	DefaultUrgency  = 3
	DefaultAttempts = 3
)

// PostNeedRequest says what is missing.
type PostNeedRequest struct {
	Kind     string   `json:"kind"` // the skill that it takes
	Subject  string   `json:"subject"`
	Urgency  int      `json:"urgency,omitzero"`  // from 1 to 5; the default is [DefaultUrgency]
	Parent   string   `json:"parent,omitzero"`   // the need or artifact that exposed it
	After    []string `json:"after,omitempty"`   // needs that must have a result first
	Attempts int      `json:"attempts,omitzero"` // failures after which it is parked; the default is [DefaultAttempts]
	// Token is of the claim under which the need came up. If that is a mission's, the need joins it.
	Token string `json:"token,omitzero"`
}

var postNeed = declare(operation[PostNeedRequest, Need]{
	name: "need.post", summary: "Say what is missing, for anyone to claim.", access: WriteAccess,
	plan: func(w writing, req PostNeedRequest) error {
		posted, err := req.event(&w.View)
		if err != nil {
			return err
		}
		if earlier, ok := mission.PostedBefore(&w.View, posted); ok {
			w.Repeat(state.Seq(earlier))
			return nil
		}
		return w.Emit(posted)
	},
	reply: func(v *rules.View, _ PostNeedRequest, events []rules.Event) (Need, error) {
		e, _ := last[work.NeedPosted](events)
		n, err := work.GetNeed(v, state.MakeID('n', e.Seq))
		view := needView(v, n)
		view.SameAs = work.FinishedLike(v, n)
		return view, err
	},
})

// PostNeed posts a need.
func (l *Ledger) PostNeed(ctx context.Context, req PostNeedRequest) (Need, error) {
	return postNeed.call(ctx, l, req)
}

func (req PostNeedRequest) event(v *rules.View) (work.NeedPosted, error) {
	parent := cleanID(req.Parent)
	if parent != "" && parent[0] != 'n' {
		a, err := findArtifact(v, parent)
		if err != nil {
			return work.NeedPosted{}, err
		}
		parent = a.ID
	}
	return req.joinMission(v, work.NeedPosted{
		Kind: strings.TrimSpace(req.Kind), Subject: strings.TrimSpace(req.Subject),
		Urgency: cmp.Or(req.Urgency, DefaultUrgency), Attempts: cmp.Or(req.Attempts, DefaultAttempts),
		Parent: parent, After: cleanIDs(req.After),
	})
}

// joinMission puts a need into a mission, if the token is of one of its claims.
func (req PostNeedRequest) joinMission(v *rules.View, posted work.NeedPosted) (work.NeedPosted, error) {
	if req.Token == "" {
		return posted, nil
	}
	k, err := work.ByToken(v, hashToken(req.Token))
	if m, in := mission.Missions.Get(v.State, state.ID(k.Mission)); in {
		posted.Mission, posted.Under = m.ID, &work.Proof{Claim: k.ID, TokenHash: hashToken(req.Token)}
		posted.Attempts, posted.Parent = min(cmp.Or(req.Attempts, m.Attempts), m.Attempts), cmp.Or(posted.Parent, k.Need)
	}
	return posted, err
}

var reopenNeed = declare(operation[idRequest, Need]{
	name: "need.reopen", summary: "Give a parked need a new allowance of attempts.", access: WriteAccess,
	plan:  func(w writing, ref idRequest) error { return w.Emit(work.NeedReopened{Need: cleanID(ref.ID)}) },
	reply: func(v *rules.View, ref idRequest, _ []rules.Event) (Need, error) { return needByID(v, ref.ID) },
})

// ReopenNeed gives a parked need a new allowance of attempts.
func (l *Ledger) ReopenNeed(ctx context.Context, id string) (Need, error) {
	return reopenNeed.call(ctx, l, idRequest{id})
}
