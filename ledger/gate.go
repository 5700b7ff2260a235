package ledger

import (
	"context"
	"slices"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/gate"
	"github.com/record/record/internal/rules/mission"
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
	Review
}

func gatedResultView(v *rules.View, first string) GatedResult {
	a, _ := work.GetArtifact(v, first)
	n, _ := work.GetNeed(v, a.Need)
	k, _ := work.GetClaim(v, a.Claim)
	view := GatedResult{
		ID: a.ID, Status: a.Status, Need: n.ID, Kind: n.Kind, Subject: n.Subject, Claim: k.ID, Actor: a.Actor,
		Answer: a.Answer, Reason: k.Reason, Review: reviewView(v, a),
	}
	for _, file := range work.Files(v, first) {
		view.Files = append(view.Files, file.ID)
	}
	return view
}

// ListPendingRequest chooses among a mission's pending results.
type ListPendingRequest struct {
	Mission string `json:"mission"` // its id or name
	// Due leaves out results that only await actors' votes, and those whose need is on hold.
	Due   bool `json:"due,omitzero"`
	Limit int  `json:"limit,omitzero"` // zero means all
}

var listPending = declare(operation[ListPendingRequest, List[GatedResult]]{
	name: "gate.pending", summary: "List a mission's results that await its gate.", access: ReadAccess,
	read: func(r reading, req ListPendingRequest) (List[GatedResult], error) {
		if err := checkLimit(req.Limit); err != nil {
			return List[GatedResult]{}, err
		}
		m, err := findMission(r.View, req.Mission)
		if err != nil {
			return List[GatedResult]{}, err
		}
		return collect(func(yield func(string) bool) {
			for id := range mission.Awaiting(r.View, m.ID) {
				if (!req.Due || isDue(r.View, m, id)) && !yield(id) {
					return
				}
			}
		}, req.Limit, func(id string) GatedResult { return gatedResultView(r.View, id) }), nil
	},
})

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

// ListPending lists a mission's results that await its gate, in the order of their needs.
func (l *Ledger) ListPending(ctx context.Context, req ListPendingRequest) (List[GatedResult], error) {
	return listPending.call(ctx, l, req)
}

// A CommandVerdict is a verdict and the command that gave it, as in [Verifier].
type CommandVerdict struct {
	Verdict
	Command artifact.Digest `json:"command"`
}

// JudgeResultRequest brings a pending result before its gate. The ledger gives the built-ins' verdicts.
type JudgeResultRequest struct {
	Result   string           `json:"result"`
	Verdicts []CommandVerdict `json:"verdicts,omitempty"` // only from the mission's starter
}

var judgeResult = declare(operation[JudgeResultRequest, GatedResult]{
	name: "gate.judge", summary: "Bring a pending result before its mission's gate.", access: WriteAccess,
	plan: func(w writing, req JudgeResultRequest) error {
		a, err := findArtifact(&w.View, req.Result)
		if err != nil {
			return err
		}
		judged := mission.Judged{Result: a.First()}
		for _, v := range req.Verdicts {
			judged.Verdicts = append(judged.Verdicts, mission.CommandVerdict{Verdict: gate.Verdict(v.Verdict), Command: v.Command})
		}
		if _, judged.Status, err = judged.Outcome(&w.View, w.Actor); err != nil {
			return err
		}
		return w.Emit(judged)
	},
	reply: func(v *rules.View, _ JudgeResultRequest, events []rules.Event) (GatedResult, error) {
		_, judged := last[mission.Judged](events)
		return gatedResultView(v, judged.Result), nil
	},
})

// JudgeResult records verdicts on a pending result, which is accepted or rejected as soon as they
// settle it. A rejection is no error.
func (l *Ledger) JudgeResult(ctx context.Context, req JudgeResultRequest) (GatedResult, error) {
	return judgeResult.call(ctx, l, req)
}
