package claims

import (
	"slices"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

const attemptsInGrant = 20

// A Grant is a new claim, with its token and what its holder needs to know to start.
type Grant struct {
	records.Claim
	// Token proves the claim. It is given out only here: the ledger keeps nothing but its hash.
	Token   string `json:"token"`
	Kind    string `json:"kind"`
	Subject string `json:"subject"`
	// Parents are the artifacts to build on: the need's parent, and the results that it waited for.
	Parents []string `json:"parents"`
	// ParentResults are the results of the need that exposed this one, if a need did.
	ParentResults []string `json:"parent_results,omitempty"`
	// Marked gives the marks of those of Parents that have any.
	Marked map[string][]string `json:"marked,omitempty"`
	// Attempts are the latest twenty earlier claims on the need, oldest first.
	Attempts []records.Claim `json:"attempts"`
	// Handoff is the latest that an earlier claimant left.
	Handoff *records.Handoff `json:"handoff,omitzero"`
}

func grantView(v *rules.View, token string, events []rules.Event) (Grant, error) {
	e, granted := op.Last[work.ClaimGranted](events)
	k, err := work.GetClaim(v, state.MakeID('c', e.Seq))
	if err != nil {
		return Grant{}, err
	}
	// A retry gets the claim as it was granted, whatever became of it.
	k.ClaimGranted, k.Status, k.Reason, k.Ended, k.LastArtifact = granted, work.Live, "", 0, ""
	return grantOf(v, k, token)
}

func grantOf(v *rules.View, k work.Claim, token string) (Grant, error) {
	n, err := work.GetNeed(v, k.Need)
	if err != nil {
		return Grant{}, err
	}
	attempts := op.Collect(claimsInSight(v, k.Prev), attemptsInGrant, func(earlier work.Claim) records.Claim { return records.ClaimView(v, earlier) }).Items
	slices.Reverse(attempts)
	g := Grant{
		Claim: records.ClaimView(v, k), Token: token, Kind: n.Kind, Subject: n.Subject, Parents: records.InSight(v, work.DefaultParents(v, n)),
		Attempts: attempts, Handoff: handoffTo(v, k), Marked: map[string][]string{},
	}
	if above, err := work.GetNeed(v, n.Parent); err == nil {
		g.ParentResults = records.InSight(v, work.ResultsOf(v, above))
	}
	for _, id := range g.Parents {
		if marks := records.MarksOn(v, id); len(marks) > 0 {
			g.Marked[id] = marks
		}
	}
	return g, nil
}

func handoffTo(v *rules.View, k work.Claim) *records.Handoff {
	if r, ok := contest.HandoffTo(v, k); ok {
		return records.RemarkView(r).Handoff
	}
	return nil
}
