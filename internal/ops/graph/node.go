// Package graph has the operations that read lineage.
package graph

import (
	"cmp"
	"slices"

	"github.com/record/record/internal/engine/views/signers"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/lineage"
)

// importedAgent is the attribute in which an import keeps who did the work.
const importedAgent = "source_agent"

func needNode(v *rules.View, n work.Need) lineage.Node {
	view := records.NeedView(v, n)
	node := lineage.Node{
		ID: n.ID, Kind: lineage.Need, Status: view.Status, Label: n.Subject, Seq: state.Seq(n.ID),
		Type: n.Kind, Actor: n.Actor, Agent: n.Attrs[importedAgent], Time: view.Posted, Attrs: view.Attrs, Implicit: isImplicit(v, n),
		Signer: view.Signer.Who(),
	}
	switch view.Status {
	case work.Vetoed: // a graph shows the veto on the result
		n.AllVetoed = false
		node.Status = n.ByResults().Status
	case work.Held:
		node.Reason = view.Hold.Reason
	case work.Stopped:
		for r := range contest.About(v, n.ID) {
			if r.Word == contest.Stop {
				node.Reason = r.Text
			}
		}
	}
	for k := range work.ClaimsFrom(v, n.LastClaim) {
		if k.ID == n.Claim {
			node.Claim, node.Attrs = k.ID, withFacts(node.Attrs, "claimed by", k.Actor)
		} else if cameToNothing(v, k) {
			node.Attempts = append(node.Attempts, lineage.Attempt{Claim: k.ID, Actor: cmp.Or(k.Attrs[importedAgent], k.Actor), Status: k.Status, Reason: k.Reason})
		}
	}
	slices.Reverse(node.Attempts)
	return node
}

// cameToNothing reports whether a claim ended with no artifact whose status tells how.
func cameToNothing(v *rules.View, k work.Claim) bool {
	if k.Status == work.Fulfilled {
		return false
	}
	last, err := work.GetArtifact(v, k.LastArtifact)
	return err != nil || last.Status == work.Partial
}

func plainNode(a records.Artifact) lineage.Node {
	return lineage.Node{
		ID: a.ID, Kind: lineage.Artifact, Status: a.Status, Label: cmp.Or(a.Answer, a.Path, a.Name, a.Type, a.ID), Seq: state.Seq(a.ID),
		Type: a.Type, Actor: a.Actor, Agent: a.Attrs[importedAgent], Time: a.Time, Reason: a.Reason, Need: a.Need, Claim: a.Claim,
		Digest: a.Digest.String(), SHA256: a.SHA256.String(), Size: a.Size, Path: a.Path, InputsChanged: a.InputsChanged, Signer: a.Signer.Who(),
		Marks: lineage.Marks{Vetoed: a.Vetoed, Tainted: a.Tainted, Disputed: a.Disputed, Contested: a.Contested, Held: a.Held, Pruned: a.Pruned},
		Attrs: withFacts(a.Attrs, "source", a.Source, "vintage", a.Vintage, "replicates", a.Replicates),
	}
}

func artifactNode(v *rules.View, stored work.Artifact) lineage.Node {
	step := stored.Inputs
	stored.Inputs = "" // or the view would list the step's inputs
	a := records.ArtifactView(v, stored)
	node := plainNode(a)
	node.Step = step
	delete(node.Attrs, signers.FirstAttr) // no writer's word counts for it
	if stored.Pulled() {
		node.Attrs = withFacts(node.Attrs, signers.FirstAttr, string(signers.FirstOf(v, a.ID)))
		node.Agent = a.Attrs[work.AttrPulledActor]
	}
	if a.Status == work.Rejected {
		k, _ := work.GetClaim(v, a.Claim)
		node.Reason = k.Reason // what the gate's verifiers objected to
	}
	if a.Vetoed || a.Disputed || a.Pruned {
		marks := map[string]string{contest.Veto: "vetoed", contest.Dispute: "disputed", contest.Prune: "pruned"}
		for _, r := range slices.AppendSeq(records.ObjectionsElsewhere(v, stored), contest.About(v, a.ID)) {
			if marks[r.Word] != "" && r.Status == contest.Standing {
				node.Remarks = append(node.Remarks, lineage.Remark{Mark: marks[r.Word], Actor: r.Actor, Reason: r.Text, Source: r.Source})
			}
		}
	}
	if r, gone := custody.RedactionOf(v, a.Digest); gone {
		node.Redacted, node.Remarks = true, append(node.Remarks, lineage.Remark{Mark: "redacted", Actor: r.Actor, Reason: r.Reason})
	}
	node.Command = a.Type == work.CommandType && a.Status == work.Partial && node.Marks == lineage.Marks{} && standsAlone(v, a)
	return node
}

// standsAlone reports whether no path of the graph leads through an artifact.
func standsAlone(v *rules.View, a records.Artifact) bool {
	for _, relation := range []work.Relation{work.Derives, work.Exposes} {
		for range work.Linked(v, a.ID, relation) {
			return false
		}
	}
	return len(contest.Grafts(v, a.ID)) == 0
}

// withFacts adds names and values, given in turn, to attributes that the caller owns. It leaves
// out empty values.
func withFacts(attributes map[string]string, pairs ...string) map[string]string {
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] == "" {
			continue
		}
		if attributes == nil {
			attributes = map[string]string{}
		}
		attributes[pair[0]] = pair[1]
	}
	return attributes
}
