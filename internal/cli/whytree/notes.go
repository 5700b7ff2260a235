package whytree

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/record/record/internal/engine/excerpt"
	"github.com/record/record/internal/engine/views/signers"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/text/termtext"
	"github.com/record/record/lineage"
)

// notes tells why a node stands as it does, and how it was made.
func (t *tree) notes(n *lineage.Node) (notes []string) {
	if n.Reason != "" {
		notes = append(notes, "reason: "+reason(n.Reason))
	}
	if id := n.Attrs[work.AttrPulledID]; id != "" && n.Agent != "" {
		signed := "not signed"
		if key := n.Attrs[signers.FirstAttr]; key != "" {
			signed = "signed with the key " + termtext.Clip(key, 60)
		}
		notes = append(notes, "first recorded there as "+termtext.Clip(id, 20)+", "+termtext.Clip(n.Attrs[work.AttrPulledTime], 30)+", "+signed)
	}
	for _, r := range n.Remarks {
		notes = append(notes, remark(r))
	}
	return slices.Concat(notes, t.making(n), t.attempts(n), t.furtherBack([]string{n.ID}))
}

func remark(r lineage.Remark) string {
	note := withReason(r.Mark+" by "+r.Actor, r.Reason)
	if r.Source != "" {
		note += " (source: " + reason(r.Source) + ")"
	}
	return note
}

func (t *tree) stepOf(n *lineage.Node) *lineage.Node {
	if n.Kind == lineage.Step {
		return n
	}
	return t.nodes[n.Step]
}

// making tells of a node's step, and of its need and claim unless run made those for itself.
func (t *tree) making(n *lineage.Node) (notes []string) {
	need, step := t.nodes[n.Need], t.stepOf(n)
	ran := step != nil && step.Recipe != ""
	if need != nil && (!need.Implicit || !ran && n.Type != "source" && need.Attrs["source"] != "openlineage") {
		notes = append(notes, fmt.Sprintf("for %s %s [%s], under claim %s", need.ID, termtext.Clip(need.Label, 70), need.Status, n.Claim))
	}
	switch {
	case step != nil && t.told[step.ID]:
		return append(notes, "from the same inputs as "+step.ID+" (see above)")
	case ran:
		return append(append(notes, "step "+step.ID+": "+t.commandOf(step.Recipe)), stepNotes(step)...)
	case n.Attrs["command"] != "":
		return append(notes, "command: "+t.commandOf(n.Attrs["command"]))
	case step != nil && step.Namespace != "":
		return append(notes, "job "+step.ID+": "+termtext.Clip(step.Label, 120)+map[bool]string{true: ", still running"}[step.Attrs[lineage.AttrRunning] != ""])
	case step == nil && n.Namespace != "" && need != nil && need.Type == "source":
		return append(notes, "as it was before any known job wrote it")
	case step != nil:
		return append(notes, "from the inputs listed as "+step.ID)
	}
	return notes
}

func (t *tree) commandOf(recipe string) string {
	command := t.command(recipe)
	if command.Withheld > 0 {
		return shown(command.Line, recipe) + " (with " + count(command.Withheld, "withheld variable") + " from --env)"
	}
	return shown(command.Line, recipe)
}

func shown(line, recipe string) string {
	const longest = 160
	id := termtext.Clip(recipe, 20)
	switch {
	case line == "":
		return "its command, " + id + ", cannot be read here"
	case len([]rune(line)) > longest:
		return termtext.Clip(line, longest) + " (for all of it: record cat " + id + ")"
	}
	return termtext.Line(line)
}

func stepNotes(step *lineage.Node) (notes []string) {
	if step.InputsChanged {
		notes = append(notes, "! inputs changed while it ran: "+termtext.Clip(strings.Join(step.Changed, ", "), 120))
	}
	if len(step.Reproduced) == 0 {
		return notes
	}
	var actors []string
	for _, again := range step.Reproduced {
		actors = append(actors, again.Actor)
	}
	who, when := strings.Join(slices.Compact(slices.Sorted(slices.Values(actors))), ", "), moment(step.Reproduced[len(actors)-1].Time)
	if len(actors) > 1 {
		when = count(len(actors), "time") + ", last " + when
	}
	return append(notes, "✓ reproduced by "+termtext.Clip(who, 70)+", "+when)
}

// furtherBack counts the parents that the selection cut off.
func (t *tree) furtherBack(ids []string) []string {
	cut, counted := 0, map[*lineage.Node]bool{nil: true}
	for _, id := range ids {
		n := t.nodes[id]
		own := n.CutUp
		if step := t.nodes[n.Step]; !counted[step] && !t.told[step.ID] {
			own, counted[step] = own+step.CutUp, true
		}
		if need := t.nodes[n.Need]; own == 0 && !counted[need] {
			own, counted[need] = need.CutUp, true
		}
		cut += own
	}
	if cut == 0 {
		return nil
	}
	return []string{fmt.Sprintf("… and %d further back, beyond --up", cut)}
}

// attempts tells of the other attempts at a node's need, the first time.
func (t *tree) attempts(n *lineage.Node) []string {
	need := cmp.Or(t.nodes[n.Need], n)
	key := "attempts at " + need.ID
	if t.told[key] {
		return nil
	}
	t.told[key] = true
	return t.otherAttempts(need, n)
}

func (t *tree) otherAttempts(need, own *lineage.Node) (notes []string) {
	for _, a := range need.Attempts {
		notes = append(notes, withReason(fmt.Sprintf("✗ claim %s [%s] by %s", a.Claim, a.Status, a.Actor), a.Reason))
	}
	if count := need.Attrs[excerpt.OtherAttempts]; count != "" {
		notes = append(notes, "· other attempts, which the release leaves out: "+count)
	}
	// A reproduction is told with its step.
	reproductions := map[string]bool{}
	if step := t.stepOf(own); step != nil && step.Recipe != "" {
		for _, again := range step.Reproduced {
			reproductions[again.Claim] = true
		}
	}
	var firsts []*lineage.Node
	files := map[[2]string]int{}
	for _, e := range t.out[need.ID] {
		other := t.nodes[e.To]
		if e.Kind != lineage.Result || other.Claim == own.Claim && other.Status == own.Status || reproductions[other.Claim] {
			continue
		}
		together := [2]string{other.Claim, standing(other)}
		if files[together]++; files[together] == 1 {
			firsts = append(firsts, other)
		}
	}
	for _, other := range firsts {
		name := termtext.Clip(other.Label, 40)
		if more := files[[2]string{other.Claim, standing(other)}] - 1; more > 0 {
			name += " and " + count(more, "more file")
		}
		sign := "✗"
		if slices.Contains([]string{accepted, "partial", "pending", "held"}, other.Status) {
			sign = "·"
		}
		attempt := fmt.Sprintf("%s %s %s [%s] by %s, under claim %s", sign, other.ID, name, standing(other), other.By(), other.Claim)
		notes = append(notes, withReason(attempt, other.Reason))
	}
	return notes
}

func by(n *lineage.Node) string {
	who := n.Actor
	if n.Signer != "" {
		who += " (signed by " + n.Signer + ")"
	}
	if n.Agent == "" {
		return who
	}
	if ledger := n.Attrs[work.AttrPulledFrom]; ledger != "" {
		return termtext.Clip(n.Agent, 60) + " in " + termtext.Clip(ledger, 60) + ", pulled by " + who
	}
	return termtext.Clip(n.Agent, 60) + ", imported by " + who
}

func standing(n *lineage.Node) string {
	return strings.Join(append([]string{n.Status}, n.Names()...), ", ")
}

func reason(text string) string { return termtext.Clip(strings.Join(strings.Fields(text), " "), 160) }

func withReason(text, why string) string {
	if why == "" {
		return text
	}
	return text + ": " + reason(why)
}

func moment(at time.Time) string { return at.UTC().Format(time.RFC3339) }

func count(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}
