// Package paths keeps the versions of each path, and what each step read.
package paths

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/pulled"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// A Version is one record of a path.
type Version struct {
	ID         string          `json:"id"`
	Digest     artifact.Digest `json:"digest"`
	Executable bool            `json:"executable,omitzero"`
	Unstored   bool            `json:"unstored,omitzero"`
	Step       string          `json:"step,omitzero"`    // the list of the step that wrote these bytes here
	EditOf     string          `json:"edit_of,omitzero"` // the step whose output was edited into these bytes
	Posted     string          `json:"posted,omitzero"`  // its need, if someone posted that
	Derived    bool            `json:"derived,omitzero"` // it has a step or a parent, and so is no source
	Refused    bool            `json:"refused,omitzero"` // it came too late, or for a need that was held or stopped
	Twin       string          `json:"twin,omitzero"`    // of pulled work: the ledger's own version with these bytes, which goes before it
}

// A Head sums up the versions of a path.
type Head struct {
	Path string `json:"path"`
	// Newest is the version that was last recorded, or read by a step. It passes over refused work, and over work
	// under a posted need, which replaces only that need's.
	Newest   Version `json:"newest"`
	Versions int     `json:"versions"`
	Made     bool    `json:"made,omitzero"`    // some version has a step
	Several  bool    `json:"several,omitzero"` // several posted needs have a version, and none replaces the others
}

// An Input is a file that a step read.
type Input struct {
	ID     string          `json:"id"`
	Path   string          `json:"path,omitzero"`
	Digest artifact.Digest `json:"digest"`
}

var (
	heads   = state.NewList[Head]("path")
	made    = state.NewList[bool]("path-made")
	madeIn  = state.NewTable[bool]("path-made-in")  // by folder, which spares a folder of sources its lookups
	history = state.NewList[string]("path-history") // path, newest first
	byBytes = state.NewList[Version]("path-bytes")  // path and digest, newest first
	inputs  = state.NewTable[[]Input]("step-inputs")
	tagged  = state.NewList[string]("step-tag") // newest first
)

// Apply notes an artifact that has a path, or a list of inputs.
func Apply(s *state.State, e *rules.Event) {
	switch b := e.Content.(type) {
	case work.ArtifactSubmitted:
		if b.Inputs != "" {
			noteUse(&rules.View{State: s}, b, e.Seq)
		}
		if b.Path != "" {
			noteVersion(&rules.View{State: s}, b, e.Seq)
		}
	case pulled.Fetched:
		noteFetched(&rules.View{State: s}, b.Artifact)
	case work.InputsListed:
		noteInputs(&rules.View{State: s}, b, e.Seq)
	}
}

func noteVersion(v *rules.View, b work.ArtifactSubmitted, seq uint64) {
	version := Version{
		ID: state.MakeID('a', seq), Digest: b.Digest, Executable: b.Executable, Unstored: b.Unstored, Derived: b.Inputs != "" || len(b.Parents) > 0,
		Refused: b.Status == work.LeaseLost || b.Status == work.Held || b.Status == work.Stopped,
	}
	if n, _ := work.Needs.Get(v.State, state.ID(b.Need)); !n.Implicit {
		version.Posted = n.ID
	}
	if list, _ := work.GetList(v, b.Inputs); list.Command != "" {
		version.Step = list.ID
	} else if earlier, ok := replacedBy(v, b); ok && earlier.Digest == b.Digest {
		// An output that is recorded again as it is stays the output of its step.
		version.Step, version.EditOf = earlier.Step, earlier.EditOf
	} else if ok {
		version.EditOf = cmp.Or(earlier.Step, earlier.EditOf)
	}
	if b.Pulled() {
		version.Twin = twinOf(v, b, version.Derived)
	}
	head, _ := HeadOf(v, b.Path)
	next := head.with(b.Path, version)
	switch {
	case !b.Pulled() || head.Newest.ID == "" || head.Newest.Refused:
	case b.Predates(asNewAs(v, head)):
		next.Newest = head.Newest // an old version that is pulled late replaces nothing
	case next.Newest.ID == version.ID && version.Twin != "":
		next.Newest = renew(v, b.Path, version, version.ID)
	}
	heads.Put(v.State, state.Key(b.Path), next)
	history.Put(v.State, state.Long(b.Path)+state.Num(^seq), version.ID)
	byBytes.Put(v.State, bytesKey(b.Path, b.Digest)+state.Num(^seq), version)
	if version.Step != "" && !head.Made {
		made.Put(v.State, state.Key(b.Path), true)
		madeIn.Put(v.State, state.Text(FolderOf(b.Path)), true)
	}
}

func noteFetched(v *rules.View, id string) {
	a, _ := work.GetArtifact(v, id)
	version, ok := VersionOf(v, a)
	if !ok {
		return
	}
	version.Unstored = false
	byBytes.Put(v.State, bytesKey(a.Path, a.Digest)+state.Num(^state.Seq(id)), version)
	if head, _ := HeadOf(v, a.Path); head.Newest.ID == id {
		head.Newest = version
		heads.Put(v.State, state.Key(a.Path), head)
	}
}

// replacedBy returns the parent of an artifact that is a version of the same path.
func replacedBy(v *rules.View, b work.ArtifactSubmitted) (Version, bool) {
	for _, id := range slices.Backward(b.Parents) {
		if a, _ := work.GetArtifact(v, id); a.Path == b.Path {
			return VersionOf(v, a)
		}
	}
	return Version{}, false
}

// VersionOf returns an artifact as a version, if it has a path.
func VersionOf(v *rules.View, a work.Artifact) (Version, bool) {
	return byBytes.Get(v.State, bytesKey(a.Path, a.Digest)+state.Num(^state.Seq(a.ID)))
}

func (h Head) with(path string, version Version) Head {
	old := h.Newest
	h.Path, h.Versions, h.Made = path, h.Versions+1, h.Made || version.Step != ""
	switch {
	case old.ID == "" || old.Refused:
		h.Newest = version
	case version.Refused:
	case version.Posted == "":
		h.Newest, h.Several = version, false
	case old.Posted != "":
		h.Newest, h.Several = version, h.Several || old.Posted != version.Posted
	}
	return h
}

func noteInputs(v *rules.View, b work.InputsListed, seq uint64) {
	read := make([]Input, 0, len(b.Inputs)+len(b.Places))
	for _, id := range b.Inputs {
		if a, _ := work.GetArtifact(v, id); a.Path != "" {
			read = append(read, Input{id, a.Path, a.Digest})
		}
	}
	for _, place := range b.Places {
		a, _ := work.GetArtifact(v, place.Artifact)
		read = append(read, Input{a.ID, place.Path, a.Digest})
	}
	inputs.Put(v.State, state.ID(state.MakeID('i', seq)), read)
	if command, _ := work.GetArtifact(v, b.Command); command.Attrs[TagAttr] != "" {
		tagged.Put(v.State, state.Long(command.Attrs[TagAttr])+state.Num(^seq), state.MakeID('i', seq))
	}
}

// TagAttr is the attribute of a command artifact that is the same for one user's runs of one step.
const TagAttr = "tag"

// Tagged yields the steps whose commands have a tag, newest first, from the key of an inverted seq on.
func Tagged(v *rules.View, tag string, start state.Key) iter.Seq[string] {
	return tagged.Rows(v.State, state.Long(tag), start)
}

func bytesKey(path string, d artifact.Digest) state.Key { return state.Long(path + string(d[:])) }

// FolderOf returns the folder that holds a path, with its slash, or "" at the top.
func FolderOf(path string) string {
	return path[:strings.LastIndexByte(strings.TrimSuffix(path, "/"), '/')+1]
}

// HeadOf returns what is known of a path.
func HeadOf(v *rules.View, path string) (Head, bool) { return heads.Get(v.State, state.Key(path)) }

// AnyMadeIn reports whether a step has written a file directly in a folder, as FolderOf spells it.
func AnyMadeIn(v *rules.View, folder string) bool {
	some, _ := madeIn.Get(v.State, state.Text(folder))
	return some
}

// Under yields in order the paths that start with a prefix, from the first after a path on.
func Under(v *rules.View, prefix, after string, onlyMade bool) iter.Seq[Head] {
	var start state.Key
	if rest, ok := strings.CutPrefix(after, prefix); ok && after != "" {
		start = state.Text(rest)
	}
	return func(yield func(Head) bool) {
		if !onlyMade {
			for _, head := range heads.From(v.State, state.Key(prefix), start) {
				if !yield(head) {
					return
				}
			}
			return
		}
		for rest := range made.From(v.State, state.Key(prefix), start) {
			if head, _ := HeadOf(v, prefix+string(rest)); !yield(head) {
				return
			}
		}
	}
}

// History yields the ids of a path's versions, newest first.
func History(v *rules.View, path string) iter.Seq[string] { return HistoryFrom(v, path, "") }

// HistoryFrom is History from the key of an inverted seq on.
func HistoryFrom(v *rules.View, path string, start state.Key) iter.Seq[string] {
	return history.Rows(v.State, state.Long(path), start)
}

// WithBytes yields the versions of a path that have a digest, newest first.
func WithBytes(v *rules.View, path string, d artifact.Digest) iter.Seq[Version] {
	return byBytes.Under(v.State, bytesKey(path, d))
}

// ReadBy returns the inputs of a list that were read at a path.
func ReadBy(v *rules.View, id string) []Input {
	list, ok := work.GetList(v, id)
	if !ok {
		return nil
	}
	own, _ := inputs.Get(v.State, state.ID(id))
	return append(ReadBy(v, list.Extends), own...)
}
