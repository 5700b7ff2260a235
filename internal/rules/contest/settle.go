package contest

import (
	"cmp"
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
)

// Superseded is the status of a result that lost a resolution, or went into a merge that ended a
// contest.
const Superseded = "superseded"

// NeedResolved leaves one result standing, and lifts the vetoes and disputes on it.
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
	n, err := writable(c, b.Need)
	if err != nil {
		return err
	}
	pick, err := work.GetArtifact(&c.View, b.Pick)
	if err != nil {
		return err
	}
	if !slices.Contains(n.Results, pick.First()) && !slices.Contains(n.Replications, pick.First()) {
		return rules.Refuse("not-a-result", "%s is no standing result of %s; see: record page %[2]s", pick.ID, n.ID)
	}
	var lifted []string
	for _, a := range work.Files(&c.View, pick.First()) {
		lifted = append(lifted, objections(&c.View, a.ID)...)
	}
	if len(n.Results) == 1 && len(lifted) == 0 && !objectedTo(&c.View, n.Results[0]) {
		return rules.Refuse("not-contested", "%s has one result, and no veto or dispute stands against it, so there is nothing to resolve", n.ID)
	}
	if err := checkImpartial(c, n, pick); err != nil {
		return err
	}
	for _, id := range lifted {
		end(c, id, Lifted, b.Reason)
	}
	losers := settle(c, n, pick, n.Results)
	say(c, n.ID, Remark{Word: Resolve, Need: n.ID, Artifact: pick.ID, Text: b.Reason, Related: losers})
	listUnder(c, pick.ID)
	return nil
}

func objectedTo(v *rules.View, first string) bool {
	return slices.ContainsFunc(work.Files(v, first), func(a work.Artifact) bool {
		m := MarksOf(v, a.ID)
		return m.Vetoed() || m.Disputed()
	})
}

// side returns the standing result that a is, or agrees with.
func side(a work.Artifact) string { return cmp.Or(a.Replicates, a.First()) }

// checkImpartial refuses an actor who produced a result of n that is on the winner's side.
func checkImpartial(c *rules.Context, n work.Need, winner work.Artifact, except ...string) error {
	for _, id := range slices.Concat(n.Results, n.Replications) {
		a, _ := work.GetArtifact(&c.View, id)
		if side(a) == side(winner) && produced(c, a) && !slices.Contains(except, id) {
			return rules.Refuse("own-result", "%s produced %s and cannot settle %s in its favour; another actor must", c.Actor, a.ID, n.ID)
		}
	}
	return nil
}

// settle puts the winner in the place of some of n's standing results, and returns what that
// supersedes: those results, and their replications unless they agree with the winner.
func settle(c *rules.Context, n work.Need, winner work.Artifact, replaced []string) (losers []string) {
	first, agreed := winner.First(), side(winner)
	if agreed != first && !slices.Contains(replaced, agreed) {
		first = agreed // it replicates a result that stays
	}
	all := slices.Concat(n.Results, n.Replications)
	n.Results, n.Replications = nil, nil
	for _, id := range all {
		files := work.Files(&c.View, id)
		status, replicates := files[0].Status, files[0].Replicates
		switch {
		case id == first:
			replicates = ""
		case replicates == agreed:
			replicates = first
		case slices.Contains(replaced, side(files[0])):
			status = Superseded
		}
		switch {
		case status == Superseded:
			losers = append(losers, id)
		case replicates == "":
			n.Results = append(n.Results, id)
		default:
			n.Replications = append(n.Replications, id)
		}
		for _, a := range files {
			if a.Status != status || a.Replicates != replicates {
				a.Status, a.Replicates = status, replicates
				work.SaveArtifact(c, a)
			}
		}
	}
	if n.Status = work.Fulfilled; len(n.Results) > 1 {
		n.Status = work.Contested
	}
	work.SaveNeed(c, n)
	return losers
}

// ArtifactMerged says that the artifact submitted just before it joins two others. If they are
// rival results of its own need, it takes their place.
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
	if err := checkImpartial(c, n, a, a.ID); err != nil {
		return err
	}
	settle(c, n, a, []string{side(sides[0]), side(sides[1])})
	return nil
}

// Rivals reports whether x and y are whole results that stand on different sides of one contest.
func Rivals(x, y work.Artifact) bool {
	whole := func(a work.Artifact) bool { return a.Status == work.Accepted && a.Parts == 0 }
	return x.Need == y.Need && whole(x) && whole(y) && side(x) != side(y)
}
