package ledger

import (
	"context"
	"strings"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
)

// RemarkRequest confirms, disputes or vetoes an artifact.
type RemarkRequest struct {
	Artifact string `json:"artifact"`
	Source   string `json:"source"`          // what you checked it against
	Reason   string `json:"reason,omitzero"` // a veto needs one
}

func declareVerdict(name, summary string, event func(contest.Verdict) rules.Body) *operation[RemarkRequest, Remark] {
	return declare(operation[RemarkRequest, Remark]{
		name: name, summary: summary, access: WriteAccess,
		plan: func(w writing, req RemarkRequest) error {
			a, err := findArtifact(&w.View, req.Artifact)
			if err != nil {
				return err
			}
			return w.Emit(event(contest.Verdict{Artifact: a.ID, Source: strings.TrimSpace(req.Source), Reason: req.Reason}))
		},
		reply: replyWithRemark[RemarkRequest],
	})
}

var (
	confirmArtifact = declareVerdict("confirm", "Agree with another actor's result, from your own source.",
		func(v contest.Verdict) rules.Body { return contest.ArtifactConfirmed{Verdict: v} })
	disputeArtifact = declareVerdict("dispute", "Disagree with another actor's result, from your own source.",
		func(v contest.Verdict) rules.Body { return contest.ArtifactDisputed{Verdict: v} })
	vetoArtifact = declareVerdict("veto", "Veto an artifact with a reason and a source, and taint all that is derived from it.",
		func(v contest.Verdict) rules.Body { return contest.ArtifactVetoed{Verdict: v} })
)

// Confirm agrees with another actor's result. It replaces the actor's earlier verdict on it.
func (l *Ledger) Confirm(ctx context.Context, req RemarkRequest) (Remark, error) {
	return confirmArtifact.call(ctx, l, req)
}

// Dispute disagrees with another actor's result. It replaces the actor's earlier verdict on it.
func (l *Ledger) Dispute(ctx context.Context, req RemarkRequest) (Remark, error) {
	return disputeArtifact.call(ctx, l, req)
}

// Veto vetoes an artifact, and taints all that is derived from it, now or later.
func (l *Ledger) Veto(ctx context.Context, req RemarkRequest) (Remark, error) {
	return vetoArtifact.call(ctx, l, req)
}

// UnvetoRequest takes the actor's own veto back.
type UnvetoRequest struct {
	Artifact string `json:"artifact"`
	Reason   string `json:"reason,omitzero"`
}

var unvetoArtifact = declare(operation[UnvetoRequest, Remark]{
	name: "unveto", summary: "Lift your own veto on an artifact.", access: WriteAccess,
	plan: func(w writing, req UnvetoRequest) error {
		a, err := findArtifact(&w.View, req.Artifact)
		if err != nil {
			return err
		}
		veto, ok := contest.VetoBy(&w.View, a.ID, w.Actor)
		if !ok {
			// The rule then says whose it is.
			veto, ok = contest.AnyVeto(&w.View, a.ID)
		}
		if !ok {
			return rules.Refuse("not-vetoed", "no veto stands against %s itself; see: record show %[1]s", a.ID)
		}
		return w.Emit(contest.VetoLifted{Veto: veto, Reason: req.Reason})
	},
	reply: func(v *rules.View, _ UnvetoRequest, events []rules.Event) (Remark, error) {
		_, lifted := last[contest.VetoLifted](events)
		return remarkByID(v, lifted.Veto)
	},
})

// Unveto lifts the actor's own veto on an artifact, and returns that veto.
func (l *Ledger) Unveto(ctx context.Context, req UnvetoRequest) (Remark, error) {
	return unvetoArtifact.call(ctx, l, req)
}

// ResolveRequest picks the result that stands for a need.
type ResolveRequest struct {
	Need   string `json:"need"`
	Pick   string `json:"pick"`
	Reason string `json:"reason"`
}

var resolveNeed = declare(operation[ResolveRequest, Need]{
	name: "resolve", summary: "Settle a contested, vetoed or disputed need by picking a result that is not your own.", access: WriteAccess,
	plan: func(w writing, req ResolveRequest) error {
		if rules.Blank(req.Pick) {
			return rules.Invalid("a resolution must pick a result; for the choices: record page %s", cleanID(req.Need))
		}
		pick, err := findArtifact(&w.View, req.Pick)
		if err != nil {
			return err
		}
		return w.Emit(contest.NeedResolved{Need: cleanID(req.Need), Pick: pick.ID, Reason: req.Reason})
	},
	reply: func(v *rules.View, req ResolveRequest, _ []rules.Event) (Need, error) { return needByID(v, req.Need) },
})

// Resolve leaves one result standing, and lifts the vetoes and disputes on it. The others are kept
// as superseded.
func (l *Ledger) Resolve(ctx context.Context, req ResolveRequest) (Need, error) {
	return resolveNeed.call(ctx, l, req)
}
