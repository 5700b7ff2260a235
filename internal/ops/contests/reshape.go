// Package contests has the operations that judge, hold, settle and reshape results.
package contests

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/needs"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/work"
)

// ForkRequest opens competing lines of work from an artifact.
type ForkRequest struct {
	Artifact string   `json:"artifact"`
	Subjects []string `json:"subjects"`         // one for each line of work
	Kind     string   `json:"kind,omitzero"`    // the default is that of the artifact's need
	Urgency  int      `json:"urgency,omitzero"` // likewise
	// Token is of the claim under which the fork is made. If that is a mission's, the needs join it.
	Token string `json:"token,omitzero"`
}

var Fork = op.Def[ForkRequest, []records.Need]{
	Name: "fork", Summary: "Open competing lines of work from an artifact, as one need for each subject.", Access: op.WriteAccess,
	Plan: func(w op.Writing, req ForkRequest) error {
		a, err := records.FindArtifact(&w.View, req.Artifact)
		if err != nil {
			return err
		}
		from, _ := work.GetNeed(&w.View, a.Need)
		forked := contest.ArtifactForked{Artifact: a.ID}
		for _, subject := range req.Subjects {
			line := needs.PostNeedRequest{Kind: cmp.Or(req.Kind, from.Kind), Subject: subject, Urgency: cmp.Or(req.Urgency, from.Urgency), Parent: a.ID, Token: req.Token}
			posted, err := line.Event(&w.View)
			if err != nil {
				return err
			}
			forked.Needs = append(forked.Needs, w.NextID('n'))
			if err := w.Emit(posted); err != nil {
				return err
			}
		}
		return w.Emit(forked)
	},
	Reply: func(v *rules.View, _ ForkRequest, events []rules.Event) (needs []records.Need, err error) {
		_, forked := op.Last[contest.ArtifactForked](events)
		for _, id := range forked.Needs {
			n, err := records.NeedByID(v, id)
			if err != nil {
				return nil, err
			}
			needs = append(needs, n)
		}
		return needs, nil
	},
}

// PruneRequest marks a dead branch.
type PruneRequest struct {
	Artifact string `json:"artifact"`
	Reason   string `json:"reason"`
}

var Prune = op.Def[PruneRequest, records.Artifact]{
	Name: "prune", Summary: "Mark an artifact, and all that grows from it alone, as a dead branch.", Access: op.WriteAccess,
	Plan: func(w op.Writing, req PruneRequest) error {
		a, err := records.FindArtifact(&w.View, req.Artifact)
		if err != nil {
			return err
		}
		return w.Emit(contest.ArtifactPruned{Artifact: a.ID, Reason: req.Reason})
	},
	Reply: replyWithRemarked[PruneRequest],
}

// replyWithRemarked answers with the artifact that a change's last event is about.
func replyWithRemarked[Request any](v *rules.View, req Request, events []rules.Event) (records.Artifact, error) {
	r, err := replyWithRemark(v, req, events)
	if err != nil {
		return records.Artifact{}, err
	}
	a, err := work.GetArtifact(v, r.Artifact)
	view := records.ArtifactView(v, a)
	if r.Word == contest.Merge {
		view.Differs = records.HowItDiffers(v, a)
	}
	return view, err
}

// GraftRequest records an artifact's bytes under another parent.
type GraftRequest struct {
	Artifact string `json:"artifact"`
	Onto     string `json:"onto"`
	Reason   string `json:"reason"`
}

var Graft = op.Def[GraftRequest, records.Artifact]{
	Name: "graft", Summary: "Record an artifact's bytes under another parent, linked to the original.", Access: op.WriteAccess,
	Plan: func(w op.Writing, req GraftRequest) error {
		if rules.Blank(req.Onto) {
			return rules.Invalid("name the parent to graft onto")
		}
		original, err := records.FindArtifact(&w.View, req.Artifact)
		if err != nil {
			return err
		}
		onto, err := records.FindArtifact(&w.View, req.Onto)
		if err != nil {
			return err
		}
		need, token, err := reshapingNeed(w, contest.Graft, fmt.Sprintf("%s onto %s", labelOf(original), labelOf(onto)))
		if err != nil {
			return err
		}
		k, _ := work.ByToken(&w.View, op.HashToken(token))
		grafted := contest.ArtifactGrafted{Artifact: w.NextID('a'), Original: original.ID, Onto: onto.ID, Reason: req.Reason}
		if err := w.Emit(work.ArtifactSubmitted{
			Record: artifact.Record{
				Need: need, Claim: k.ID, TokenHash: k.TokenHash, Content: original.Content, Name: original.Name, Type: original.Type, Parents: []string{onto.ID},
			},
			Status: work.Accepted, Private: original.Private, Statement: original.Statement, Placement: work.Placement{Unstored: original.Unstored || custody.Dropped(&w.View, original.Digest)},
		}); err != nil {
			return err
		}
		return w.Emit(grafted)
	},
	Reply: replyWithRemarked[GraftRequest],
}

// reshapingNeed posts and claims the need that a graft or a merge answers.
func reshapingNeed(w op.Writing, kind, subject string) (need, token string, err error) {
	posted, err := needs.PostNeedRequest{Kind: kind, Subject: subject}.Event(&w.View)
	if err != nil {
		return "", "", err
	}
	return results.PostAndClaim(w, posted)
}

func labelOf(a work.Artifact) string {
	return strings.TrimSpace(fmt.Sprintf("%s %.200s", a.ID, a.Name))
}
