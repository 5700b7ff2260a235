package datasets

import (
	"iter"
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/foreign"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// Candidates yields the versions that a step can have read, the likeliest first: those that were
// finished by then; those of jobs that were writing by then; for a step that reads as it goes, those
// that came while it ran; what is only declared; and the source.
func (r Run) Candidates(v *rules.View, step Step, read Use) iter.Seq[Version] {
	d := Of(v, read.Dataset)
	start := newestFirst(read.Time)
	if own, rewrites := step.Wrote(read.Dataset); rewrites && own.Time == read.Time {
		start += r.rank() // runs that rewrite it at one instant take turns
	}
	return func(yield func(Version) bool) {
		offer := func(version Version) bool {
			return version.Need == r.Need && version.Start == step.Start || yield(version)
		}
		var early, sources []Version
		for _, version := range versions.From(v.State, state.Key(d), start) {
			switch {
			case version.Time == "":
				sources = append(sources, version)
			case version.Early:
				early = append(early, version)
			case !offer(version):
				return
			}
		}
		for _, version := range slices.Concat(early, d.between(v, read.Time, step.Until), d.declared(v, read.Time), sources) {
			if !offer(version) {
				return
			}
		}
	}
}

// between lists the versions after one time and up to another, oldest first.
func (d Dataset) between(v *rules.View, after, until string) (found []Version) {
	if until == "" {
		return nil
	}
	for _, version := range versions.From(v.State, state.Key(d), newestFirst(until)) {
		if version.Time <= after {
			break
		}
		found = append(found, version)
	}
	slices.Reverse(found)
	return found
}

// declared lists the declarations: first those with inputs, and of those the nearest before a time.
// A declaration says how things are, so one that came later still counts.
func (d Dataset) declared(v *rules.View, time string) []Version {
	all := slices.Collect(declarations.Under(v.State, state.Key(d)))
	later := 0
	for later < len(all) && all[later].Time > time {
		later++
	}
	slices.Reverse(all[:later])
	var linked, bare []Version
	for _, version := range slices.Concat(all[later:], all[:later]) {
		if version.Linked {
			linked = append(linked, version)
		} else {
			bare = append(bare, version)
		}
	}
	return append(linked, bare...)
}

// Continued returns the version that a write builds on without saying so. When one statement creates a
// table and fills it, Spark reports two runs that both write it, and only the inner one has inputs.
func (r Run) Continued(v *rules.View, step Step, write Use) (Version, bool) {
	if step.Phase != foreign.Complete || step.Start == step.End && len(step.Reads) > 0 {
		return Version{}, false
	}
	for _, inner := range versions.From(v.State, state.Key(Of(v, write.Dataset)), newestFirst(write.Time)) {
		if inner.Need == r.Need || inner.Early {
			continue
		}
		sibling := r.Parent != "" && inner.Parent == r.Parent && len(step.Reads) == 0 && inner.Linked && inner.Start >= step.Start
		return inner, inner.Parent == r.ID && (inner.Time >= step.Start || step.Start == step.End) || sibling
	}
	return Version{}, false
}

// Affected lists the needs of the runs whose inputs may be others if the dataset gains or loses a
// version at a time: those that read it before the next version, and the writer of that one.
func (d Dataset) Affected(v *rules.View, time string) (needs []string) {
	from := ""
	for _, earlier := range versions.From(v.State, state.Key(d), newestFirst(time).Past()) {
		if !earlier.Early {
			if earlier.Time != "" {
				from = time
			}
			break
		}
	}
	// Without an earlier version, even readers from before this time have had to make do.
	until := Forever
	for _, m := range timeline.From(v.State, state.Key(d), state.Key(from)) {
		if m.Time > until {
			break
		}
		if m.Write && m.Time > time {
			until = m.Time
		}
		if m.Need != "" {
			needs = append(needs, m.Need)
		}
	}
	return needs
}

// Users lists the needs of all the runs that read or wrote the dataset.
func (d Dataset) Users(v *rules.View) (needs []string) {
	for m := range timeline.Under(v.State, state.Key(d)) {
		if m.Need != "" {
			needs = append(needs, m.Need)
		}
	}
	return needs
}

// Used reports whether the dataset is more than a name.
func (d Dataset) Used(v *rules.View) bool {
	for range timeline.Under(v.State, state.Key(d)) {
		return true
	}
	return len(d.declared(v, "")) > 0
}

// History yields the artifacts of the dataset's versions, newest first by the times of their runs.
// What is only declared comes after what was written, and the source comes last.
func (d Dataset) History(v *rules.View) iter.Seq[string] {
	return func(yield func(string) bool) {
		seen := map[string]bool{}
		offer := func(version Version) bool {
			id, recorded := version.ID(v)
			if !recorded || seen[id] || version.Time == "" && !builtOn(v, id) {
				return true
			}
			seen[id] = true
			return yield(id)
		}
		var sources []Version
		for version := range versions.Under(v.State, state.Key(d)) {
			if version.Time == "" {
				sources = append(sources, version)
			} else if !version.Early && !offer(version) {
				return
			}
		}
		for _, version := range append(d.declared(v, Forever), sources...) {
			if !offer(version) {
				return
			}
		}
	}
}

func builtOn(v *rules.View, id string) bool {
	for _, relation := range []work.Relation{work.Derives, work.Exposes} {
		for range work.Linked(v, id, relation) {
			return true
		}
	}
	return false
}
