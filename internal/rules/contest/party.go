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
func (p parties) yielding(winner work.Artifact, sides []string, speaks func(work.Artifact) bool) (losers []string) {
	var backers []rules.Author
	for _, a := range p.results {
		if a.Status == work.Accepted && side(a) == side(winner) && speaks(a) {
			backers = append(backers, a.Author)
		}
	}
	for _, a := range slices.Backward(p.results) {
		if a.Status != work.Accepted || side(a) == side(winner) || !slices.Contains(sides, side(a)) {
			continue
		}
		if produced(p.Context, a) || slices.ContainsFunc(backers, func(b rules.Author) bool { return p.SameVoice(a.Author, b) }) {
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
	all, heads := slices.Concat(n.Results, n.Replications), map[string]string{}
	n.Results, n.Replications = nil, nil
	for _, id := range all {
		files := work.Files(&c.View, id)
		switch head := heads[side(files[0])]; {
		case slices.Contains(losers, id):
			restate(c, files, Superseded, files[0].Replicates)
		case head == "":
			heads[side(files[0])], n.Results = id, append(n.Results, id)
			restate(c, files, work.Accepted, "")
		default:
			n.Replications = append(n.Replications, id)
			restate(c, files, work.Accepted, head)
		}
	}
	work.SaveNeed(c, n.ByResults())
}
