package ledger

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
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

var forkArtifact = declare(operation[ForkRequest, []Need]{
	name: "fork", summary: "Open competing lines of work from an artifact, as one need for each subject.", access: WriteAccess,
	plan: func(w writing, req ForkRequest) error {
		a, err := findArtifact(&w.View, req.Artifact)
		if err != nil {
			return err
		}
		from, _ := work.GetNeed(&w.View, a.Need)
		forked := contest.ArtifactForked{Artifact: a.ID}
		for _, subject := range req.Subjects {
			line := PostNeedRequest{Kind: cmp.Or(req.Kind, from.Kind), Subject: subject, Urgency: cmp.Or(req.Urgency, from.Urgency), Parent: a.ID, Token: req.Token}
			posted, err := line.event(&w.View)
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
	reply: func(v *rules.View, _ ForkRequest, events []rules.Event) (needs []Need, err error) {
		_, forked := last[contest.ArtifactForked](events)
		for _, id := range forked.Needs {
			n, err := needByID(v, id)
			if err != nil {
				return nil, err
			}
			needs = append(needs, n)
		}
		return needs, nil
	},
})

// Fork posts a need for each subject. Their results are built on the artifact by default.
func (l *Ledger) Fork(ctx context.Context, req ForkRequest) ([]Need, error) {
	return forkArtifact.call(ctx, l, req)
}

// PruneRequest marks a dead branch.
type PruneRequest struct {
	Artifact string `json:"artifact"`
	Reason   string `json:"reason"`
}

var pruneArtifact = declare(operation[PruneRequest, Artifact]{
	name: "prune", summary: "Mark an artifact, and all that grows from it alone, as a dead branch.", access: WriteAccess,
	plan: func(w writing, req PruneRequest) error {
		a, err := findArtifact(&w.View, req.Artifact)
		if err != nil {
			return err
		}
		return w.Emit(contest.ArtifactPruned{Artifact: a.ID, Reason: req.Reason})
	},
	reply: replyWithRemarked[PruneRequest],
})

// Prune marks an artifact as a dead branch, along with every artifact whose parents are all pruned.
func (l *Ledger) Prune(ctx context.Context, req PruneRequest) (Artifact, error) {
	return pruneArtifact.call(ctx, l, req)
}

// replyWithRemarked answers with the artifact that a change's last event is about.
func replyWithRemarked[Request any](v *rules.View, req Request, events []rules.Event) (Artifact, error) {
	r, err := replyWithRemark(v, req, events)
	if err != nil {
		return Artifact{}, err
	}
	a, err := work.GetArtifact(v, r.Artifact)
	return artifactView(v, a), err
}

// GraftRequest records an artifact's bytes under another parent.
type GraftRequest struct {
	Artifact string `json:"artifact"`
	Onto     string `json:"onto"`
	Reason   string `json:"reason"`
}

var graftArtifact = declare(operation[GraftRequest, Artifact]{
	name: "graft", summary: "Record an artifact's bytes under another parent, linked to the original.", access: WriteAccess,
	plan: func(w writing, req GraftRequest) error {
		if rules.Blank(req.Onto) {
			return rules.Invalid("name the parent to graft onto")
		}
		original, err := findArtifact(&w.View, req.Artifact)
		if err != nil {
			return err
		}
		onto, err := findArtifact(&w.View, req.Onto)
		if err != nil {
			return err
		}
		need, token, err := reshapingNeed(w, contest.Graft, fmt.Sprintf("%s onto %s", labelOf(original), labelOf(onto)))
		if err != nil {
			return err
		}
		k, _ := work.ByToken(&w.View, hashToken(token))
		grafted := contest.ArtifactGrafted{Artifact: w.NextID('a'), Original: original.ID, Onto: onto.ID, Reason: req.Reason}
		if err := w.Emit(work.ArtifactSubmitted{
			Record: artifact.Record{
				Need: need, Claim: k.ID, TokenHash: k.TokenHash, Content: original.Content, Name: original.Name, Type: original.Type, Parents: []string{onto.ID},
			},
			Status: work.Accepted, Statement: original.Statement,
		}); err != nil {
			return err
		}
		return w.Emit(grafted)
	},
	reply: replyWithRemarked[GraftRequest],
})

// Graft records an accepted artifact's bytes again, under a new need and with one other parent.
func (l *Ledger) Graft(ctx context.Context, req GraftRequest) (Artifact, error) {
	return graftArtifact.call(ctx, l, req)
}

// reshapingNeed posts and claims the need that a graft or a merge answers.
func reshapingNeed(w writing, kind, subject string) (need, token string, err error) {
	posted, err := PostNeedRequest{Kind: kind, Subject: subject}.event(&w.View)
	if err != nil {
		return "", "", err
	}
	return postAndClaim(w, posted)
}

func labelOf(a work.Artifact) string {
	return strings.TrimSpace(fmt.Sprintf("%s %.200s", a.ID, a.Name))
}
