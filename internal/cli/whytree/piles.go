package whytree

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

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
	// A pile that more steps than this made shows the command of only one.
	mostCommands = 6
)

// piles makes branches of some nodes. It folds sources with sources, and outputs with outputs.
// The versions of one path count as one file, if they are to be joined.
func (t *tree) piles(ids []string, joinVersions bool) (branches []branch) {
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
		var names []string
		var versions [][]string
		place := map[string]int{}
		for _, id := range files {
			n := t.nodes[id]
			at, seen := place[n.Path]
			if !seen || n.Path == "" || !joinVersions {
				at, place[n.Path] = len(names), len(names)
				names, versions = append(names, n.Label), append(versions, nil)
			}
			versions[at] = append(versions[at], id)
		}
		for _, pile := range pathfold.Fold(names, fewFiles, mostBranches) {
			var b branch
			for _, i := range pile.Members {
				b.ids = append(b.ids, versions[i]...)
			}
			b.pile = termtext.Clip(pile.Name, 70) + " (" + filesAndVersions(len(pile.Members), len(b.ids)) + ")"
			branches = append(branches, b)
		}
	}
	slices.SortStableFunc(branches, func(a, b branch) int { return cmp.Compare(t.nodes[a.ids[0]].Seq, t.nodes[b.ids[0]].Seq) })
	return branches
}

func filesAndVersions(files, versions int) string {
	switch files {
	case versions:
		return count(files, "file")
	case 1:
		return count(versions, "version")
	}
	return count(files, "file") + " in " + count(versions, "version")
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
	if len(makers) == 1 {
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
	var steps []*lineage.Node
	changed, reproduced, posted := 0, 0, 0
	for _, n := range files {
		if need := t.nodes[n.Need]; need != nil && !need.Implicit {
			posted++
		}
		if step := t.stepOf(n); step != nil && step.Recipe != "" {
			steps, reproduced, changed = append(steps, step), reproduced+min(len(step.Reproduced), 1), changed+min(len(step.Changed), 1)
		}
	}
	if posted > 0 {
		notes = append(notes, "for "+count(posted, "need"))
	}
	notes = append(notes, t.commands(steps)...)
	if changed > 0 {
		notes = append(notes, fmt.Sprintf("! inputs changed while %d of them ran", changed))
	}
	if reproduced > 0 {
		notes = append(notes, fmt.Sprintf("✓ %d of them reproduced", reproduced))
	}
	return notes
}

// commands gives each different command of a few steps once, or the newest of many as a sample.
func (t *tree) commands(steps []*lineage.Node) (notes []string) {
	slices.SortFunc(steps, func(a, b *lineage.Node) int { return cmp.Compare(a.Seq, b.Seq) })
	if len(steps) > mostCommands {
		newest := steps[len(steps)-1]
		return []string{fmt.Sprintf("%s, such as %s: %s", count(len(steps), "step"), newest.ID, t.commandOf(newest.Recipe))}
	}
	var lines []string
	runs := map[string][]string{}
	for _, step := range steps {
		line := t.commandOf(step.Recipe)
		if runs[line] = append(runs[line], step.ID); len(runs[line]) == 1 {
			lines = append(lines, line)
		}
	}
	for _, line := range lines {
		notes = append(notes, english.PluralWord(len(runs[line]), "step", "")+" "+strings.Join(runs[line], ", ")+": "+line)
	}
	return notes
}
