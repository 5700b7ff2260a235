package contest

import (
	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// A route is a way in which two records can say the same thing.
type route byte

const (
	byCopy  route = iota // one is a copy or a graft of the other
	byNeed               // they give one need the same answer, or the same bytes
	byPath               // they have the same bytes at one path
	byGraft              // they graft the same bytes onto one parent
)

// A likeness is something that a record has in common with those that say the same. Two records that
// share it are alike unless both are apart: one step's two outputs are two claims even with equal bytes,
// and so are two workers' result.json.
type likeness struct {
	route route
	key   state.Key
	apart bool
}

func likenessesOf(v *rules.View, a work.Artifact) []likeness {
	var implicit, contest bool
	if a.Path != "" {
		n, _ := work.Needs.Get(v.State, state.ID(a.Need))
		k, _ := work.Claims.Get(v.State, state.ID(a.Claim))
		implicit, contest = n.Implicit, k.Contest
	}
	bytes := string(a.Digest[:])
	all := []likeness{{byNeed, state.Long("bytes " + a.Need + " " + bytes), implicit && !contest || a.Reported()}}
	if a.Answer != "" {
		all = append(all, likeness{byNeed, state.Long("answer " + a.Need + " " + a.Words()), false})
	}
	if a.Path != "" {
		all = append(all, likeness{byPath, state.Long("path " + bytes + a.Path), !implicit})
	}
	if MarksOf(v, a.ID).Original != "" {
		all = append(all, likeness{byGraft, state.Long("graft " + bytes + a.Parents[0]), false})
	}
	return all
}

type member struct {
	id    string
	apart bool
}

// An alikeFinder lists the records that share a likeness. No index is kept for that, as most ledgers
// never ask, so it reads each need and each digest once for all that one event asks.
type alikeFinder struct {
	view    *rules.View
	needs   map[string]bool
	digests map[artifact.Digest]bool
	members map[state.Key][]member
}

func (f *alikeFinder) sharing(a work.Artifact, like likeness) []member {
	if f.members == nil {
		f.needs, f.digests, f.members = map[string]bool{}, map[artifact.Digest]bool{}, map[state.Key][]member{}
	}
	var unread []work.Artifact
	if like.route == byNeed && !f.needs[a.Need] {
		f.needs[a.Need], unread = true, recordsOf(f.view, a.Need)
	} else if like.route != byNeed && !f.digests[a.Digest] {
		f.digests[a.Digest] = true
		for id := range work.WithDigest(f.view, a.Digest[:]) {
			same, _ := work.GetArtifact(f.view, id)
			unread = append(unread, same)
		}
	}
	for _, other := range unread {
		for _, its := range likenessesOf(f.view, other) {
			if (its.route == byNeed) == (like.route == byNeed) {
				f.members[its.key] = append(f.members[its.key], member{other.ID, its.apart})
			}
		}
	}
	return f.members[like.key]
}

// recordsOf returns all that was submitted for a need.
func recordsOf(v *rules.View, need string) (all []work.Artifact) {
	n, _ := work.Needs.Get(v.State, state.ID(need))
	for k := range work.ClaimsFrom(v, n.LastClaim) {
		all = append(all, work.ArtifactsOf(v, k)...)
	}
	return all
}

// copiesOf leads to the grafts of a, and to its children that have its bytes. Empty files are no copies.
func copiesOf(v *rules.View, a work.Artifact) (hops []hop) {
	for _, id := range Grafts(v, a.ID) {
		hops = append(hops, hop{id, byCopy})
	}
	if a.Size == 0 {
		return hops
	}
	for _, id := range work.ChildrenOf(v, a.ID) {
		if child, _ := work.GetArtifact(v, id); child.Digest == a.Digest && !child.Reported() {
			hops = append(hops, hop{id, routeToCopy(a, child)})
		}
	}
	return hops
}

// routeToCopy keeps the replication of one output from leading on to its siblings that have equal bytes.
func routeToCopy(original, a work.Artifact) route {
	if a.Need == original.Need {
		return byNeed
	}
	return byCopy
}

// isCopyOf is copiesOf seen from the copy. The two must have the same digest.
func isCopyOf(v *rules.View, a work.Artifact, original string) bool {
	return MarksOf(v, a.ID).Original == original || a.Size > 0 && !a.Reported() && work.HasParent(v, a, original)
}
