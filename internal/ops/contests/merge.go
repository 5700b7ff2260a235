package contests

import (
	"cmp"
	"context"
	"fmt"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/work"
)

// MergeRequest makes one result of two. Without With or Answer, the two must be JSON objects.
type MergeRequest struct {
	A      string   `json:"a"`
	B      string   `json:"b"`
	Base   string   `json:"base,omitzero"` // what to compare them with; the default is their common ancestor
	With   *op.File `json:"with,omitzero"` // the merged bytes, if you made them yourself
	Reason string   `json:"reason,omitzero"`

	Answer  string `json:"answer,omitzero"` // needs Source and Vintage
	Source  string `json:"source,omitzero"`
	Vintage string `json:"vintage,omitzero"`
}

func (req MergeRequest) submission() results.SubmitRequest {
	s := results.SubmitRequest{Parents: []string{req.A, req.B}, Answer: req.Answer, Source: req.Source, Vintage: req.Vintage}
	if req.With != nil {
		s.Files = []op.File{*req.With}
	}
	return s
}

func (req MergeRequest) Uploads() []op.File { return req.submission().Uploads() }

var Merge = op.Def[MergeRequest, records.Artifact]{
	Name: "merge", Summary: "Make one result of two, with both as parents. JSON objects merge by key.", Access: op.WriteAccess,
	Prepare: func(ctx context.Context, l *op.Handle, req *MergeRequest) error {
		if len(req.Uploads()) > 0 {
			return nil
		}
		return mergeByKey(ctx, l, req)
	},
	Precheck: func(v *rules.View, req MergeRequest) error {
		_, _, err := mergeSides(v, req.A, req.B)
		return err
	},
	Plan:  planMerge,
	Reply: replyWithRemarked[MergeRequest],
}

func mergeSides(v *rules.View, refA, refB string) (a, b work.Artifact, err error) {
	if a, err = records.FindArtifact(v, refA); err == nil {
		b, err = records.FindArtifact(v, refB)
	}
	if err == nil && a.ID == b.ID {
		err = rules.Invalid("%s cannot be merged with itself", a.ID)
	}
	return a, b, cmp.Or(err, contest.CheckReusable(a, contest.Merge), contest.CheckReusable(b, contest.Merge))
}

func planMerge(w op.Writing, req MergeRequest) error {
	a, b, err := mergeSides(&w.View, req.A, req.B)
	if err != nil {
		return err
	}
	merged := contest.ArtifactMerged{Of: []string{a.ID, b.ID}, Reason: req.Reason}
	if req.Base != "" {
		base, err := records.FindArtifact(&w.View, req.Base)
		if err != nil {
			return err
		}
		merged.Base = base.ID
	}
	submit := req.submission()
	submit.Private = (a.Private || b.Private) && req.With != nil
	if submit.Parents = merged.Of; a.Type == b.Type {
		submit.Type = a.Type
	}
	if n, _ := work.GetNeed(&w.View, a.Need); contest.Rivals(a, b) && n.Mission != "" {
		return rules.Refuse("gated", "%s belongs to the mission %s, and a merge cannot pass its gate; submit the merged result under record claim %[1]s --contest, and then resolve", n.ID, n.Mission)
	}
	if contest.Rivals(a, b) {
		submit.Need, submit.Token = a.Need, op.RandomToken()
		err = w.Emit(work.ClaimGranted{Need: a.Need, TokenHash: op.HashToken(submit.Token), Expires: w.Now.Add(op.DefaultLease), Contest: true})
	} else {
		submit.Need, submit.Token, err = reshapingNeed(w, contest.Merge, fmt.Sprintf("%s with %s", labelOf(a), labelOf(b)))
	}
	if err != nil {
		return err
	}
	merged.Artifact = w.NextID('a')
	if err := results.PlanSubmit(w, submit); err != nil {
		return err
	}
	return w.Emit(merged)
}
