package contest

import (
	"cmp"
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// Superseded is the status of a result that lost a resolution, or went into a merge that ended a
// contest.
const Superseded = "superseded"

// NeedResolved picks a result, and lifts the vetoes and disputes on it. A third voice leaves only the
// pick standing, and a party gives up its own results.
type NeedResolved struct {
	Need   string `json:"need"`
	Pick   string `json:"pick"`
	Reason string `json:"reason"`
}

// EventType implements rules.Body.
func (NeedResolved) EventType() string { return "need.resolved" }

// Admit implements rules.Body.
func (b NeedResolved) Admit(c *rules.Context) error {
	if rules.Blank(b.Reason) {
		return rules.Invalid("a resolution needs a reason")
	}
	n, err := since2(c, unheld, writable)(c, b.Need)
	if err != nil {
		return err
	}
	pick, err := work.GetArtifact(&c.View, b.Pick)
	if err != nil {
		return err
	}
	if pick.Need != n.ID || !pick.Stands() {
		return rules.Refuse("not-a-result", "%s is no standing result of %s; see: record page %[2]s", pick.ID, n.ID)
	}
	lifted := objectionsTo(&c.View, work.Files(&c.View, pick.First()))
	if n.Rivals == 0 && len(lifted) == 0 && len(objectionsTo(&c.View, work.Files(&c.View, n.Result))) == 0 {
		if elsewhere := RivalledIn(&c.View, pick); elsewhere != "" {
			return rules.Refuse("not-contested", "%s repeats a result of %s, and the contest is settled there; see: record page %[2]s", pick.ID, elsewhere)
		}
		return rules.Refuse("not-contested", "%s has one result, and no veto or dispute stands against it, so there is nothing to resolve", n.ID)
	}
	losers, err := resolve(c, n, pick, lifted)
	if err != nil {
		return err
	}
	s := newSpread(c)
	for _, r := range lifted {
		s.endRemark(r, Lifted, b.Reason)
	}
	s.rearranged(n.ID)
	s.finish()
	say(c, n.ID, Remark{Word: Resolve, Need: n.ID, Artifact: pick.ID, Text: b.Reason, Related: losers})
	listUnder(c, pick.ID)
	return nil
}

// resolve changes the results of n as far as the event's voice may, and returns those that it superseded.
func resolve(c *rules.Context, n work.Need, pick work.Artifact, lifted []Remark) ([]string, error) {
	p, results := partiesTo(c, n, ""), setOf(work.Results(&c.View, n))
	if p.alone() && n.Rivals > 0 {
		return settle(c, n, pick, results), nil
	}
	if err := cmp.Or(checkImpartial(c, n, pick), checkMayLift(c, n, lifted)); err != nil {
		return nil, err
	}
	if !p.isParty() {
		return settle(c, n, pick, results), nil
	}
	losers := p.yielding(pick, results, func(work.Artifact) bool { return true })
	if len(losers) == 0 && len(lifted) == 0 {
		return nil, rules.Refuse("own-result", "%s is a party to the contest in %s, and has no result left to give up; a third voice must settle it, or the other parties must pick the same", c.Voice(), n.ID)
	}
	supersede(c, n, losers)
	return losers, nil
}

// objectionsTo returns each veto and dispute that marks one of some files.
func objectionsTo(v *rules.View, files []work.Artifact) (all []Remark) {
	seen := map[string]bool{}
	for _, a := range files {
		if m := MarksOf(v, a.ID); !m.Vetoed() && !m.Disputed() {
			continue
		}
		for _, r := range Objections(v, a) {
			if !seen[r.ID] {
				seen[r.ID], all = true, append(all, r)
			}
		}
	}
	return all
}

// checkMayLift refuses a voice that would lift another's objection from a record of its own, here or elsewhere.
func checkMayLift(c *rules.Context, n work.Need, lifted []Remark) error {
	for _, r := range lifted {
		for id := range reached.Under(c.State, state.ID(r.ID)) {
			if a, _ := work.GetArtifact(&c.View, id); produced(c, a) && !c.SameVoice(r.Author, c.Author) && c.Format() > 1 {
				return rules.Refuse("own-result", "the %s %s also marks %s, which %s produced, so another actor must settle %s", r.Word, r.ID, a.ID, c.Voice(), n.ID)
			}
		}
	}
	return nil
}

// standingFor lists the results of n, and then its replications.
func standingFor(v *rules.View, n work.Need) []string {
	return append(work.Results(v, n), work.Replications(v, n)...)
}

func setOf(ids []string) map[string]bool {
	set := make(map[string]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set
}

// side returns the standing result that a is, or agrees with.
func side(a work.Artifact) string { return cmp.Or(a.Replicates, a.First()) }

// checkImpartial refuses a voice that produced a result of n that is on the winner's side.
func checkImpartial(c *rules.Context, n work.Need, winner work.Artifact, except ...string) error {
	for _, id := range standingFor(&c.View, n) {
		a, _ := work.GetArtifact(&c.View, id)
		if side(a) == side(winner) && produced(c, a) && !slices.Contains(except, id) {
			return rules.Refuse("own-result", "%s produced %s and cannot settle %s in its favour; another actor must", c.Voice(), a.ID, n.ID)
		}
	}
	return nil
}

// settle puts the winner in the place of some of n's standing results, and returns what that
// supersedes: those results, and their replications unless they agree with the winner.
func settle(c *rules.Context, n work.Need, winner work.Artifact, replaced map[string]bool) (losers []string) {
	first, agreed := winner.First(), side(winner)
	if agreed != first && !replaced[agreed] {
		first = agreed // it replicates a result that stays
	}
	var results, replications []string
	for _, id := range standingFor(&c.View, n) {
		files := work.Files(&c.View, id)
		status, replicates := files[0].Status, files[0].Replicates
		switch {
		case id == first:
			replicates = ""
		case replicates == agreed:
			replicates = first
		case replaced[side(files[0])]:
			status = Superseded
		}
		switch {
		case status == Superseded:
			losers = append(losers, id)
		case replicates == "":
			results = append(results, id)
		default:
			replications = append(replications, id)
		}
		restate(c, files, status, replicates)
	}
	work.Rearrange(c, n, results, replications)
	return losers
}

func restate(c *rules.Context, files []work.Artifact, status, replicates string) {
	for _, a := range files {
		if a.Status != status || a.Replicates != replicates {
			a.Status, a.Replicates = status, replicates
			work.SaveArtifact(c, a)
		}
	}
}

// ArtifactMerged says that the artifact submitted just before it joins two others. If they are
// rival results of its own need, a third voice's merge takes their place, and a party's is one more rival.
type ArtifactMerged struct {
	Artifact string   `json:"artifact"`
	Of       []string `json:"of"`
	Base     string   `json:"base,omitzero"` // the ancestor that the two were compared with
	Reason   string   `json:"reason,omitzero"`
}

// EventType implements rules.Body.
func (ArtifactMerged) EventType() string { return "artifact.merged" }

// Admit implements rules.Body.
func (b ArtifactMerged) Admit(c *rules.Context) error {
	if len(b.Of) != 2 {
		return rules.Invalid("a merge joins two different artifacts")
	}
	a, err := justSubmitted(c, b.Artifact, b.Of...)
	if err != nil {
		return err
	}
	var sides [2]work.Artifact
	for i, id := range b.Of {
		if sides[i], err = reusable(c, id, Merge); err != nil {
			return err
		}
		listUnder(c, id)
	}
	related := b.Of
	if b.Base != "" {
		if _, err := work.GetArtifact(&c.View, b.Base); err != nil {
			return err
		}
		related = append(slices.Clip(related), b.Base)
	}
	say(c, a.ID, Remark{Word: Merge, Need: a.Need, Artifact: a.ID, Text: b.Reason, Related: related})
	if !Rivals(sides[0], sides[1]) || sides[0].Need != a.Need {
		return nil
	}
	n, _ := work.GetNeed(&c.View, a.Need)
	p, merged := partiesTo(c, n, a.ID), setOf([]string{side(sides[0]), side(sides[1])})
	if err := checkImpartial(c, n, a, a.ID); err != nil && !p.alone() {
		return err
	}
	if !p.isParty() || p.alone() {
		settle(c, n, a, merged)
	} else if a.Replicates != "" {
		supersede(c, n, p.yielding(a, merged, p.isMerge))
	}
	s := newSpread(c)
	s.rearranged(n.ID)
	s.finish()
	return nil
}

// Rivals reports whether x and y are whole results that stand on different sides of one contest.
func Rivals(x, y work.Artifact) bool {
	whole := func(a work.Artifact) bool { return a.Status == work.Accepted && a.Parts == 0 }
	return x.Need == y.Need && whole(x) && whole(y) && side(x) != side(y)
}
