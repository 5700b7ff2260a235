package work

import (
	"iter"
	"slices"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
)

// The statuses of an artifact, besides Stopped. Partial and Failed are also the modes of a submit.
const (
	Accepted  = "accepted"
	Partial   = "partial"
	Failed    = "failed"
	LeaseLost = "lease-lost"
	Held      = "held"
	Pending   = "pending" // awaits a mission's gate, and so do its claim and its need
	Rejected  = "rejected"
)

// CommandType is the type of the artifact that holds a step's command.
const CommandType = "command"

// An Artifact is one record of some bytes. Its Status is the current one.
type Artifact struct {
	ArtifactSubmitted
	ID string
	rules.Author
	Time       rules.Time
	Prev       string // the artifact before it under the same claim
	Replicates string // the earlier result that it agrees with
}

var (
	// Artifacts holds every artifact by id. Change one only through SaveArtifact.
	Artifacts = state.NewList[Artifact]("a")

	byDigest = state.NewList[string]("d") // digest, claim, artifact
)

// GetArtifact returns an artifact.
func GetArtifact(v *rules.View, id string) (Artifact, error) {
	a, ok := Artifacts.Get(v.State, state.ID(id))
	if !ok {
		return Artifact{}, rules.NotFound("artifact", id)
	}
	return a, nil
}

// SaveArtifact stores a changed artifact.
func SaveArtifact(c *rules.Context, a Artifact) {
	if old, _ := Artifacts.Get(c.State, state.ID(a.ID)); old.Status != a.Status {
		retally(c, 'a', old.Status, a.Status)
	}
	Artifacts.Put(c.State, state.ID(a.ID), a)
}

// First returns the id of the first file that was submitted together with a. It stands for them all.
func (a Artifact) First() string {
	if a.Part <= 1 && a.ID != "" {
		return a.ID
	}
	return state.MakeID('a', state.Seq(a.ID)-uint64(max(a.Part, 1)-1))
}

// Files returns the artifacts that were submitted together, given the first one's id.
func Files(v *rules.View, first string) []Artifact {
	a, ok := Artifacts.Get(v.State, state.ID(first))
	var files []Artifact
	for ok {
		if files = append(files, a); a.Part >= a.Parts {
			return files
		}
		a, ok = Artifacts.Get(v.State, state.IDAt('a', state.Seq(a.ID)+1))
	}
	return someFiles(v, first, files)
}

// DefaultParents lists what a result for n is built on unless its producer says otherwise.
func DefaultParents(v *rules.View, n Need) (ids []string) {
	for _, id := range n.After {
		earlier, _ := GetNeed(v, id)
		ids = append(ids, ResultsOf(v, earlier)...)
	}
	if n.Parent != "" && n.Parent[0] == 'a' && !slices.Contains(ids, n.Parent) {
		ids = slices.Insert(ids, 0, n.Parent)
	}
	if len(n.Payload) == 0 {
		return ids
	}
	payload := slices.Sorted(slices.Values(n.Payload))
	return slices.Concat(n.Payload, slices.DeleteFunc(ids, func(id string) bool {
		_, given := slices.BinarySearch(payload, id)
		return given
	}))
}

// ArtifactsOf returns all that was submitted under a claim, oldest first.
func ArtifactsOf(v *rules.View, k Claim) []Artifact {
	var all []Artifact
	for a, ok := Artifacts.Get(v.State, state.ID(k.LastArtifact)); ok; a, ok = Artifacts.Get(v.State, state.ID(a.Prev)) {
		all = append(all, a)
	}
	slices.Reverse(all)
	return all
}

// WithDigest yields the ids of the artifacts whose digest starts with the given bytes.
func WithDigest(v *rules.View, start []byte) iter.Seq[string] {
	return byDigest.Under(v.State, state.Key(start))
}

// SubmittedUnder yields the ids of one claim's artifacts that have a digest.
func SubmittedUnder(v *rules.View, claim string, d artifact.Digest) iter.Seq[string] {
	return byDigest.Under(v.State, state.Hash(d)+state.ID(claim))
}

// ByDigest yields the id of every artifact in the order of their digests, from one digest on.
func ByDigest(v *rules.View, from artifact.Digest) iter.Seq2[state.Key, string] {
	return byDigest.From(v.State, "", state.Hash(from))
}
