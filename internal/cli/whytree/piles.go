package whytree

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/record/record/internal/text/pathfold"
	"github.com/record/record/internal/text/termtext"
	"github.com/record/record/lineage"
)

const (
	// More files than this in one folder are told in one line.
	fewFiles = 3
	// With more branches than this, files of different folders are folded too.
	mostBranches = 12
	// A pile names this many of its exceptions, and counts the rest.
	mostExceptions = 5
)

// piles makes branches of some nodes. It folds sources with sources, and outputs with outputs.
func (t *tree) piles(ids []string) (branches []branch) {
	var sources, outputs []string
	for _, id := range ids {
		switch n := t.nodes[id]; {
		case n.Kind != lineage.Artifact:
			branches = append(branches, branch{ids: []string{id}})
		case n.Step == "" && n.Attrs["command"] == "":
			sources = append(sources, id)
		default:
			outputs = append(outputs, id)
		}
	}
	for _, files := range [][]string{sources, outputs} {
		names := make([]string, len(files))
		for i, id := range files {
			names[i] = cmp.Or(t.nodes[id].Path, t.nodes[id].Label)
		}
		for _, pile := range pathfold.Fold(names, fewFiles, mostBranches) {
			b := branch{pile: pile.Name}
			for _, i := range pile.Members {
				b.ids = append(b.ids, files[i])
			}
			branches = append(branches, b)
		}
	}
	slices.SortStableFunc(branches, func(a, b branch) int { return cmp.Compare(t.nodes[a.ids[0]].Seq, t.nodes[b.ids[0]].Seq) })
	return branches
}

// pileStanding sums up the statuses, marks and makers of several files.
func (t *tree) pileStanding(ids []string) string {
	statuses, marks, makers := map[string]int{}, map[string]int{}, map[string]bool{}
	for _, id := range ids {
		n := t.nodes[id]
		statuses[n.Status]++
		makers[by(n)] = true
		for _, mark := range n.Names() {
			marks[mark]++
		}
	}
	var words []string
	for _, tally := range []map[string]int{statuses, marks} {
		for _, word := range slices.Sorted(maps.Keys(tally)) {
			if tally[word] < len(ids) {
				word = fmt.Sprintf("%d of %d %s", tally[word], len(ids), word)
			}
			words = append(words, word)
		}
	}
	who := strings.Join(slices.Sorted(maps.Keys(makers)), ", ")
	if len(makers) > fewFiles {
		who = count(len(makers), "actor")
	}
	return fmt.Sprintf(" [%s] by %s", strings.Join(words, ", "), who)
}

// pileNotes tells how several files were made, and names those with something against them.
func (t *tree) pileNotes(ids []string) (notes []string) {
	var exceptions []string
	var makers []*lineage.Node // a file of each step or need
	seen := map[string]bool{}
	for _, id := range ids {
		n := t.nodes[id]
		name := n.ID + " " + termtext.Clip(n.Label, 70)
		if n.Status != accepted {
			exceptions = append(exceptions, withReason(name+" ["+standing(n)+"]", n.Reason))
		}
		for _, r := range n.Remarks {
			exceptions = append(exceptions, name+": "+remark(r))
		}
		if maker := cmp.Or(n.Step, n.Need); !seen[maker] {
			seen[maker], makers = true, append(makers, n)
		}
	}
	if len(makers) <= fewFiles {
		for _, n := range makers {
			notes = append(notes, t.making(n)...)
		}
	} else {
		notes = t.manyMakers(makers)
	}
	for _, n := range makers {
		exceptions = append(exceptions, t.attempts(n)...)
	}
	if more := len(exceptions) - mostExceptions; more > 1 {
		exceptions = append(exceptions[:mostExceptions], fmt.Sprintf("… and %d more; --json has them all", more))
	}
	return slices.Concat(notes, exceptions, t.furtherBack(ids))
}

// manyMakers sums up the steps or needs of a pile, given a file of each.
func (t *tree) manyMakers(files []*lineage.Node) (notes []string) {
	var first *lineage.Node
	steps, changed, reproduced, posted := 0, 0, 0, 0
	for _, n := range files {
		if need := t.nodes[n.Need]; need != nil && !need.Implicit {
			posted++
		}
		if step := t.stepOf(n); step != nil && step.Recipe != "" {
			first, steps, reproduced = cmp.Or(first, step), steps+1, reproduced+min(len(step.Reproduced), 1)
			changed += min(len(step.Changed), 1)
		}
	}
	if posted > 0 {
		notes = append(notes, "for "+count(posted, "need"))
	}
	if steps > 0 {
		notes = append(notes, fmt.Sprintf("%s, such as %s: %s", count(steps, "step"), first.ID, t.commandOf(first.Recipe)))
	}
	if changed > 0 {
		notes = append(notes, fmt.Sprintf("! inputs changed while %d of them ran", changed))
	}
	if reproduced > 0 {
		notes = append(notes, fmt.Sprintf("✓ %d of them reproduced", reproduced))
	}
	return notes
}
