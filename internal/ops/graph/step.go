package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/lineage"
)

// firstBelow returns a list's first output, and the list that extends it. Either may be empty.
func firstBelow(v *rules.View, list string) (output, longer string) {
	for id := range work.Linked(v, list, work.Derives) {
		if !work.IsList(id) {
			return id, longer
		}
		longer = id
	}
	return "", longer
}

// stepNode gives a step the status of its outputs, and the subject of its need as a label.
func stepNode(v *rules.View, id string) (lineage.Node, error) {
	list, _ := work.GetList(v, id)
	output, _ := firstBelow(v, id)
	first, err := work.GetArtifact(v, output)
	if err != nil {
		return lineage.Node{}, rules.NotFound("step", id)
	}
	need, err := work.GetNeed(v, first.Need)
	node := lineage.Node{
		ID: id, Kind: lineage.Step, Status: first.Status, Label: need.Subject, Seq: state.Seq(id), Type: need.Kind,
		Actor: first.Actor, Agent: first.Attrs[importedAgent], Time: first.Time.Std(), Need: need.ID, Claim: list.Claim,
		Recipe: list.Command, InputsChanged: len(list.Changed) > 0, Changed: slices.Clone(list.Changed),
	}
	for _, replication := range work.Replications(v, need) {
		if again, _ := work.GetArtifact(v, replication); again.Replicates == first.ID {
			node.Reproduced = append(node.Reproduced, lineage.Reproduction{Claim: again.Claim, Actor: cmp.Or(again.Attrs[importedAgent], again.Actor), Time: again.Time.Std()})
		}
	}
	return node, err
}

// isImplicit also knows the needs that run and add made before a need could say so. Those of add were
// posted, claimed and fulfilled by one change.
func isImplicit(v *rules.View, n work.Need) bool {
	if n.Implicit || n.Origin != "" {
		return n.Implicit || strings.HasPrefix(n.Origin, "run:")
	}
	seq := state.Seq(n.ID)
	if state.Seq(n.Result) != seq+2 || n.Parent != "" || len(n.After) > 0 {
		return false
	}
	result, _ := work.GetArtifact(v, n.Result)
	return result.Time == n.Posted && result.Actor == n.Actor
}
