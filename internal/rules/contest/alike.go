package contest

import (
	"iter"
	"slices"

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

// alike lists the records that share each likeness. Most ledgers never ask, so a need or a digest is
// listed only from the first time that a cause comes to it.
var (
	alike    = state.NewList[member]("alike")   // likeness, whether apart, artifact
	surveyed = state.NewTable[bool]("surveyed") // by a need, or a digest
)

type member struct{ ID, Need string }

func (like likeness) among(apart bool) state.Key {
	if apart {
		return like.key + "\x01"
	}
	return like.key + "\x00"
}

// survey names the records that must be read to find all that share a likeness with a.
func (like likeness) survey(a work.Artifact) state.Key {
	if like.route == byNeed {
		return state.ID(a.Need)
	}
	return state.Hash(a.Digest)
}

func (like likeness) enrol(c *rules.Context, a work.Artifact) {
	alike.Put(c.State, like.among(like.apart)+state.ID(a.ID), member{a.ID, a.Need})
}

// enrolNew lists a new record under a likeness, if the earlier ones are listed.
func (like likeness) enrolNew(c *rules.Context, a work.Artifact) {
	if done, _ := surveyed.Get(c.State, like.survey(a)); done {
		like.enrol(c, a)
	}
}

// sharing lists the records that are alike to a by one of its likenesses, from a place in the chain on.
func sharing(c *rules.Context, a work.Artifact, like likeness, from uint64) (all []member) {
	if done, _ := surveyed.Get(c.State, like.survey(a)); !done {
		surveyed.Put(c.State, like.survey(a), true)
		for _, other := range candidates(&c.View, a, like.route) {
			for _, its := range likenessesOf(&c.View, other) {
				if (its.route == byNeed) == (like.route == byNeed) {
					its.enrol(c, other)
				}
			}
		}
	}
	for _, apart := range []bool{false, true}[:2-count(like.apart)] {
		for _, m := range alike.From(c.State, like.among(apart), state.IDAt(0, from)) {
			all = append(all, m)
		}
	}
	return all
}

func candidates(v *rules.View, a work.Artifact, by route) (all []work.Artifact) {
	if by == byNeed {
		return recordsOf(v, a.Need)
	}
	for id := range work.WithDigest(v, a.Digest[:]) {
		same, _ := work.GetArtifact(v, id)
		all = append(all, same)
	}
	return all
}

// recordsOf returns all that was submitted for a need, from the newest claim to the oldest.
func recordsOf(v *rules.View, need string) (all []work.Artifact) {
	n, _ := work.Needs.Get(v.State, state.ID(need))
	for k := range work.ClaimsFrom(v, n.LastClaim) {
		all = append(all, work.ArtifactsOf(v, k)...)
	}
	return all
}

// fewRecords is how many records of one digest are read, in the hope of sparing a longer list.
const fewRecords = 8

// upTo collects a sequence, unless it has more than most items.
func upTo[T any](most int, items iter.Seq[T]) (all []T, whole bool) {
	for item := range items {
		if len(all) == most {
			return nil, false
		}
		all = append(all, item)
	}
	return all, true
}

// copiesOf leads to the grafts of a, and to its children that have its bytes. Empty files are no copies.
func copiesOf(v *rules.View, a work.Artifact) (hops []hop) {
	for _, id := range Grafts(v, a.ID) {
		hops = append(hops, hop{id, byCopy})
	}
	if a.Size == 0 {
		return hops
	}
	ids, sameBytes := upTo(fewRecords, work.WithDigest(v, a.Digest[:]))
	if !sameBytes {
		ids = work.ChildrenOf(v, a.ID)
	}
	for _, id := range ids {
		if other, _ := work.GetArtifact(v, id); other.Digest == a.Digest && !other.Reported() && (!sameBytes || work.HasParent(v, other, a.ID)) {
			hops = append(hops, hop{id, routeToCopy(a, other)})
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

// reachesAbove is copiesOf seen from the copy: it returns the causes at the records that a is a copy of.
// It goes by the marked records of a's bytes, or by its parents if those are fewer.
func reachesAbove(v *rules.View, a work.Artifact) []reach {
	original, copies := MarksOf(v, a.ID).Original, a.Size > 0 && !a.Reported()
	list, _ := work.GetList(v, a.Inputs)
	all, whole := upTo(len(a.Parents)+list.Total, reaches.Under(v.State, state.Hash(a.Digest)))
	if whole {
		return slices.DeleteFunc(all, func(r reach) bool { return r.Artifact != original && (!copies || !work.HasParent(v, a, r.Artifact)) })
	}
	var above []string
	if copies {
		above = work.ParentsOf(v, a)
	}
	if original != "" {
		above = append(above, original)
	}
	for _, id := range above {
		all = slices.AppendSeq(all, reaches.Under(v.State, state.Hash(a.Digest)+state.ID(id)))
	}
	return all
}
