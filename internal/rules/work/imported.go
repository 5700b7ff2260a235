package work

import (
	"maps"
	"slices"
	"strings"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
)

// The attributes of imported work that rules read.
const (
	AttrSource         = "source"          // the tool that it came from
	AttrSourceID       = "source_id"       // its id there
	AttrMissingParents = "missing_parents" // the ids there of the parents that were not found
	// NoteSeparator stands between the ids of AttrMissingParents.
	NoteSeparator = ", "
)

// OpenLineage is the source of the work that OpenLineage events told of.
const OpenLineage = "openlineage"

// Imported reports whether the thing is another tool's record.
func (p Provenance) Imported() bool { return p.Origin != "" && p.Attrs[AttrSource] != "" }

// Reported reports whether OpenLineage told of the thing. The bytes of such an artifact are those of an
// event, which the datasets of one run share, so equal bytes do not make two of them one result.
func (p Provenance) Reported() bool { return p.Imported() && p.Attrs[AttrSource] == OpenLineage }

// RunsElsewhere reports whether the need stands for a job of another system, which no worker here can do.
func (b NeedPosted) RunsElsewhere() bool {
	return b.Reported() && b.Mission == ""
}

// MissingParents lists the source's ids of the parents that the ledger lacks.
func (p Provenance) MissingParents() []string {
	if p.Attrs[AttrMissingParents] == "" {
		return nil
	}
	return strings.Split(p.Attrs[AttrMissingParents], NoteSeparator)
}

// admitLate adds an output to a run that is on record already, and changes neither its claim nor its need.
func (b ArtifactSubmitted) admitLate(c *rules.Context, k Claim, n Need) error {
	if !n.RunsElsewhere() || !k.Imported() || k.Status != Fulfilled || k.Contest || !b.Imported() {
		return rules.Invalid("only an imported job's fulfilled claim takes a late output, and that must be imported too")
	}
	if b.Status != Accepted || b.Mode != "" || b.Part != 0 || b.Parts != 0 || b.Answer != "" {
		return rules.Invalid("a late output must be accepted and come alone, with no answer")
	}
	if err := CheckWritable(c, n); err != nil {
		return err
	}
	return store(c, Artifact{ArtifactSubmitted: b, ID: c.NewID('a'), Author: c.Author, Time: c.Now, Prev: k.LastArtifact}, k)
}

// Relist changes the artifacts that a list holds itself. Its caller sees to cycles and marks.
func Relist(c *rules.Context, list InputList, add, drop []string) error {
	own, _ := listed.Get(c.State, state.ID(list.ID))
	drop = slices.Sorted(slices.Values(drop))
	kept := slices.DeleteFunc(slices.Clone(own), func(id string) bool {
		_, dropped := slices.BinarySearch(drop, id)
		return dropped
	})
	if len(own)-len(kept) != len(drop) {
		return rules.Invalid("%s does not list each of the inputs to drop", list.ID)
	}
	for _, id := range drop {
		Derives.links.Delete(c.State, state.ID(id)+state.ID(list.ID))
	}
	listed.Put(c.State, state.ID(list.ID), append(kept, add...))
	last := list.ID
	list.Own += len(add) - len(drop)
	for longer := true; longer; {
		list.Total += len(add) - len(drop)
		lists.Put(c.State, state.ID(list.ID), list)
		last = list.ID
		list, _ = GetList(&c.View, state.MakeID('i', state.Seq(last)+1))
		longer = list.Extends == last
	}
	if repeats(ListedIn(&c.View, last)) {
		return rules.Invalid("an input is listed twice")
	}
	return nil
}

// Adopt gives a need or an artifact parents that came later, and takes them off its note of missing
// ones. For a list it only makes the links. Its caller sees to cycles and marks.
func Adopt(c *rules.Context, child string, parents []string) error {
	if n, isNeed := Needs.Get(c.State, state.ID(child)); isNeed {
		if n.Parent != "" || len(parents) != 1 {
			return rules.Invalid("a need has one parent at most")
		}
		n.Parent, n.Attrs = parents[0], withoutNoteOf(&c.View, n.Provenance, parents)
		SaveNeed(c, n)
		link(c, n.Parent, Exposes, n.ID)
		return nil
	}
	if a, isArtifact := Artifacts.Get(c.State, state.ID(child)); isArtifact {
		a.Parents, a.Attrs = slices.Concat(a.Parents, parents), withoutNoteOf(&c.View, a.Provenance, parents)
		if repeats(ParentsOf(&c.View, a)) {
			return rules.Invalid("a parent is listed twice")
		}
		SaveArtifact(c, a)
	}
	return linkParents(c, parents, child)
}

// ProvenanceOf returns where a need or an artifact came from.
func ProvenanceOf(v *rules.View, id string) Provenance {
	if a, ok := Artifacts.Get(v.State, state.ID(id)); ok {
		return a.Provenance
	}
	n, _ := Needs.Get(v.State, state.ID(id))
	return n.Provenance
}

func withoutNoteOf(v *rules.View, child Provenance, parents []string) map[string]string {
	found := map[string]bool{}
	for _, id := range parents {
		found[ProvenanceOf(v, id).Attrs[AttrSourceID]] = true
	}
	attrs := maps.Clone(child.Attrs)
	delete(attrs, AttrMissingParents)
	if rest := slices.DeleteFunc(child.MissingParents(), func(id string) bool { return found[id] }); len(rest) > 0 {
		attrs[AttrMissingParents] = strings.Join(rest, NoteSeparator)
	}
	return attrs
}
