package releases

import (
	"cmp"
	"slices"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/needs"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/publish"
	"github.com/record/record/internal/rules/work"
)

// IsSource is true of a file that is on record only because a command read it, or a need was posted with it.
func IsSource(v *rules.View, a work.Artifact) bool {
	given := func(a work.Artifact) bool {
		return (a.Type == steps.SourceType || a.Type == needs.InputType) && !isOutput(v, a)
	}
	return given(a) && given(firstRecord(v, a))
}

func isOutput(v *rules.View, a work.Artifact) bool {
	list, _ := work.GetList(v, a.Inputs)
	return list.Command != ""
}

// firstRecord goes back over the versions that recorded a file again with the same bytes, as after a chmod.
func firstRecord(v *rules.View, a work.Artifact) work.Artifact {
	for _, id := range a.Parents {
		parent, _ := work.GetArtifact(v, id)
		if a.Path != "" && parent.Path == a.Path && parent.Digest == a.Digest && !isOutput(v, a) {
			return firstRecord(v, parent)
		}
	}
	return a
}

// sources returns the ancestors that running the lineage's steps would not bring back, and notes those that
// cannot be released.
func (p *planning) sources(l publish.Lineage, chosen []candidate) (sources []candidate, err error) {
	passOver := map[string]bool{}
	for _, c := range chosen {
		passOver[c.ID] = true
	}
	for _, id := range l.Lists {
		list, _ := work.GetList(p.View, id)
		passOver[list.Command] = true
	}
	for _, a := range l.Artifacts {
		if passOver[a.ID] || isOutput(p.View, firstRecord(p.View, a)) || isFolder(a) {
			continue
		}
		why := p.whyUnfit(a)
		if a.Pulled() {
			why = pulledWork
		}
		if why != "" {
			p.Lacks = append(p.Lacks, Omission{a.ID, a.Path, why})
		} else {
			sources = append(sources, candidate{Artifact: a, source: true, marks: publish.Marks(p.View, a)})
		}
	}
	return p.enforce(sources, &p.Lacks)
}

// withSources adds one copy of each source that is not there yet. It is executable if any of its records is.
func withSources(chosen, sources []candidate) []candidate {
	type file struct {
		name   string
		digest artifact.Digest
	}
	fileOf := func(c candidate) file { return file{cmp.Or(c.Path, c.Name, c.ID), c.Digest} }
	at := map[file]int{}
	for i, c := range chosen {
		at[fileOf(c)] = i
	}
	for _, c := range slices.Backward(sources) {
		if i, there := at[fileOf(c)]; there {
			chosen[i].Executable = chosen[i].Executable || c.Executable
		} else {
			at[fileOf(c)], chosen = len(chosen), append(chosen, c)
		}
	}
	return chosen
}
