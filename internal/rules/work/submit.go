package work

import (
	"cmp"
	"slices"
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/gate"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/text/amount"
)

// ArtifactSubmitted records bytes under a claim. Files that are submitted together are consecutive
// events of one change, and take effect with the last.
type ArtifactSubmitted struct {
	artifact.Record
	Status   string         `json:"status"`          // what Judge says; stated so that the chain reads without a replay
	Mode     string         `json:"mode,omitzero"`   // Partial or Failed; none offers a result
	Reason   string         `json:"reason,omitzero"` // of a failure
	Part     int            `json:"part,omitzero"`   // this is file Part of Parts, if there are several
	Parts    int            `json:"parts,omitzero"`
	Findings []gate.Finding `json:"findings,omitempty"`
	Cost     amount.Amount  `json:"cost,omitzero"` // of all the work under the claim so far
	// Inputs is a list whose artifacts are parents too. InputsChanged repeats what that list says.
	Inputs        string `json:"inputs,omitzero" since:"2"`
	InputsChanged bool   `json:"inputs_changed,omitzero" since:"2"`
	// Late marks an output of an imported job that was reported after the job's end was.
	Late bool `json:"late,omitzero" since:"2"`
	// Blank says that the bytes of a pending result are only white space, which no rule can see.
	Blank bool `json:"blank,omitzero" since:"2"`
	// Private asks a server to keep the bytes to the writer's voice and to admins.
	Private bool `json:"private,omitzero" since:"2"`
	Placement
	Statement
	Provenance
}

// A Statement is a short answer, and what it rests on.
type Statement struct {
	Answer  string     `json:"answer,omitzero"`
	Source  string     `json:"source,omitzero"`
	Vintage string     `json:"vintage,omitzero"`
	Fetched rules.Time `json:"fetched,omitzero"`
}

// Words is the answer in the form in which answers are compared.
func (s Statement) Words() string { return strings.Join(strings.Fields(s.Answer), " ") }

// EventType implements rules.Body.
func (ArtifactSubmitted) EventType() string { return "artifact.submitted" }

// Judge returns the status of what actor submits under claim k. k and n must be up to date.
func Judge(k Claim, n Need, actor, mode string) string {
	switch {
	case n.Status == Stopped:
		return Stopped
	case k.Status != Live:
		return LeaseLost
	case n.HeldAgainst(actor):
		return Held
	case mode != "":
		return mode
	case n.Mission != "":
		return Pending
	}
	return Accepted
}

// CheckIssuedFor refuses a claim on another need.
func CheckIssuedFor(k Claim, need string) error {
	if k.Need != need {
		return rules.Refuse("unknown-token", "the token was never issued for %s: it belongs to a claim on %s", need, k.Need)
	}
	return nil
}

// Admit implements rules.Body.
func (b ArtifactSubmitted) Admit(c *rules.Context) error {
	if err := b.check(); err != nil {
		return err
	}
	n, err := Touch(c, b.Need)
	if err != nil {
		return err
	}
	k, err := proven(&c.View, b.Claim, b.TokenHash)
	if err != nil {
		return err
	}
	if err := CheckIssuedFor(k, b.Need); err != nil {
		return err
	}
	if b.Late {
		return b.admitLate(c, k, n)
	}
	if due := Judge(k, n, c.Actor, b.Mode); b.Status != due {
		return rules.Refuse("wrong-status", "the artifact is marked %.40q, but its claim %s is %s, so it must be %s", b.Status, k.ID, k.Status, due)
	}
	a := Artifact{ArtifactSubmitted: b, ID: c.NewID('a'), Author: c.Author, Time: c.Now, Prev: k.LastArtifact}
	if err := checkPart(c, a); err != nil {
		return err
	}
	if k, err = reportCost(k, b.Cost); err != nil {
		return err
	}
	if err := store(c, a, k); err != nil {
		return err
	}
	switch {
	case b.Part < b.Parts:
		c.Expect(b)
	case b.Status == Failed:
		SaveNeed(c, EndClaim(c, n, Failed, b.Reason))
	case b.Status == Accepted:
		Accept(c, EndClaim(c, n, Fulfilled, ""), a.First())
	case b.Status == Pending:
		if n = EndClaim(c, n, Pending, ""); !n.Answered() {
			n.Status = Pending
		}
		SaveNeed(c, n)
	}
	return nil
}

func (b ArtifactSubmitted) check() error {
	if err := b.Validate(); err != nil {
		return rules.Invalid("%v", err)
	}
	if b.Mode != "" && b.Mode != Partial && b.Mode != Failed {
		return rules.Invalid("there is no mode %.40q", b.Mode)
	}
	if (b.Mode == Failed) == rules.Blank(b.Reason) {
		return rules.Invalid("a failure, and nothing else, must give a reason")
	}
	if b.Answer != "" && (rules.Blank(b.Answer) || rules.Blank(b.Source) || rules.Blank(b.Vintage) || b.Fetched == 0) {
		return rules.Invalid("an answer needs its source and its vintage, and cannot be blank")
	}
	if slices.ContainsFunc(b.Findings, func(f gate.Finding) bool { return rules.Blank(f.Text) }) {
		return rules.Invalid("a finding must say something")
	}
	if repeats(b.Parents) {
		return rules.Invalid("a parent is listed twice")
	}
	if b.Path != "" && !ValidPath(b.Path) {
		return rules.Invalid("%.200q is no path from the top of a workspace: it must be names joined by /, with no . or .. among them", b.Path)
	}
	if b.Type != "" {
		return rules.CheckName("type", b.Type)
	}
	return nil
}

// checkPart refuses a file that does not take its turn among those submitted together.
func checkPart(c *rules.Context, a Artifact) error {
	if (a.Part != 0 || a.Parts != 0) && (a.Part < 1 || a.Part > a.Parts || a.Parts < 2) {
		return rules.Invalid("there is no file %d of %d", a.Part, a.Parts)
	}
	prev, _ := Artifacts.Peek(c.State, state.IDAt('a', c.Seq-1))
	continues := a.Part == prev.Part+1 && a.Parts == prev.Parts && a.Claim == prev.Claim &&
		a.Status == prev.Status && a.Mode == prev.Mode && a.Actor == prev.Actor
	if (a.Part > 1 || prev.Part < prev.Parts) && !continues {
		return rules.Invalid("files submitted together must follow each other in order, under one claim and with one status")
	}
	return nil
}

func store(c *rules.Context, a Artifact, k Claim) error {
	if err := cmp.Or(linkParents(c, a.Parents, a.ID), useList(c, a)); err != nil {
		return err
	}
	Artifacts.Put(c.State, state.ID(a.ID), a)
	key := append(append(append(make([]byte, 0, 48), a.Digest[:]...), state.ID(k.ID)...), state.ID(a.ID)...)
	byDigest.Put(c.State, state.KeyOf(key), a.ID)
	retally(c, 'a', "", a.Status)
	stored := Claims.Edit(c.State, state.ID(k.ID))
	stored.LastArtifact, stored.Cost = a.ID, k.Cost
	return a.note(c, a.ID)
}
