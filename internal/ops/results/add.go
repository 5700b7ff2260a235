package results

import (
	"cmp"
	"slices"

	"github.com/record/record/internal/ops/needs"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/mission"
	"github.com/record/record/internal/rules/work"
)

// AddRequest records finished work for which there is no need yet.
type AddRequest struct {
	Subject string            `json:"subject"`       // what the files are for
	Kind    string            `json:"kind,omitzero"` // the default is "work"
	Files   []op.File         `json:"files"`
	Parents []string          `json:"parents,omitempty"`
	Type    string            `json:"type,omitzero"`
	Attrs   map[string]string `json:"attrs,omitempty"`
}

func (req AddRequest) Uploads() []op.File { return req.Files }

var Add = op.Def[AddRequest, Submission]{
	Name: "add", Summary: "Post a need, claim it and submit files for it, in one step.", Access: op.WriteAccess,
	Precheck: func(v *rules.View, req AddRequest) error {
		_, err := records.ArtifactIDs(v, req.Parents)
		return err
	},
	Plan: func(w op.Writing, req AddRequest) error {
		// The rules let a worker record the sources of a run, and no kind that is given here makes these such.
		if err := mission.CheckNotAtWork(&w.View, w.Actor, true); err != nil {
			return err
		}
		posted, err := needs.PostNeedRequest{Kind: cmp.Or(req.Kind, "work"), Subject: req.Subject}.Event(&w.View)
		if err != nil {
			return err
		}
		need, token, err := PostAndClaim(w, posted)
		if err != nil {
			return err
		}
		return PlanSubmit(w, SubmitRequest{Need: need, Token: token, Files: withOriginals(w, req.Files), Parents: req.Parents, Type: req.Type, Attrs: req.Attrs})
	},
	Reply: func(v *rules.View, _ AddRequest, events []rules.Event) (Submission, error) {
		return submissionView(v, events)
	},
}

// SmallestCopy is the size from which files are not equal by chance.
const SmallestCopy = 1 << 10

// withOriginals gives a file that is a copy of a step's output, or of marked work, that as a parent.
func withOriginals(w op.Writing, files []op.File) []op.File {
	files = slices.Clone(files)
	for i, f := range files {
		content := w.Staged[i].Content()
		if f.At == "" || f.From != "" || content.Size < SmallestCopy {
			continue
		}
		var original string
		for id := range work.WithDigest(&w.View, content.Digest[:]) {
			a, _ := work.GetArtifact(&w.View, id)
			if a.Path == f.At {
				original = ""
				break
			}
			if marks := contest.MarksOf(&w.View, id); a.Path != "" && a.Attrs[CommandAttr] != "" || marks.Vetoed() || marks.Tainted() {
				original = id
			}
		}
		files[i].From = original
	}
	return files
}

// PostAndClaim begins work that the same change finishes.
func PostAndClaim(w op.Writing, posted work.NeedPosted) (need, token string, err error) {
	posted.Implicit = true
	need, token = w.NextID('n'), op.RandomToken()
	if err := w.Emit(posted); err != nil {
		return "", "", err
	}
	return need, token, w.Emit(work.ClaimGranted{Need: need, TokenHash: op.HashToken(token), Expires: w.Now.Add(op.DefaultLease)})
}
