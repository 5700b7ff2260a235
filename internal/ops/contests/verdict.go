package contests

import (
	"slices"
	"strings"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
)

// RemarkRequest confirms, disputes or vetoes an artifact.
type RemarkRequest struct {
	Artifact string `json:"artifact"`
	Source   string `json:"source"`          // what you checked it against
	Reason   string `json:"reason,omitzero"` // a veto needs one
}

func declareVerdict(name, summary string, event func(contest.Verdict) rules.Body) *op.Def[RemarkRequest, records.Remark] {
	return &op.Def[RemarkRequest, records.Remark]{
		Name: name, Summary: summary, Access: op.WriteAccess,
		Plan: func(w op.Writing, req RemarkRequest) error {
			a, err := records.FindArtifact(&w.View, req.Artifact)
			if err != nil {
				return err
			}
			return w.Emit(event(contest.Verdict{Artifact: a.ID, Source: strings.TrimSpace(req.Source), Reason: req.Reason}))
		},
		Reply: replyWithRemark[RemarkRequest],
	}
}

var (
	Confirm = declareVerdict("confirm", "Agree with another actor's result, from your own source.",
		func(v contest.Verdict) rules.Body { return contest.ArtifactConfirmed{Verdict: v} })
	Dispute = declareVerdict("dispute", "Disagree with another actor's result, from your own source.",
		func(v contest.Verdict) rules.Body { return contest.ArtifactDisputed{Verdict: v} })
	Veto = declareVerdict("veto", "Veto an artifact with a reason and a source, and taint all that is derived from it.",
		func(v contest.Verdict) rules.Body { return contest.ArtifactVetoed{Verdict: v} })
)

// UnvetoRequest takes the actor's own veto back.
type UnvetoRequest struct {
	Artifact string `json:"artifact"`
	Reason   string `json:"reason,omitzero"`
}

var Unveto = op.Def[UnvetoRequest, records.Remark]{
	Name: "unveto", Summary: "Lift your own veto on an artifact.", Access: op.WriteAccess,
	Plan: func(w op.Writing, req UnvetoRequest) error {
		a, err := records.FindArtifact(&w.View, req.Artifact)
		if err != nil {
			return err
		}
		vetoes := slices.DeleteFunc(contest.Objections(&w.View, a), func(r contest.Remark) bool { return r.Word != contest.Veto })
		if len(vetoes) == 0 {
			return rules.Refuse("not-vetoed", "no veto stands against %s itself; see: record show %[1]s", a.ID)
		}
		own := slices.DeleteFunc(slices.Clone(vetoes), func(r contest.Remark) bool { return !w.SameVoice(r.Author, w.Author) })
		if len(own) == 0 {
			own = vetoes[:1] // for the rule to say whose it is
		}
		for _, r := range own {
			if err := w.Emit(contest.VetoLifted{Veto: r.ID, Reason: req.Reason}); err != nil {
				return err
			}
		}
		return nil
	},
	Reply: func(v *rules.View, _ UnvetoRequest, events []rules.Event) (records.Remark, error) {
		_, lifted := op.Last[contest.VetoLifted](events)
		return records.RemarkByID(v, lifted.Veto)
	},
}

// ResolveRequest picks the result that stands for a need.
type ResolveRequest struct {
	Need   string `json:"need"`
	Pick   string `json:"pick"`
	Reason string `json:"reason"`
}

var Resolve = op.Def[ResolveRequest, records.Need]{
	Name: "resolve", Summary: "Settle a contested, vetoed or disputed need by picking a result that is not your own. A party gives up only its own results.", Access: op.WriteAccess,
	Plan: func(w op.Writing, req ResolveRequest) error {
		if rules.Blank(req.Pick) {
			return rules.Invalid("a resolution must pick a result; for the choices: record page %s", records.CleanID(req.Need))
		}
		pick, err := records.FindArtifact(&w.View, req.Pick)
		if err != nil {
			return err
		}
		return w.Emit(contest.NeedResolved{Need: records.CleanID(req.Need), Pick: pick.ID, Reason: req.Reason})
	},
	Reply: func(v *rules.View, req ResolveRequest, _ []rules.Event) (records.Need, error) {
		return records.NeedByID(v, req.Need)
	},
}
