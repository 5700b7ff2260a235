package contest

import (
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// ArtifactForked says that the needs posted just before it are competing lines of work from one
// artifact.
type ArtifactForked struct {
	Artifact string   `json:"artifact"`
	Needs    []string `json:"needs"`
}

// EventType implements rules.Body.
func (ArtifactForked) EventType() string { return "artifact.forked" }

// Admit implements rules.Body.
func (b ArtifactForked) Admit(c *rules.Context) error {
	a, err := work.GetArtifact(&c.View, b.Artifact)
	if err != nil {
		return err
	}
	if len(b.Needs) == 0 {
		return rules.Invalid("a fork needs a subject for each line of work")
	}
	for i, id := range b.Needs {
		n, err := work.GetNeed(&c.View, id)
		if err != nil {
			return err
		}
		if state.Seq(id)+uint64(len(b.Needs)-i) != c.Seq || n.Parent != a.ID || n.Actor != c.Actor {
			return rules.Invalid("a fork must follow the needs that its actor posted with %s as their parent", a.ID)
		}
		listUnder(c, id)
	}
	say(c, a.ID, Remark{Word: Fork, Need: a.Need, Artifact: a.ID, Related: b.Needs})
	return nil
}

// ArtifactPruned marks a dead branch.
type ArtifactPruned struct {
	Artifact string `json:"artifact"`
	Reason   string `json:"reason"`
}

// EventType implements rules.Body.
func (ArtifactPruned) EventType() string { return "artifact.pruned" }

// Admit implements rules.Body.
func (b ArtifactPruned) Admit(c *rules.Context) error {
	if rules.Blank(b.Reason) {
		return rules.Invalid("pruning needs a reason")
	}
	a, err := artifactOf(c, b.Artifact, unheld)
	if err != nil {
		return err
	}
	if MarksOf(&c.View, a.ID).Cut {
		return rules.Refuse("already-pruned", "%s is pruned already; see why with: record show %[1]s", a.ID)
	}
	say(c, a.ID, Remark{Word: Prune, Need: a.Need, Artifact: a.ID, Text: b.Reason})
	changeMarks(c, a.ID, func(m *Marks) { m.Cut = true })
	return nil
}

// ArtifactGrafted says that the artifact submitted just before it is an original's bytes under
// another parent.
type ArtifactGrafted struct {
	Artifact string `json:"artifact"`
	Original string `json:"original"`
	Onto     string `json:"onto"`
	Reason   string `json:"reason"`
}

// EventType implements rules.Body.
func (ArtifactGrafted) EventType() string { return "artifact.grafted" }

// Admit implements rules.Body.
func (b ArtifactGrafted) Admit(c *rules.Context) error {
	if rules.Blank(b.Reason) {
		return rules.Invalid("a graft needs a reason")
	}
	a, err := justSubmitted(c, b.Artifact, b.Onto)
	if err != nil {
		return err
	}
	original, err := reusable(c, b.Original, Graft)
	if err != nil {
		return err
	}
	if Held(&c.View, original) {
		return rules.Refuse("held", "%s is on hold, and a graft of its result would not show that; wait for the hold to end", original.Need)
	}
	if b.Onto == original.ID || slices.Equal(work.ParentsOf(&c.View, original), a.Parents) {
		return rules.Invalid("%s must be grafted onto another parent than itself or the one it has", original.ID)
	}
	if a.ID == original.ID || a.Content != original.Content {
		return rules.Invalid("a graft must have the bytes of an earlier original, and %s is none for %s", original.ID, a.ID)
	}
	if a.Statement != original.Statement {
		return rules.Invalid("a graft must have the answer, source, vintage and fetched time of its original, %s", original.ID)
	}
	if err := checkMayShed(c, original); err != nil {
		return err
	}
	say(c, a.ID, Remark{Word: Graft, Need: a.Need, Artifact: a.ID, Text: b.Reason, Related: []string{original.ID, b.Onto}})
	listUnder(c, original.ID)
	grafts.Put(c.State, state.ID(original.ID)+state.ID(a.ID), a.ID)
	vetoed := MarksOf(&c.View, original.ID).vetoesOnBytes()
	changeMarks(c, a.ID, func(m *Marks) { m.Original, m.VetoedOriginals = original.ID, vetoed })
	followClaim(c, a.ID)
	return nil
}

// justSubmitted returns the one-file result that the actor's previous event recorded under parents.
func justSubmitted(c *rules.Context, id string, parents ...string) (work.Artifact, error) {
	a, err := work.GetArtifact(&c.View, id)
	if err != nil {
		return a, err
	}
	if state.Seq(id)+1 != c.Seq || a.Actor != c.Actor || a.Parts != 0 || a.Inputs != "" || !slices.Equal(a.Parents, parents) {
		return a, rules.Invalid("a graft or merge must follow its actor's submit of one file with the parents that it names")
	}
	if a.Status != work.Accepted {
		return a, rules.Refuse("not-a-result", "a graft or merge must be accepted at once, and this one would be %s; claim %s and submit instead", a.Status, a.Need)
	}
	return a, nil
}

func reusable(c *rules.Context, id, word string) (work.Artifact, error) {
	a, err := work.GetArtifact(&c.View, id)
	if err != nil {
		return a, err
	}
	return a, CheckReusable(a, word)
}

// CheckReusable refuses an artifact that was never accepted, so that a graft or merge cannot
// promote work that was refused or is still to be judged.
func CheckReusable(a work.Artifact, word string) error {
	if a.Status != work.Accepted && a.Status != Superseded {
		return rules.Refuse("not-a-result", "%s is %s, and a %s takes only results that were accepted", a.ID, a.Status, word)
	}
	return nil
}
