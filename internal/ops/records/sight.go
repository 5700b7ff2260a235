package records

import (
	"slices"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
)

// FindNeed returns the need with an id, unless v hides it.
func FindNeed(v *rules.View, id string) (work.Need, error) {
	if id = CleanID(id); v.Hides(id) {
		return work.Need{}, rules.NotFound("need", id)
	}
	return work.GetNeed(v, id)
}

// FindClaim returns the claim with an id, unless v hides it.
func FindClaim(v *rules.View, id string) (work.Claim, error) {
	if id = CleanID(id); v.Hides(id) {
		return work.Claim{}, rules.NotFound("claim", id)
	}
	return work.GetClaim(v, id)
}

// ClaimByToken returns the claim that a token was issued for, unless v hides it.
func ClaimByToken(v *rules.View, token string) (work.Claim, error) {
	k, err := work.ByToken(v, op.HashToken(token))
	if err == nil && v.Hides(k.ID) {
		return work.Claim{}, work.UnknownToken()
	}
	return k, err
}

// CheckOriginals refuses a file that is said to come from an artifact which v hides.
func CheckOriginals(v *rules.View, files []op.File) error {
	for _, f := range files {
		if id := CleanID(f.From); f.From != "" && v.Hides(id) {
			return rules.NotFound("artifact", id)
		}
	}
	return nil
}

// InSight leaves out the ids that v hides. It may reuse ids.
func InSight(v *rules.View, ids []string) []string {
	if v.Sight == nil {
		return ids
	}
	return slices.DeleteFunc(ids, v.Hides)
}

// IDInSight returns an id, or "" if v hides it.
func IDInSight(v *rules.View, id string) string {
	if v.Hides(id) {
		return ""
	}
	return id
}

// inSight names each member that a worker is shown, so that one which is added later stays hidden.
func (n Need) inSight(v *rules.View) Need {
	if v.Sight == nil {
		return n
	}
	shown := Need{
		ID: n.ID, Status: n.Status, Kind: n.Kind, Subject: n.Subject, Urgency: n.Urgency, Actor: n.Actor, Posted: n.Posted,
		Terms:  PressureTerms{Urgency: n.Terms.Urgency, Age: n.Terms.Age}, // the others count hidden needs
		Parent: IDInSight(v, n.Parent), After: InSight(v, n.After), WaitingOn: InSight(v, n.WaitingOn), Owner: n.Owner, Mission: n.Mission,
		Inputs: InSight(v, n.Inputs), Start: n.Start, Backoff: n.Backoff, Failures: n.Failures, AttemptsLeft: n.AttemptsLeft, NotBefore: n.NotBefore,
		Results: InSight(v, n.Results),
	}
	shown.Pressure, shown.Marks = shown.Terms.Urgency+shown.Terms.Age, MarksOn(v, shown.Results...)
	if !v.Hides(n.Claim) {
		shown.Claim, shown.Expires = n.Claim, n.Expires
	}
	if n.Hold != nil {
		shown.Hold = &Hold{Expires: n.Hold.Expires}
	}
	return shown
}

// inSight does the same for an artifact. Of an input, a worker learns what it is and not how it was made.
func (a Artifact) inSight(v *rules.View) Artifact {
	if v.Sight == nil {
		return a
	}
	shown := Artifact{
		ID: a.ID, Status: a.Status, Content: a.Content, Need: IDInSight(v, a.Need), Name: a.Name, Type: a.Type, Parents: InSight(v, a.Parents),
		Actor: a.Actor, Time: a.Time, Path: a.Path, Executable: a.Executable, Unstored: a.Unstored, Dropped: a.Dropped, Private: a.Private, Redacted: a.Redacted,
		Answer: a.Answer, Source: a.Source, Vintage: a.Vintage, Fetched: a.Fetched,
		Vetoed: a.Vetoed, Tainted: a.Tainted, Disputed: a.Disputed, Contested: a.Contested, Held: a.Held, Pruned: a.Pruned,
	}
	if !v.Hides(a.Claim) {
		shown.Claim, shown.Reason, shown.Review, shown.Attrs = a.Claim, a.Reason, a.Review, a.Attrs
	}
	return shown
}
