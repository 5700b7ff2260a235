package steps

import (
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/engine/views/paths"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
)

// StepRequest asks for a step by the id of its list.
type StepRequest struct {
	ID string `json:"id"`
	// Brief leaves out the outputs, the inputs that have no path, and all of an input but its id, path, digest and Made.
	Brief bool `json:"brief,omitzero"`
}

// A Step is one run of a command.
type Step struct {
	ID      string    `json:"id"`
	Need    string    `json:"need"`
	Mission string    `json:"mission,omitzero"` // of its need
	Claim   string    `json:"claim"`
	Actor   string    `json:"actor"`
	Time    time.Time `json:"time"`
	Status  string    `json:"status"`  // of its outputs
	Command string    `json:"command"` // the artifact that describes it
	// Changed names some inputs that changed while it ran.
	Changed []string          `json:"changed,omitempty"`
	Attrs   map[string]string `json:"attrs,omitempty"` // of its outputs
	Inputs  []File            `json:"inputs"`
	Outputs []File            `json:"outputs,omitempty"`
}

// A File is an input or an output of a step.
type File struct {
	ID         string          `json:"id"`
	Path       string          `json:"path,omitzero"` // at which it was read or written
	Digest     artifact.Digest `json:"digest"`
	Made       bool            `json:"made,omitzero"` // some step has written that path
	Name       string          `json:"name,omitzero"`
	Executable bool            `json:"executable,omitzero"`
	Step       string          `json:"step,omitzero"` // that wrote this version
}

var GetStep = op.Def[StepRequest, Step]{
	Name: "steps.get", Summary: "Show a step, with its inputs and outputs.", Access: op.ReadAccess,
	Read: func(r op.Reading, req StepRequest) (Step, error) { return stepView(r.View, req) },
}

func stepView(v *rules.View, req StepRequest) (Step, error) {
	list, _ := work.GetList(v, records.CleanID(req.ID))
	if list.Command == "" {
		return Step{}, rules.NotFound("step", req.ID)
	}
	command, err := work.GetArtifact(v, list.Command)
	step := Step{
		ID: list.ID, Need: command.Need, Claim: list.Claim, Actor: command.Actor, Time: command.Time.Std(), Command: command.ID,
		Changed: list.Changed, Inputs: inputsOf(v, list.ID, req.Brief),
	}
	n, _ := work.GetNeed(v, command.Need)
	step.Mission = n.Mission
	for id := range work.Linked(v, list.ID, work.Derives) {
		a, _ := work.GetArtifact(v, id)
		if step.Status == "" {
			step.Status, step.Attrs = a.Status, a.Attrs
		}
		if req.Brief {
			break
		}
		step.Outputs = append(step.Outputs, File{ID: id, Path: a.Path, Digest: a.Digest, Made: true, Name: a.Name, Executable: a.Executable, Step: list.ID})
	}
	return step, err
}

func inputsOf(v *rules.View, list string, brief bool) []File {
	read, madeIn, placed := paths.ReadBy(v, list), map[string]bool{}, map[string]bool{}
	files := make([]File, len(read))
	for i, input := range read {
		files[i] = File{ID: input.ID, Path: input.Path, Digest: input.Digest}
		folder := paths.FolderOf(input.Path)
		if _, known := madeIn[folder]; !known {
			madeIn[folder] = paths.AnyMadeIn(v, folder)
		}
		if madeIn[folder] {
			head, _ := paths.HeadOf(v, input.Path)
			files[i].Made = head.Made
		}
		if !brief {
			a, _ := work.GetArtifact(v, input.ID)
			version, _ := paths.VersionOf(v, a)
			files[i].Name, files[i].Executable, files[i].Step, placed[a.ID] = a.Name, a.Executable, version.Step, true
		}
	}
	if brief {
		return files
	}
	for _, id := range work.ListedIn(v, list) {
		if !placed[id] {
			a, _ := work.GetArtifact(v, id)
			files = append(files, File{ID: id, Digest: a.Digest, Name: a.Name})
		}
	}
	return files
}

// TaggedRequest asks for one user's earlier runs of a step.
type TaggedRequest struct {
	Tag    string `json:"tag"`
	Limit  int    `json:"limit,omitzero"`
	Cursor string `json:"cursor,omitzero"` // the Next of the page before
}

var ListTagged = op.Def[TaggedRequest, op.List[string]]{
	Name: "steps.tagged", Summary: "List the steps that were begun with a tag, newest first.", Access: op.ReadAccess,
	Read: func(r op.Reading, req TaggedRequest) (op.List[string], error) {
		return op.Page(r.Window, paths.Tagged(r.View, req.Tag, r.Window.After), op.NewestFirst, op.Itself)
	},
}
