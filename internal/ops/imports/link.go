package imports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/record/record/internal/engine/views/sourceids"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/foreign"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/text/date"
)

const (
	longestNote   = 64 << 10 // in characters
	linksPerEvent = 20_000
)

// find returns what a reference means to a child with some attributes. Where a tool has used an id
// several times, that is the last record from before the child, or else the first.
func (ref ImportRef) find(v *rules.View, child map[string]string) (string, bool) {
	if id, held := work.ByOrigin(v, ref.Origin); held || ref.Name == "" {
		return id, held
	}
	ids := sourceids.Artifacts(v, child[work.AttrSource], ref.Name)
	times := make([]time.Time, len(ids))
	for i, id := range ids {
		times[i], _ = date.Parse(work.ProvenanceOf(v, id).Attrs[attrTime]) // one with no time counts as the oldest
	}
	when, _ := date.Parse(child[attrTime])
	if i := LikeliestParent(times, when); i >= 0 {
		return ids[i], true
	}
	return "", false
}

// LikeliestParent picks, of the times of some records with one id, the last that is not after a child's,
// or else the first. It returns -1 if there are none.
func LikeliestParent(times []time.Time, child time.Time) int {
	best := -1
	for i, t := range times {
		if best < 0 || times[best].After(child) && t.Before(times[best]) || !t.After(child) && t.After(times[best]) {
			best = i
		}
	}
	return best
}

// findParents returns the ids of the parents that the ledger holds, and attrs with a note of the rest.
func findParents(v *rules.View, refs []ImportRef, attrs map[string]string) ([]string, map[string]string) {
	var ids, missing []string
	for _, ref := range refs {
		if id, held := ref.find(v, attrs); held {
			ids = append(ids, id)
		} else {
			missing = append(missing, cmp.Or(ref.Name, ref.Origin))
		}
	}
	if len(missing) > 0 {
		noted := map[string]string{}
		maps.Copy(noted, attrs)
		noted[work.AttrMissingParents] = fmt.Sprintf("%.*s", longestNote, strings.Join(records.Distinct(missing), work.NoteSeparator))
		attrs = noted
	}
	return records.Distinct(ids), attrs
}

// linkable reports whether a need or an artifact can gain a parent.
func linkable(v *rules.View, child, parent string) bool {
	of, from := work.ProvenanceOf(v, child), work.ProvenanceOf(v, parent)
	if !of.Imported() || !from.Imported() || of.Attrs[work.AttrSource] != from.Attrs[work.AttrSource] {
		return false
	}
	n, _ := work.Needs.Get(v.State, state.ID(child))
	a, _ := work.Artifacts.Get(v.State, state.ID(child))
	return n.Parent == "" && !slices.Contains(work.ParentsOf(v, a), parent) && !foreign.WouldLoop(v, child, []string{parent})
}

// linkLate gives a child a parent that came after it, unless that would make a cycle.
func linkLate(w op.Writing, child, parent string) error {
	if !linkable(&w.View, child, parent) {
		return nil
	}
	return w.Emit(foreign.ParentsLinked{Child: child, Add: []string{parent}})
}

// linkAwaiting links a new artifact to the children that were imported without it.
func linkAwaiting(w op.Writing, a ImportArtifact) error {
	parent, _ := work.ByOrigin(&w.View, a.Origin)
	id := a.Attrs[work.AttrSourceID]
	for _, child := range sourceids.Awaiting(&w.View, a.Attrs[work.AttrSource], id) {
		if slices.Contains(work.ProvenanceOf(&w.View, child).MissingParents(), id) {
			if err := linkLate(w, child, parent); err != nil {
				return err
			}
		}
	}
	return nil
}

// lackingLinks pairs what the ledger holds of a step with the parents that it holds too, but has not linked.
func (step ImportStep) lackingLinks(v *rules.View) (links [][2]string) {
	look := func(origin string, refs ...ImportRef) {
		child, _ := work.ByOrigin(v, origin)
		held := work.ProvenanceOf(v, child)
		missing := held.MissingParents()
		for _, ref := range refs {
			if !slices.Contains(missing, ref.Name) {
				continue
			}
			if parent, found := ref.find(v, held.Attrs); found && linkable(v, child, parent) {
				links = append(links, [2]string{child, parent})
			}
		}
	}
	if step.Need != nil {
		look(step.Need.Origin, step.Need.Parent)
	}
	if step.Attempt != nil {
		for _, a := range step.Attempt.Artifacts {
			look(a.Origin, a.Parents...)
		}
	}
	return links
}
