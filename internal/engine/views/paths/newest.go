package paths

import (
	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// mostTwinsTried bounds the search among equal bytes for a record of this ledger's own.
const mostTwinsTried = 16

// A renewal says that a version is as new as a later artifact, which was made from it or has its bytes.
type renewal struct{ Version, By string }

var renewals = state.NewTable[renewal]("path-renewed") // by path

// asNewAs returns the artifact by whose age a path's newest version is judged.
func asNewAs(v *rules.View, head Head) work.Artifact {
	id := head.Newest.ID
	if r, _ := renewals.Get(v.State, state.Long(head.Path)); r.Version == id {
		id = r.By
	}
	a, _ := work.GetArtifact(v, id)
	return a
}

// renew returns the version that is to be a path's newest because of an artifact.
func renew(v *rules.View, path string, version Version, by string) Version {
	if twin, err := work.GetArtifact(v, version.Twin); version.Twin != "" && err == nil {
		version, _ = VersionOf(v, twin)
	}
	renewals.Put(v.State, state.Long(path), renewal{version.ID, by})
	return version
}

// twinOf returns the ledger's own version that pulled work only repeats. A file that a command merely read
// does not stand for work that tells how the file was made.
func twinOf(v *rules.View, b work.ArtifactSubmitted, derived bool) string {
	tried := 0
	for other := range WithBytes(v, b.Path, b.Digest) {
		if other.Twin != "" {
			other.ID = other.Twin
		}
		a, _ := work.GetArtifact(v, other.ID)
		onlyRead := a.Type == "source" && a.Inputs == ""
		if !a.Pulled() && a.Status == work.Accepted && a.Executable == b.Executable && (!onlyRead || !derived) {
			return a.ID
		}
		if tried++; tried == mostTwinsTried {
			break
		}
	}
	return ""
}

// noteUse makes the versions that a finished step rests on the newest again. A file that was changed back
// gets no new record, so only its use shows that.
func noteUse(v *rules.View, b work.ArtifactSubmitted, seq uint64) {
	if b.Inputs == "" || b.Part > 1 || b.Status != work.Accepted {
		return
	}
	list, _ := work.GetList(v, b.Inputs)
	if n, _ := work.Needs.Get(v.State, state.ID(b.Need)); list.Command == "" || len(list.Changed) > 0 || !n.Implicit {
		return
	}
	u := use{View: v, output: b, by: state.MakeID('a', seq), began: state.Seq(list.Command)}
	steps, paths := map[string]bool{list.ID: true}, map[string]bool{}
	for todo := []string{list.ID}; len(todo) > 0; todo = todo[1:] {
		for _, input := range ReadBy(v, todo[0]) {
			if paths[input.Path] {
				continue
			}
			paths[input.Path] = true
			if maker := u.note(input); maker != "" && !steps[maker] {
				steps[maker], todo = true, append(todo, maker)
			}
		}
	}
}

type use struct {
	*rules.View
	output work.ArtifactSubmitted
	by     string // its id
	began  uint64
	read   map[string]map[string]Input // by step and path
}

// note returns the step that made an input, if the input has become the newest again.
func (u *use) note(input Input) (maker string) {
	head, known := HeadOf(u.View, input.Path)
	same := head.Newest.Digest == input.Digest
	if !known || same && !u.output.Pulled() {
		return ""
	}
	if newest := asNewAs(u.View, head); state.Seq(newest.ID) > u.began || u.output.Predates(newest) {
		return ""
	}
	if same {
		renew(u.View, input.Path, head.Newest, u.by) // so that a version from in between, pulled late, replaces nothing
		return ""
	}
	a, _ := work.GetArtifact(u.View, input.ID)
	version, ok := VersionOf(u.View, a)
	if !ok || a.Path != input.Path || version.Refused || version.Posted != "" || custody.Dropped(u.View, a.Digest) || u.rewritten(head, input.Digest) {
		return ""
	}
	head.Newest, head.Several = renew(u.View, input.Path, version, u.by), false
	heads.Put(u.State, state.Key(input.Path), head)
	return version.Step
}

// rewritten reports whether steps that worked in place made the newest version from some bytes. A rerun reads
// those bytes without the file having gone back to them.
func (u *use) rewritten(head Head, from artifact.Digest) bool {
	for version := head.Newest; version.Step != ""; {
		before, inPlace := u.inputsOf(version.Step)[head.Path]
		if !inPlace || before.Digest == from {
			return inPlace
		}
		a, _ := work.GetArtifact(u.View, before.ID)
		version, _ = VersionOf(u.View, a)
	}
	return false
}

func (u *use) inputsOf(step string) map[string]Input {
	if u.read == nil {
		u.read = map[string]map[string]Input{}
	}
	if u.read[step] == nil {
		u.read[step] = map[string]Input{}
		for _, input := range ReadBy(u.View, step) {
			u.read[step][input.Path] = input
		}
	}
	return u.read[step]
}
