// Package missions has the operations that start a mission, judge its results and report on it.
package missions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/gate"
	"github.com/record/record/internal/rules/mission"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// A Verifier is a built-in, or has a name and either an actor or a command.
type Verifier struct {
	Builtin string `json:"builtin,omitzero"` // output, evidence or cost
	Name    string `json:"name,omitzero"`
	Actor   string `json:"actor,omitzero"` // votes by confirming or disputing
	// Command identifies a check that the mission's starter runs, and reports with [Ledger.JudgeResult].
	// It is a digest of the command line, so that no reader of the ledger can be led to run it.
	Command artifact.Digest `json:"command,omitzero"`
	Program artifact.Digest `json:"program,omitzero"` // of the file that the command runs, if it names one
	Pins    artifact.Digest `json:"pins,omitzero"`    // of the other files that it rests on
}

// Verifiers is a mission's list of verifiers. Nil stands for the three built-ins, and an empty
// list is refused.
type Verifiers []Verifier

// UnmarshalJSON reads null as an empty list, so that only leaving the list out gives the defaults.
func (v *Verifiers) UnmarshalJSON(data []byte) error {
	var list []Verifier
	err := json.Unmarshal(data, &list, json.RejectUnknownMembers(true))
	*v = append(Verifiers{}, list...)
	return err
}

// A MissionNeed is one of the needs that a mission starts with.
type MissionNeed struct {
	Kind     string   `json:"kind"`
	Subject  string   `json:"subject"`
	Urgency  int      `json:"urgency,omitzero"`
	Attempts int      `json:"attempts,omitzero"` // the default is the mission's
	Name     string   `json:"name,omitzero"`     // what later needs call it in After
	After    []string `json:"after,omitempty"`
}

// StartMissionRequest describes a mission.
type StartMissionRequest struct {
	Name      string        `json:"name"` // unique in the ledger
	Budget    Budget        `json:"budget"`
	Deadline  time.Duration `json:"deadline"` // from now
	Verifiers Verifiers     `json:"verifiers,omitzero"`
	Quorum    int           `json:"quorum,omitzero"`   // of the verifiers that are not built in; the default is all
	Attempts  int           `json:"attempts,omitzero"` // rejections and failures after which a need is parked
	Needs     []MissionNeed `json:"needs"`
	// Resume asks for the mission of that name if there is one. It must have been started from the
	// same request, and keeps its first deadline.
	Resume bool `json:"resume,omitzero"`
}

var StartMission = op.Def[StartMissionRequest, Mission]{
	Name: "mission.start", Summary: "Post a set of needs under a verifier gate, a budget and a deadline.", Access: op.WriteAccess,
	Plan: func(w op.Writing, req StartMissionRequest) error {
		if m, ok := mission.Named(&w.View, strings.TrimSpace(req.Name)); ok && req.Resume {
			if err := req.checkSame(&w.View, m); err != nil {
				return err
			}
			w.Repeat(state.Seq(m.ID) + uint64(m.Needs))
			return nil
		}
		started, needs, err := req.events(state.Seq(w.NextID('m')), w.Now)
		if err != nil {
			return err
		}
		return emitWithNeeds(w, started, needs)
	},
	Reply: func(v *rules.View, req StartMissionRequest, _ []rules.Event) (Mission, error) {
		return MissionByRef(v, req.Name)
	},
}

// events returns the change that starts the mission at a place in the chain and a time.
func (req StartMissionRequest) events(seq uint64, now rules.Time) (started mission.Started, needs []work.NeedPosted, err error) {
	started = mission.Started{
		Name: strings.TrimSpace(req.Name), Budget: mission.Budget{Unit: strings.TrimSpace(req.Budget.Unit)}, Deadline: now.Add(req.Deadline),
		Attempts: cmp.Or(req.Attempts, op.DefaultAttempts), Needs: len(req.Needs),
	}
	if started.Budget.Ceiling, err = req.Budget.Ceiling.Parse("ceiling"); err != nil {
		return started, nil, err
	}
	if started.Budget.Reserve, err = req.Budget.Reserve.Parse("reserve"); err != nil {
		return started, nil, err
	}
	if req.Verifiers == nil {
		started.Verifiers = gate.Defaults()
	}
	for _, v := range req.Verifiers {
		started.Verifiers = append(started.Verifiers, gate.Verifier(v))
	}
	started.Quorum = cmp.Or(req.Quorum, started.Voters())

	needs, err = postings(req.Needs, state.MakeID('m', seq), started.Attempts, seq, func(string) bool { return false })
	return started, needs, err
}

// postings returns the needs that follow a mission's event at a seq. A need waits for those above it by
// their names, and for any other by its id, if exists allows that.
func postings(listed []MissionNeed, mission string, attempts int, seq uint64, exists func(id string) bool) (needs []work.NeedPosted, err error) {
	ids := map[string]string{}
	for i, n := range listed {
		posted := work.NeedPosted{
			Kind: strings.TrimSpace(n.Kind), Subject: strings.TrimSpace(n.Subject), Mission: mission,
			Urgency: cmp.Or(n.Urgency, op.DefaultUrgency), Attempts: cmp.Or(n.Attempts, attempts),
		}
		for _, name := range records.CleanIDs(n.After) {
			if ids[name] == "" && !exists(name) {
				return nil, rules.Invalid("need %d waits for %.80q, but no need above it has that name", i+1, name)
			}
			posted.After = append(posted.After, cmp.Or(ids[name], name))
		}
		if name := records.CleanID(n.Name); ids[name] != "" {
			return nil, rules.Invalid("need %d has the name %.80q, and so does one above it", i+1, n.Name)
		} else if name != "" {
			ids[name] = state.MakeID('n', seq+uint64(i)+1)
		}
		needs = append(needs, posted)
	}
	return needs, nil
}

func emitWithNeeds(w op.Writing, first rules.Body, needs []work.NeedPosted) error {
	if err := w.Emit(first); err != nil {
		return err
	}
	for i, n := range needs {
		if err := w.Emit(n); err != nil {
			return fmt.Errorf("need %d: %w", i+1, err)
		}
	}
	return nil
}

// sameVerifier does not hold files against a verifier that pinned none, as none of format 1 did.
func sameVerifier(now, recorded gate.Verifier) bool {
	if recorded.Pins == (artifact.Digest{}) {
		now.Pins = recorded.Pins
	}
	return now == recorded
}

func (req StartMissionRequest) checkSame(v *rules.View, m mission.Mission) error {
	started, needs, err := req.events(state.Seq(m.ID), m.Time)
	if err != nil {
		return err
	}
	sameNeeds := len(needs) == m.Needs && started.Attempts == m.Attempts
	for i := 0; sameNeeds && i < len(needs); i++ {
		n, _ := work.GetNeed(v, state.MakeID('n', state.Seq(m.ID)+uint64(i)+1))
		sameNeeds = n.Kind == needs[i].Kind && n.Subject == needs[i].Subject && n.Urgency == needs[i].Urgency &&
			n.Attempts == needs[i].Attempts && slices.Equal(n.After, needs[i].After)
	}
	var differs string
	switch {
	case started.Quorum != m.Quorum || !slices.EqualFunc(started.Verifiers, m.Verifiers, sameVerifier):
		differs = "other verifiers, or a verifier's program has changed, or a file that it pins has"
	case started.Budget != m.AsStarted().Budget:
		differs = "another budget"
	case started.Deadline != m.AsStarted().Deadline:
		differs = "another deadline"
	case !sameNeeds:
		differs = "other needs"
	default:
		return nil
	}
	return rules.Refuse("mission-changed", "%q was started as %s with %s; undo the change, or give this mission another name. For more needs, budget or time: record mission amend %[2]s", m.Name, m.ID, differs)
}
