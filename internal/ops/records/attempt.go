package records

import (
	"maps"
	"time"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/mission"
	"github.com/record/record/internal/rules/work"
)

// A Claim is one attempt at a need.
type Claim struct {
	ID string `json:"id"`
	// Status is live, or how it ended: fulfilled, failed, lapsed, released, revoked, handed-off or
	// stopped. In a mission it is pending until the gate makes it fulfilled or rejected.
	Status    string            `json:"status"`
	Need      string            `json:"need"`
	Actor     string            `json:"actor"`
	Granted   time.Time         `json:"granted"`
	Renewed   time.Time         `json:"renewed,omitzero"` // when Expires last moved
	Expires   time.Time         `json:"expires"`
	Ended     time.Time         `json:"ended,omitzero"`
	Reason    string            `json:"reason,omitzero"`
	Contest   bool              `json:"contest,omitzero"`
	Artifacts []string          `json:"artifacts,omitempty"` // all that was submitted under it
	Attrs     map[string]string `json:"attrs,omitempty"`
	Signer    *Signer           `json:"signer,omitzero"`
	Account
}

// ClaimView takes a claim that is up to date, as work.GetClaim returns it.
func ClaimView(v *rules.View, k work.Claim) Claim {
	view := Claim{
		ID: k.ID, Status: k.Status, Need: k.Need, Actor: k.Actor, Granted: k.Granted.Std(), Expires: k.Expires.Std(),
		Renewed: k.Renewed.Std(), Ended: k.Ended.Std(), Reason: k.Reason, Contest: k.Contest, Attrs: maps.Clone(k.Attrs), Account: accountView(k), Signer: SignerOf(v, k.ID),
	}
	if v.Sight != nil && (k.Status == work.Stopped || k.Status == work.Revoked) {
		view.Reason = "" // another actor's words
	}
	for _, a := range work.ArtifactsOf(v, k) {
		view.Artifacts = append(view.Artifacts, a.ID)
	}
	return view
}

func ClaimByID(v *rules.View, id string) (Claim, error) {
	k, err := FindClaim(v, id)
	if err != nil {
		return Claim{}, err
	}
	return ClaimView(v, k), nil
}

// An Account is a claim's part in a mission's budget. Outside a mission it has at most a cost.
type Account struct {
	Mission  string    `json:"mission,omitzero"`
	Deadline time.Time `json:"deadline,omitzero"` // no lease reaches past it
	Reserve  Amount    `json:"reserve,omitzero"`
	Spent    Amount    `json:"spent,omitzero"`   // drawn on the reservation
	Left     Amount    `json:"left,omitzero"`    // of the reservation, while the claim is live
	Cost     Amount    `json:"cost,omitzero"`    // as reported
	Charged  Amount    `json:"charged,omitzero"` // once the claim has ended
	Overrun  Amount    `json:"overrun,omitzero"` // the part of Cost that is past the reservation
}

func accountView(k work.Claim) Account {
	view := Account{Mission: k.Mission, Reserve: Amount(k.Reserve), Spent: Amount(k.Spent), Cost: Amount(k.Cost)}
	if k.Mission == "" {
		return view
	}
	if k.Cost.Above(k.Reserve) {
		view.Overrun = Amount(k.Cost.Minus(k.Reserve))
	}
	if view.Deadline = k.Deadline.Std(); k.Status == work.Live {
		view.Left = Amount(k.Reserve.Minus(k.Spent))
	} else {
		view.Charged = Amount(mission.Charge(k))
	}
	return view
}
