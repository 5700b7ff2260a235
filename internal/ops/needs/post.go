// Package needs has the operations that post and list needs.
package needs

import (
	"cmp"
	"slices"
	"strings"
	"time"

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

	// Unique asks for the unfinished need of this kind and subject, if there is one, in place of a new one.
	Unique bool `json:"unique,omitzero"`
	// Its inputs are Inputs, which are recorded already, and then Files, which are recorded with it.
	Inputs []string  `json:"inputs,omitempty"`
	Files  []op.File `json:"files,omitempty"`
	// Private has a server keep the bytes of Files to this voice and admins.
	Private bool `json:"private,omitzero"`
	// At or In delays it. In counts by the ledger's clock.
	At      time.Time        `json:"at,omitzero"`
	In      time.Duration    `json:"in,omitzero"`
	Backoff *records.Backoff `json:"backoff,omitzero"` // the default is from 2 seconds to a minute
}

// Uploads returns the files to stage.
func (req PostNeedRequest) Uploads() []op.File { return req.Files }

// MakePrivate sets Private.
func (req *PostNeedRequest) MakePrivate() { req.Private = true }

var PostNeed = op.Def[PostNeedRequest, records.Need]{
	Name: "need.post", Summary: "Say what is missing, for anyone to claim.", Access: op.WriteAccess, ForWorkers: true,
	Precheck: func(v *rules.View, req PostNeedRequest) error {
		_, err := req.Event(v)
		return err
	},
	Plan: func(w op.Writing, req PostNeedRequest) error {
		posted, err := req.Event(&w.View)
		if err != nil {
			return err
		}
		if earlier, ok := mission.PostedBefore(&w.View, posted); ok && !w.Hides(earlier) {
			w.Repeat(state.Seq(earlier))
			return nil
		}
		if _, there := req.existing(&w.View); there {
			return nil
		}
		if posted.Payload, err = emitPayload(w, posted, req.Files, req.Private); err != nil {
			return err
		}
		return w.Emit(posted)
	},
	Reply: func(v *rules.View, req PostNeedRequest, events []rules.Event) (records.Need, error) {
		if len(events) == 0 {
			n, _ := req.existing(v)
			view := records.NeedView(v, n)
			view.Existing = true
			return view, nil
		}
		e, _ := op.Last[work.NeedPosted](events)
		n, err := work.GetNeed(v, state.MakeID('n', e.Seq))
		view := records.NeedView(v, n)
		view.SameAs = records.IDInSight(v, work.FinishedLike(v, n))
		return view, err
	},
}

func (req PostNeedRequest) existing(v *rules.View) (work.Need, bool) {
	if !req.Unique {
		return work.Need{}, false
	}
	return work.UnfinishedLike(v, req.Kind, req.Subject)
}

func (req PostNeedRequest) schedule(now rules.Time) (s work.Schedule, err error) {
	switch {
	case req.In < 0:
		return s, rules.Invalid("a delay must be above zero, not %s", req.In)
	case req.In > 0 && !req.At.IsZero():
		return s, rules.Invalid("give the time at which a need starts, or its delay, and not both")
	case req.In > 0:
		s.Start = now.Add(req.In)
	case rules.At(req.At) > now:
		s.Start = rules.At(req.At)
	}
	if b := req.Backoff; b != nil {
		s.Backoff = &work.Backoff{First: b.First.Milliseconds(), Longest: cmp.Or(b.Longest, b.First).Milliseconds()}
	}
	return s, nil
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
	if parent != "" && v.Hides(parent) {
		return work.NeedPosted{}, rules.NotFound("need or artifact", parent)
	}
	after := records.CleanIDs(req.After)
	if at := slices.IndexFunc(after, v.Hides); at >= 0 {
		return work.NeedPosted{}, rules.NotFound("need", after[at])
	}
	if err := records.CheckOriginals(v, req.Files); err != nil {
		return work.NeedPosted{}, err
	}
	inputs, err := records.ArtifactIDs(v, req.Inputs)
	if err == nil {
		err = checkNotErased(v, inputs)
	}
	if err != nil {
		return work.NeedPosted{}, err
	}
	schedule, err := req.schedule(v.Now)
	if err != nil {
		return work.NeedPosted{}, err
	}
	return req.joinMission(v, work.NeedPosted{
		Payload: inputs, Schedule: schedule,
		Kind: strings.TrimSpace(req.Kind), Subject: strings.TrimSpace(req.Subject),
		Urgency: cmp.Or(req.Urgency, op.DefaultUrgency), Attempts: cmp.Or(req.Attempts, op.DefaultAttempts),
		Parent: parent, After: after,
	})
}

// joinMission puts a need into a mission, if the token is of one of its claims.
func (req PostNeedRequest) joinMission(v *rules.View, posted work.NeedPosted) (work.NeedPosted, error) {
	if req.Token == "" {
		return posted, nil
	}
	k, err := records.ClaimByToken(v, req.Token)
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
