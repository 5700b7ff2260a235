package work

import (
	"math"
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
)

// The functions in this file store rows that no rule has judged, so that an excerpt can be read. They
// are never used on the state of a ledger. Each id that a row links to must have been recalled before.

// recalledFiles lists, by the id of its first file, the files of a result that an excerpt holds.
var recalledFiles = state.NewList[string]("recalled")

// RecallNeed stores a need as it is given, with some results.
func RecallNeed(c *rules.Context, n Need, results []string) {
	for place, id := range results {
		if n.Rivals = place; place == 0 {
			n.Result = id
		} else {
			rivals.Put(c.State, state.ID(n.ID)+state.Num(uint64(place)), id)
		}
	}
	for _, id := range n.After {
		link(c, id, Precedes, n.ID)
	}
	if n.Parent != "" {
		link(c, n.Parent, Exposes, n.ID)
	}
	n.Topic = topicOf(n.Subject)
	Needs.Put(c.State, state.ID(n.ID), n)
	retally(c, 'n', "", n.Status)
	if listedByStatus(n.Status) {
		byStatus.Put(c.State, state.Text(n.Status)+state.ID(n.ID), n.ID)
	}
}

// RecallHold notes that a need was on hold, by nobody that an excerpt names.
func RecallHold(c *rules.Context, need string) {
	n, _ := Needs.Get(c.State, state.ID(need))
	n.Hold.Until = math.MaxInt64
	Needs.Put(c.State, state.ID(need), n)
}

// RecallClaim stores a claim as the newest of its need.
func RecallClaim(c *rules.Context, k Claim) {
	n, _ := Needs.Get(c.State, state.ID(k.Need))
	k.Prev, n.LastClaim = n.LastClaim, k.ID
	Needs.Put(c.State, state.ID(n.ID), n)
	Claims.Put(c.State, state.ID(k.ID), k)
}

// RecallList stores a list of inputs.
func RecallList(c *rules.Context, b InputsListed) {
	earlier, _ := GetList(&c.View, b.Extends)
	list := InputList{ID: c.NewID('i'), Claim: b.Claim, Extends: b.Extends, Command: b.Command, Changed: b.Changed, Own: len(b.Inputs), Total: len(b.Inputs) + earlier.Total}
	lists.Put(c.State, state.ID(list.ID), list)
	listed.Put(c.State, state.ID(list.ID), b.Inputs)
	for _, id := range WithList(b.Inputs, b.Extends) {
		link(c, id, Derives, list.ID)
	}
}

// RecallArtifact stores an artifact as the newest of its claim, which then has the given status.
func RecallArtifact(c *rules.Context, a Artifact, claimStatus string) {
	k, _ := Claims.Get(c.State, state.ID(a.Claim))
	a.Prev, k.LastArtifact = k.LastArtifact, a.ID
	if claimStatus != "" {
		k.Status, k.Reason, k.Ended = claimStatus, a.Reason, a.Time
	}
	Claims.Put(c.State, state.ID(k.ID), k)
	Artifacts.Put(c.State, state.ID(a.ID), a)
	byDigest.Put(c.State, state.Hash(a.Digest)+state.ID(k.ID)+state.ID(a.ID), a.ID)
	recalledFiles.Put(c.State, state.ID(a.First())+state.ID(a.ID), a.ID)
	retally(c, 'a', "", a.Status)
	for _, id := range WithList(a.Parents, a.Inputs) {
		link(c, id, Derives, a.ID)
	}
}

// someFiles is Files for a result of which the state holds only a part.
func someFiles(v *rules.View, first string, found []Artifact) []Artifact {
	ids := slices.Collect(recalledFiles.Under(v.State, state.ID(first)))
	if len(ids) == 0 {
		return found
	}
	files := make([]Artifact, len(ids))
	for i, id := range ids {
		files[i], _ = Artifacts.Get(v.State, state.ID(id))
	}
	return files
}
