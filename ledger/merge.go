package ledger

import (
	"cmp"
	"context"
	"fmt"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/work"
)

// MergeRequest makes one result of two. Without With or Answer, the two must be JSON objects.
type MergeRequest struct {
	A      string `json:"a"`
	B      string `json:"b"`
	Base   string `json:"base,omitzero"` // what to compare them with; the default is their common ancestor
	With   *File  `json:"with,omitzero"` // the merged bytes, if you made them yourself
	Reason string `json:"reason,omitzero"`

	Answer  string `json:"answer,omitzero"` // needs Source and Vintage
	Source  string `json:"source,omitzero"`
	Vintage string `json:"vintage,omitzero"`
}

func (req MergeRequest) submission() SubmitRequest {
	s := SubmitRequest{Parents: []string{req.A, req.B}, Answer: req.Answer, Source: req.Source, Vintage: req.Vintage}
	if req.With != nil {
		s.Files = []File{*req.With}
	}
	return s
}

func (req MergeRequest) files() []File { return req.submission().files() }

var mergeArtifacts = declare(operation[MergeRequest, Artifact]{
	name: "merge", summary: "Make one result of two, with both as parents. JSON objects merge by key.", access: WriteAccess,
	prepare: func(ctx context.Context, l *Ledger, req *MergeRequest) error {
		if len(req.files()) > 0 {
			return nil
		}
		return l.mergeByKey(ctx, req)
	},
	precheck: func(v *rules.View, req MergeRequest) error {
		_, _, err := mergeSides(v, req.A, req.B)
		return err
	},
	plan:  planMerge,
	reply: replyWithRemarked[MergeRequest],
})

// Merge makes a result with both artifacts as parents. If they are rival results of a contested
// need, it takes their place there; otherwise it answers a new need. Where both changed a key, the
// error's code is "merge-conflict" and nothing is written.
func (l *Ledger) Merge(ctx context.Context, req MergeRequest) (Artifact, error) {
	return mergeArtifacts.call(ctx, l, req)
}

func mergeSides(v *rules.View, refA, refB string) (a, b work.Artifact, err error) {
	if a, err = findArtifact(v, refA); err == nil {
		b, err = findArtifact(v, refB)
	}
	if err == nil && a.ID == b.ID {
		err = rules.Invalid("%s cannot be merged with itself", a.ID)
	}
	return a, b, cmp.Or(err, contest.CheckReusable(a, contest.Merge), contest.CheckReusable(b, contest.Merge))
}

func planMerge(w writing, req MergeRequest) error {
	a, b, err := mergeSides(&w.View, req.A, req.B)
	if err != nil {
		return err
	}
	merged := contest.ArtifactMerged{Of: []string{a.ID, b.ID}, Reason: req.Reason}
	if req.Base != "" {
		base, err := findArtifact(&w.View, req.Base)
		if err != nil {
			return err
		}
		merged.Base = base.ID
	}
	submit := req.submission()
	if submit.Parents = merged.Of; a.Type == b.Type {
		submit.Type = a.Type
	}
	if n, _ := work.GetNeed(&w.View, a.Need); contest.Rivals(a, b) && n.Mission != "" {
		return rules.Refuse("gated", "%s belongs to the mission %s, and a merge cannot pass its gate; submit the merged result under record claim %[1]s --contest, and then resolve", n.ID, n.Mission)
	}
	if contest.Rivals(a, b) {
		submit.Need, submit.Token = a.Need, randomToken()
		err = w.Emit(work.ClaimGranted{Need: a.Need, TokenHash: hashToken(submit.Token), Expires: w.Now.Add(DefaultLease), Contest: true})
	} else {
		submit.Need, submit.Token, err = reshapingNeed(w, contest.Merge, fmt.Sprintf("%s with %s", labelOf(a), labelOf(b)))
	}
	if err != nil {
		return err
	}
	merged.Artifact = w.NextID('a')
	if err := planSubmit(w, submit); err != nil {
		return err
	}
	return w.Emit(merged)
}
