package steps

import (
	"cmp"
	"math"
	"path"
	"slices"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/engine/views/paths"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// SourcesRequest records the inputs of a command that no artifact stands for yet.
type SourcesRequest struct {
	Files   []op.File         `json:"files"`
	Digests []artifact.Digest `json:"digests"`          // what each file held when it was looked at
	Private bool              `json:"private,omitzero"` // a server keeps the files' bytes to this voice and admins
}

// Uploads implements the carrying of files.
func (req SourcesRequest) Uploads() []op.File { return req.Files }

// MakePrivate sets Private.
func (req *SourcesRequest) MakePrivate() { req.Private = true }

var RecordSources = op.Def[SourcesRequest, []string]{
	Name: "run.sources", Summary: "Record a command's new inputs, and give an artifact for each.", Access: op.WriteAccess,
	Plan: planSources,
	Reply: func(v *rules.View, req SourcesRequest, events []rules.Event) ([]string, error) {
		last := uint64(math.MaxUint64)
		if len(events) > 0 {
			last = events[len(events)-1].Seq // so that a retry gets the same answer
		}
		return req.recorded(v, last), nil
	},
}

// recorded finds each file's newest record up to a seq. Another process may have made it since the bytes were sent.
func (req SourcesRequest) recorded(v *rules.View, through uint64) []string {
	ids, known := make([]string, len(req.Files)), twinsOf(v)
	for i, f := range req.Files {
		if f.At == "" {
			ids[i] = known(req.Digests[i]).byName[f.Name].id
			continue
		}
		for version := range paths.WithBytes(v, f.At, req.Digests[i]) {
			if version.Executable == f.Executable && state.Seq(version.ID) <= through {
				ids[i] = version.ID
				break
			}
		}
	}
	return ids
}

// A sourceGroup is the files that are recorded under one need: those of a folder, with the private ones apart.
type sourceGroup struct {
	folder  string
	private bool
}

// planSources records the files under one need for each group.
func planSources(w op.Writing, req SourcesRequest) error {
	if len(req.Digests) != len(req.Files) {
		return rules.Invalid("there must be a digest for each file")
	}
	staged, members := w.Staged, map[sourceGroup][]int{}
	var groups []sourceGroup
	for i, id := range req.recorded(&w.View, math.MaxUint64) {
		if name := req.Files[i].Name; staged[i].Content().Digest != req.Digests[i] {
			return rules.Invalid("the bytes sent for %.200q do not have its digest; if it is being written, run again once it is complete", name)
		} else if id == "" {
			group := sourceGroup{path.Dir(name), req.Private || records.OwnPrivate(w, staged[i].Content()) != ""}
			if members[group] == nil {
				groups = append(groups, group)
			}
			members[group] = append(members[group], i)
		}
	}
	slices.SortStableFunc(groups, func(x, y sourceGroup) int { return cmp.Compare(x.folder, y.folder) })
	for _, group := range groups {
		source := results.SubmitRequest{Type: SourceType, Private: group.private}
		w.Staged = nil
		for _, i := range members[group] {
			source.Files, w.Staged = append(source.Files, req.Files[i]), append(w.Staged, staged[i])
		}
		posted := work.NeedPosted{Kind: SourceType, Subject: "source files in " + group.folder + "/", Urgency: op.DefaultUrgency, Attempts: 1}
		if len(source.Files) == 1 {
			posted.Subject = "source file " + source.Files[0].Name
		}
		var err error
		if source.Need, source.Token, err = results.PostAndClaim(w, posted); err != nil {
			return err
		}
		if err := results.PlanSubmit(w, source); err != nil {
			return err
		}
	}
	return nil
}
