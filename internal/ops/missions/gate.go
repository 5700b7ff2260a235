package missions

import (
	"slices"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/gate"
	"github.com/record/record/internal/rules/mission"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// A GatedResult is the files that were submitted together for a mission's need.
type GatedResult struct {
	ID      string   `json:"id"`     // of the first file
	Status  string   `json:"status"` // pending, accepted or rejected, or what became of it later
	Need    string   `json:"need"`
	Kind    string   `json:"kind"`
	Subject string   `json:"subject"`
	Claim   string   `json:"claim"`
	Actor   string   `json:"actor"`
	Files   []string `json:"files"`
	Answer  string   `json:"answer,omitzero"`
	Reason  string   `json:"reason,omitzero"` // of a rejection
	Marks   []string `json:"marks,omitempty"` // those of any of its files
	// Uninspected marks a result from before the ledger's upgrade. Whoever judges it reads its files, and
	// says with Blank if they are all white space.
	Uninspected bool `json:"uninspected,omitzero"`
	records.Review
}

func gatedResultView(v *rules.View, first string) GatedResult {
	a, _ := work.GetArtifact(v, first)
	n, _ := work.GetNeed(v, a.Need)
	k, _ := work.GetClaim(v, a.Claim)
	view := GatedResult{
		ID: a.ID, Status: a.Status, Need: n.ID, Kind: n.Kind, Subject: n.Subject, Claim: k.ID, Actor: a.Actor,
		Answer: a.Answer, Reason: k.Reason, Review: records.ReviewView(v, a),
	}
	for _, file := range work.Files(v, first) {
		view.Files = append(view.Files, file.ID)
	}
	r, _ := mission.ReviewOf(v, a)
	view.Marks, view.Uninspected = records.MarksOn(v, view.Files...), r.Uninspected && a.Status == work.Pending
	return view
}

// ListPendingRequest chooses among a mission's pending results.
type ListPendingRequest struct {
	Mission string `json:"mission"` // its id or name
	// Due leaves out results that only await actors' votes, and those whose need is on hold.
	Due    bool   `json:"due,omitzero"`
	Limit  int    `json:"limit,omitzero"`  // zero means all
	Cursor string `json:"cursor,omitzero"` // the Next of the page before
}

var ListPending = op.Def[ListPendingRequest, op.List[GatedResult]]{
	Name: "gate.pending", Summary: "List a mission's results that await its gate.", Access: op.ReadAccess,
	Read: func(r op.Reading, req ListPendingRequest) (op.List[GatedResult], error) {
		m, err := records.FindMission(r.View, req.Mission)
		if err != nil {
			return op.List[GatedResult]{}, err
		}
		place := func(id string) state.Key {
			a, _ := work.GetArtifact(r.View, id)
			return state.ID(a.Need)
		}
		return op.Page(r.Window, func(yield func(string) bool) {
			for id := range mission.Awaiting(r.View, m.ID, r.Window.After) {
				if (!req.Due || isDue(r.View, m, id)) && !yield(id) {
					return
				}
			}
		}, place, func(id string) GatedResult { return gatedResultView(r.View, id) })
	},
}

func isDue(v *rules.View, m mission.Mission, result string) bool {
	a, _ := work.GetArtifact(v, result)
	if n, _ := work.GetNeed(v, a.Need); n.HeldAgainst(m.Actor) {
		return false
	}
	r, _ := mission.ReviewOf(v, a)
	return len(r.Ruled) > 0 || slices.ContainsFunc(m.Verifiers, func(verifier gate.Verifier) bool {
		return verifier.IsCommand() && !gate.Voted(r.Verdicts, verifier.Name)
	})
}

// A CommandVerdict is a verdict and the command that gave it, as in [Verifier].
type CommandVerdict struct {
	records.Verdict
	Command artifact.Digest `json:"command"`
	// Printed is what the command printed. It is stored as the verdict's Output, where it can be redacted.
	Printed string `json:"printed,omitzero"`
}

// JudgeResultRequest brings a pending result before its gate. The ledger gives the built-ins' verdicts.
type JudgeResultRequest struct {
	Result   string           `json:"result"`
	Verdicts []CommandVerdict `json:"verdicts,omitempty"` // only from the mission's starter
	Blank    bool             `json:"blank,omitzero"`     // see [GatedResult.Uninspected]
}

// Uploads returns what the commands printed, in the order of their verdicts.
func (req JudgeResultRequest) Uploads() (outputs []op.File) {
	for _, v := range req.Verdicts {
		if v.Printed != "" {
			outputs = append(outputs, op.File{Text: v.Printed})
		}
	}
	return outputs
}

var JudgeResult = op.Def[JudgeResultRequest, GatedResult]{
	Name: "gate.judge", Summary: "Bring a pending result before its mission's gate.", Access: op.WriteAccess,
	Plan: func(w op.Writing, req JudgeResultRequest) error {
		a, err := records.FindArtifact(&w.View, req.Result)
		if err != nil {
			return err
		}
		judged := mission.Judged{Result: a.First(), Blank: req.Blank}
		outputs := w.Staged
		for _, v := range req.Verdicts {
			if v.Output = (artifact.Content{}); v.Printed != "" {
				// Output that was redacted before is not stored again, and the verdict still counts.
				if custody.CheckKept(&w.View, outputs[0].Content().Digest) == nil {
					v.Output = outputs[0].Content()
					w.Store(outputs[0])
				}
				outputs = outputs[1:]
			}
			judged.Verdicts = append(judged.Verdicts, mission.CommandVerdict{Verdict: gate.Verdict(v.Verdict), Command: v.Command})
		}
		if _, judged.Status, err = judged.Outcome(&w.View, w.Author); err != nil {
			return err
		}
		return w.Emit(judged)
	},
	Reply: func(v *rules.View, _ JudgeResultRequest, events []rules.Event) (GatedResult, error) {
		_, judged := op.Last[mission.Judged](events)
		return gatedResultView(v, judged.Result), nil
	},
}
