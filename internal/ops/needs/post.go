// Package needs has the operations that post and list needs.
package needs

import (
	"cmp"
	"strings"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/mission"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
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

var PostNeed = op.Def[PostNeedRequest, records.Need]{
	Name: "need.post", Summary: "Say what is missing, for anyone to claim.", Access: op.WriteAccess,
	Plan: func(w op.Writing, req PostNeedRequest) error {
		posted, err := req.Event(&w.View)
		if err != nil {
			return err
		}
		if earlier, ok := mission.PostedBefore(&w.View, posted); ok {
			w.Repeat(state.Seq(earlier))
			return nil
		}
		return w.Emit(posted)
	},
	Reply: func(v *rules.View, _ PostNeedRequest, events []rules.Event) (records.Need, error) {
		e, _ := op.Last[work.NeedPosted](events)
		n, err := work.GetNeed(v, state.MakeID('n', e.Seq))
		view := records.NeedView(v, n)
		view.SameAs = work.FinishedLike(v, n)
		return view, err
	},
}

func (req PostNeedRequest) Event(v *rules.View) (work.NeedPosted, error) {
	parent := records.CleanID(req.Parent)
	if parent != "" && parent[0] != 'n' {
		a, err := records.FindArtifact(v, parent)
		if err != nil {
			return work.NeedPosted{}, err
		}
		parent = a.ID
	}
	return req.joinMission(v, work.NeedPosted{
		Kind: strings.TrimSpace(req.Kind), Subject: strings.TrimSpace(req.Subject),
		Urgency: cmp.Or(req.Urgency, op.DefaultUrgency), Attempts: cmp.Or(req.Attempts, op.DefaultAttempts),
		Parent: parent, After: records.CleanIDs(req.After),
	})
}

// joinMission puts a need into a mission, if the token is of one of its claims.
func (req PostNeedRequest) joinMission(v *rules.View, posted work.NeedPosted) (work.NeedPosted, error) {
	if req.Token == "" {
		return posted, nil
	}
	k, err := work.ByToken(v, op.HashToken(req.Token))
	if m, in := mission.Missions.Get(v.State, state.ID(k.Mission)); in {
		posted.Mission, posted.Under = m.ID, &work.Proof{Claim: k.ID, TokenHash: op.HashToken(req.Token)}
		posted.Attempts, posted.Parent = min(cmp.Or(req.Attempts, m.Attempts), m.Attempts), cmp.Or(posted.Parent, k.Need)
	}
	return posted, err
}

var ReopenNeed = op.Def[op.ID, records.Need]{
	Name: "need.reopen", Summary: "Give a parked need a new allowance of attempts.", Access: op.WriteAccess,
	Plan: func(w op.Writing, ref op.ID) error { return w.Emit(work.NeedReopened{Need: records.CleanID(ref.ID)}) },
	Reply: func(v *rules.View, ref op.ID, _ []rules.Event) (records.Need, error) {
		return records.NeedByID(v, ref.ID)
	},
}
