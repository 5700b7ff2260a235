package contest

import (
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
)

// parties says where the event's voice stands in the contest of one need. A party is a voice that
// produced one of its results, whether that still stands or not. Format 1 has no parties.
type parties struct {
	*rules.Context
	results []work.Artifact // the first file of each that is accepted or superseded
}

func partiesTo(c *rules.Context, n work.Need, except string) parties {
	if c.Format() < 2 {
		return parties{Context: c}
	}
	return parties{c, slices.DeleteFunc(recordsOf(&c.View, n.ID), func(a work.Artifact) bool {
		return a.Part > 1 || a.ID == except || a.Status != work.Accepted && a.Status != Superseded
	})}
}

func (p parties) isParty() bool {
	return slices.ContainsFunc(p.results, func(a work.Artifact) bool { return produced(p.Context, a) })
}

// alone reports whether the voice is all the parties: every result is its own, and no other voice objects.
func (p parties) alone() bool {
	foreign := func(r Remark) bool { return !p.SameVoice(r.Author, p.Author) }
	return len(p.results) > 0 && !slices.ContainsFunc(p.results, func(a work.Artifact) bool {
		return !producedAlone(p.Context, a) || slices.ContainsFunc(objectionsTo(&p.View, work.Files(&p.View, a.ID)), foreign)
	})
}

// yielding lists the results on some sides that give way to the winner: the voice's own, and those
// whose producer has spoken for the winner too, by one of the winning side's records.
func (p parties) yielding(winner work.Artifact, sides map[string]bool, speaks func(work.Artifact) bool) (losers []string) {
	actors, voices := map[string]bool{}, map[string]bool{} // of the winner's backers
	for _, a := range p.results {
		if a.Status == work.Accepted && side(a) == side(winner) && speaks(a) {
			actors[a.Actor], voices[a.Voice()] = true, true
		}
	}
	for _, a := range slices.Backward(p.results) {
		if a.Status != work.Accepted || side(a) == side(winner) || !sides[side(a)] {
			continue
		}
		if produced(p.Context, a) || actors[a.Actor] || voices[a.Voice()] {
			losers = append(losers, a.ID)
		}
	}
	return losers
}

// isMerge tells a merge, whose maker meant it to take the place of others.
func (p parties) isMerge(a work.Artifact) bool {
	for r := range About(&p.View, a.ID) {
		if r.Word == Merge && r.Artifact == a.ID {
			return true
		}
	}
	return false
}

// supersede takes some results and replications out of a contest. A side that has other replications
// left goes on under the first of those.
func supersede(c *rules.Context, n work.Need, losers []string) {
	lost, heads := setOf(losers), map[string]string{}
	var results, replications []string
	for _, id := range standingFor(&c.View, n) {
		files := work.Files(&c.View, id)
		switch head := heads[side(files[0])]; {
		case lost[id]:
			restate(c, files, Superseded, files[0].Replicates)
		case head == "":
			heads[side(files[0])], results = id, append(results, id)
			restate(c, files, work.Accepted, "")
		default:
			replications = append(replications, id)
			restate(c, files, work.Accepted, head)
		}
	}
	work.Rearrange(c, n, results, replications)
}
