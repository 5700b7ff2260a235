package ledger

import (
	"cmp"
	"context"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
)

// AddRequest records finished work for which there is no need yet.
type AddRequest struct {
	Subject string            `json:"subject"`       // what the files are for
	Kind    string            `json:"kind,omitzero"` // the default is "work"
	Files   []File            `json:"files"`
	Parents []string          `json:"parents,omitempty"`
	Type    string            `json:"type,omitzero"`
	Attrs   map[string]string `json:"attrs,omitempty"`
}

func (req AddRequest) files() []File { return req.Files }

var add = declare(operation[AddRequest, Submission]{
	name: "add", summary: "Post a need, claim it and submit files for it, in one step.", access: WriteAccess,
	precheck: func(v *rules.View, req AddRequest) error {
		_, err := artifactIDs(v, req.Parents)
		return err
	},
	plan: func(w writing, req AddRequest) error {
		posted, err := PostNeedRequest{Kind: cmp.Or(req.Kind, "work"), Subject: req.Subject}.event(&w.View)
		if err != nil {
			return err
		}
		need, token, err := postAndClaim(w, posted)
		if err != nil {
			return err
		}
		return planSubmit(w, SubmitRequest{Need: need, Token: token, Files: req.Files, Parents: req.Parents, Type: req.Type, Attrs: req.Attrs})
	},
	reply: func(v *rules.View, _ AddRequest, events []rules.Event) (Submission, error) {
		return submissionView(v, events)
	},
})

// Add posts a need, claims it and submits files for it, all in one change.
func (l *Ledger) Add(ctx context.Context, req AddRequest) (Submission, error) {
	return add.call(ctx, l, req)
}

// postAndClaim begins work that the same change finishes.
func postAndClaim(w writing, posted work.NeedPosted) (need, token string, err error) {
	need, token = w.NextID('n'), randomToken()
	if err := w.Emit(posted); err != nil {
		return "", "", err
	}
	return need, token, w.Emit(work.ClaimGranted{Need: need, TokenHash: hashToken(token), Expires: w.Now.Add(DefaultLease)})
}
