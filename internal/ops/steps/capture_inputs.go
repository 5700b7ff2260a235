package steps

import (
	"cmp"
	"maps"
	"math"
	"path"
	"slices"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/storage"
)

// A RunInput is a file that a command reads.
type RunInput struct {
	Name   string          `json:"name"`
	Digest artifact.Digest `json:"digest"`
}

type InputsQuery struct {
	Inputs []RunInput `json:"inputs"`
}

var FindInputs = op.Def[InputsQuery, []string]{
	Name: "run.inputs", Summary: "Find the artifact that each input of a command would be linked to.", Access: op.ReadAccess,
	Read: func(r op.Reading, query InputsQuery) ([]string, error) {
		return matchInputs(r.View, query.Inputs, math.MaxUint64), nil
	},
}

// matchInputs looks only at what was recorded before a seq, so that a retry gets the same answer.
func matchInputs(v *rules.View, inputs []RunInput, before uint64) []string {
	byDigest := map[artifact.Digest]map[likeness]string{}
	ids := make([]string, len(inputs))
	for i, input := range inputs {
		if byDigest[input.Digest] == nil {
			byDigest[input.Digest] = bestRecords(v, input.Digest, before)
		}
		for _, like := range likenesses(input.Name) {
			ids[i] = cmp.Or(ids[i], byDigest[input.Digest][like])
		}
	}
	return ids
}

// A likeness is what an input and a record have in common besides their bytes.
type likeness struct{ name, base string }

// likenesses lists the closest first. A file has only its base name when seen from another folder.
func likenesses(name string) []likeness { return []likeness{{name: name}, {base: path.Base(name)}, {}} }

// bestRecords returns, for each likeness, the newest accepted record of some bytes, or else the newest.
func bestRecords(v *rules.View, d artifact.Digest, before uint64) map[likeness]string {
	ids := slices.DeleteFunc(slices.Collect(work.WithDigest(v, d[:])), func(id string) bool { return state.Seq(id) >= before })
	slices.SortFunc(ids, func(a, b string) int { return cmp.Compare(state.Seq(a), state.Seq(b)) })
	best, accepted := map[likeness]string{}, map[likeness]bool{}
	for _, id := range ids[max(0, len(ids)-op.MaxFiles):] {
		a, _ := work.GetArtifact(v, id)
		for _, like := range likenesses(a.Name) {
			if (a.Size > 0 || like != likeness{}) && (a.Status == work.Accepted || !accepted[like]) {
				best[like], accepted[like] = id, a.Status == work.Accepted
			}
		}
	}
	return best
}

// planSources records the inputs that no artifact matches, under one need for each folder. Another
// process may have recorded some of them since their bytes were sent.
func planSources(w op.Writing, req BeginRunRequest) error {
	sent := map[artifact.Digest]storage.Staged{}
	for _, object := range w.Staged[:len(req.Files)] {
		sent[object.Content().Digest] = object
	}
	folders := map[string][]RunInput{}
	for i, id := range matchInputs(&w.View, req.Inputs, math.MaxUint64) {
		if input := req.Inputs[i]; id == "" {
			if sent[input.Digest] == nil {
				return rules.Invalid("the bytes sent for %.200q do not have its digest; if it is being written, run again once it is complete", input.Name)
			}
			folders[path.Dir(input.Name)] = append(folders[path.Dir(input.Name)], input)
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		inputs := folders[folder]
		posted := work.NeedPosted{Kind: "source", Subject: "source files in " + folder + "/", Urgency: op.DefaultUrgency, Attempts: 1}
		if len(inputs) == 1 {
			posted.Subject = "source file " + inputs[0].Name
		}
		need, token, err := results.PostAndClaim(w, posted)
		if err != nil {
			return err
		}
		source := results.SubmitRequest{Need: need, Token: token, Type: "source"}
		w.Staged = nil
		for _, input := range inputs {
			source.Files, w.Staged = append(source.Files, op.File{Name: input.Name}), append(w.Staged, sent[input.Digest])
		}
		if err := results.PlanSubmit(w, source); err != nil {
			return err
		}
	}
	return nil
}
