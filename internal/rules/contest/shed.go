package contest

import (
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
)

// checkMayShed refuses a graft by which a voice would clear its own work. A graft leaves its original's
// taint behind, and so overrules what caused that, as a resolution does.
func checkMayShed(c *rules.Context, original work.Artifact) error {
	if c.Format() < 2 || MarksOf(&c.View, original.ID).SpoiledParents == 0 {
		return nil
	}
	own, seen := produced(c, original), map[string]bool{}
	for todo := []string{original.ID}; len(todo) > 0; todo = todo[1:] {
		for _, id := range work.Above(&c.View, todo[0]) {
			m := MarksOf(&c.View, id)
			if seen[id] || !m.spoiled() {
				continue
			}
			if seen[id] = true; m.SpoiledParents > 0 {
				todo = append(todo, id)
			}
			if fault := foreignFault(c, id, m); fault != "" {
				if a, _ := work.GetArtifact(&c.View, id); own || produced(c, a) {
					return rules.Refuse("own-result", "%s is built on %s, which %s, and %s cannot clear its own work of that; make it again from clean inputs, or let another actor graft it", original.ID, id, fault, c.Voice())
				}
			}
		}
	}
	return nil
}

// foreignFault says what a gate or another voice holds against an artifact itself, if anything taints from it.
func foreignFault(c *rules.Context, id string, m Marks) string {
	if m.FailedGate || m.Rejections > 0 {
		return "did not pass a gate"
	}
	if !m.Vetoed() {
		return ""
	}
	a, _ := work.GetArtifact(&c.View, id)
	for _, r := range Objections(&c.View, a) {
		if r.Word == Veto && !c.SameVoice(r.Author, c.Author) {
			return r.Actor + " has vetoed"
		}
	}
	return ""
}
