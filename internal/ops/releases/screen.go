package releases

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/publish"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// Allowable lists what keeps work out of a release unless the request allows it.
func Allowable() []string { return slices.Concat(publish.AllMarks, publish.AllCaveats) }

// screen finds what stands against the chosen work, and deals with what the request does not allow.
func (p *planning) screen(chosen []candidate) (_ []candidate, err error) {
	p.req.Allow = records.CleanIDs(p.req.Allow)
	for _, mark := range p.req.Allow {
		if !slices.Contains(Allowable(), mark) {
			return nil, rules.Invalid("%.40q cannot be allowed; the marks that can are %s", mark, strings.Join(Allowable(), ", "))
		}
	}
	for i, c := range chosen {
		chosen[i].marks = publish.Marks(p.View, c.Artifact)
		for _, caveat := range []string{publish.Modified, publish.Stale} {
			if p.req.Found != nil && slices.Contains(p.req.Found.Caveats[c.ID], caveat) {
				chosen[i].marks = append(chosen[i].marks, caveat)
			}
		}
	}
	if p.req.SkipMarked {
		// What is left out anyway makes nothing else inconsistent.
		if chosen, err = p.enforce(chosen, &p.Omitted); err != nil {
			return nil, err
		}
	}
	torn := p.inconsistent(publish.LineageOf(p.View, idsOf(chosen)))
	for i, c := range chosen {
		if torn[c.ID] != "" {
			chosen[i].marks, chosen[i].torn = slices.Concat(c.marks, []string{publish.Inconsistent}), torn[c.ID]
		}
	}
	return p.enforce(chosen, &p.Omitted)
}

// inconsistent gives, for all of a lineage that rests on a source of which it has two versions, that
// source's path.
func (p *planning) inconsistent(l publish.Lineage) map[string]string {
	var sources []work.Artifact
	first, split := map[string]artifact.Digest{}, map[string]bool{}
	for _, a := range l.Artifacts {
		// Results of different posted needs are no versions of each other.
		if n, _ := work.GetNeed(p.View, a.Need); a.Path == "" || !n.Implicit || isOutput(p.View, a) {
			continue
		}
		if d, seen := first[a.Path]; !seen {
			first[a.Path] = a.Digest
		} else if d != a.Digest && !p.isEdit(a) {
			split[a.Path] = true
		}
		sources = append(sources, a)
	}
	torn := map[string]string{}
	if len(split) == 0 {
		return torn
	}
	for _, a := range sources {
		if split[a.Path] {
			torn[a.ID] = a.Path
		}
	}
	ids := slices.Clone(l.Lists)
	for _, a := range l.Artifacts {
		ids = append(ids, a.ID)
	}
	slices.SortFunc(ids, state.ByAge)
	for _, id := range ids {
		for _, parent := range work.Above(p.View, id) {
			if torn[parent] != "" {
				torn[id] = torn[parent]
			}
		}
	}
	return torn
}

// isEdit is true of a version that names an earlier version of its own path as a parent.
func (p *planning) isEdit(a work.Artifact) bool {
	return slices.ContainsFunc(a.Parents, func(id string) bool {
		parent, _ := work.GetArtifact(p.View, id)
		return parent.Path == a.Path
	})
}

var remedies = map[string]string{
	publish.Modified:     "Record the edit with record add, undo it with record restore --force",
	publish.Stale:        "Bring it up to date with record rerun",
	publish.Inconsistent: "Make it again from one version",
}

// enforce refuses work with a mark that is not allowed, or lists it as left out if the request says so.
func (p *planning) enforce(chosen []candidate, leftOut *[]Omission) (kept []candidate, err error) {
	var refused []string
	found := map[string]bool{}
	for _, c := range chosen {
		marks := slices.DeleteFunc(slices.Clone(c.marks), func(mark string) bool { return slices.Contains(p.req.Allow, mark) })
		switch words := strings.Join(marks, " and "); {
		case len(marks) == 0:
			kept = append(kept, c)
		case p.req.SkipMarked:
			*leftOut = append(*leftOut, Omission{c.ID, c.Path, words})
		default:
			if slices.Contains(marks, publish.Inconsistent) {
				words += " (the release rests on two versions of " + c.torn + ")"
			}
			refused = append(refused, label(c.Artifact)+" is "+words)
			for _, mark := range marks {
				found[mark] = true
			}
		}
	}
	if len(refused) == 0 {
		return kept, nil
	}
	if len(refused) > records.IDsInMessage {
		refused = append(refused[:records.IDsInMessage:records.IDsInMessage], fmt.Sprintf("and %d more", len(refused)-records.IDsInMessage))
	}
	against := slices.DeleteFunc(Allowable(), func(mark string) bool { return !found[mark] })
	return nil, rules.Refuse(against[0], "%s; nothing was released. %s, leave such work out with --skip-marked, or publish it as marked with --allow %s",
		strings.Join(refused, ", "), cmp.Or(remedies[against[0]], "Settle that"), strings.Join(against, ","))
}
