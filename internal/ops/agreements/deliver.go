package agreements

import (
	"context"
	"fmt"
	"slices"

	"github.com/record/record/internal/ops/due"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/actor"
	"github.com/record/record/internal/rules/agreement"
	"github.com/record/record/internal/rules/mail"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// DeliverCommitmentRequest hands in a commit for a commitment. A ledger cannot see the repository: the caller
// has checked that the commit is on Branch, as record agree deliver does.
type DeliverCommitmentRequest struct {
	Commitment string `json:"commitment"` // see [Ledger.GetCommitment]
	Commit     string `json:"commit"`     // in full
	Branch     string `json:"branch,omitzero"`
	// Old says that the commit was on the branch before the commitment was offered.
	Old bool `json:"old,omitzero"`
}

func (req DeliverCommitmentRequest) Uploads() []op.File {
	return []op.File{{Name: "commit.txt", Text: fmt.Sprintf("commit %s\nbranch %s\n", req.Commit, req.Branch)}}
}

// A Delivery is a delivered commitment, and what it set free.
type Delivery struct {
	Commitment
	Ready []Commitment `json:"ready"` // those that depend on it, and now wait for nothing
}

var DeliverCommitment = op.Def[DeliverCommitmentRequest, Delivery]{
	Name: "agree.deliver", Summary: "Deliver a commitment with a commit that is on the plan's target branch.", Access: op.WriteAccess,
	Prepare: func(ctx context.Context, l *op.Handle, req *DeliverCommitmentRequest) error {
		if err := agreement.CheckCommit(req.Commit); err != nil {
			return err
		}
		m, err := GetCommitment.Call(ctx, l, op.ID{ID: req.Commitment})
		req.Commitment = m.Agreement + "/" + m.ID
		return err
	},
	Plan: planDeliver,
	Reply: func(v *rules.View, req DeliverCommitmentRequest, _ []rules.Event) (Delivery, error) {
		return deliveryView(v, req.Commitment)
	},
}

func deliveryView(v *rules.View, ref string) (Delivery, error) {
	m, err := findCommitment(v, "", ref)
	g, _ := agreement.Stored(v, m.Agreement)
	all := CommitmentsOf(v, g, func(string, string) bool { return true })
	return Delivery{m, slices.DeleteFunc(all, func(later Commitment) bool {
		return later.Status != commitmentReady || !slices.Contains(later.DependsOn, m.ID)
	})}, err
}

func planDeliver(w op.Writing, req DeliverCommitmentRequest) error {
	if err := due.SettleDue(w); err != nil {
		return err
	}
	m, err := findCommitment(&w.View, w.Actor, req.Commitment)
	switch {
	case err != nil:
		return err
	case m.Need == "":
		return rules.Refuse("not-agreed", "%s is not accepted by all its parties; see: record agree show %[1]s", m.Agreement)
	case req.Branch != m.TargetBranch:
		return rules.Refuse("not-on-branch", "the commit was checked against %.200q, and the target branch of %s is %s", req.Branch, m.Agreement, m.TargetBranch)
	case m.Status == CommitmentDelivered && m.Commit == req.Commit:
		return nil
	}
	if g, lapsed := agreement.ReleaseDue(&w.View, m.Need); lapsed { // settleDue takes only so many at once
		if err := due.SettleVersion(w, g, g.Bound); err != nil {
			return err
		}
	}
	token := op.RandomToken()
	if err := w.Emit(claimToDeliver(w, m.Need, token)); err != nil {
		return err
	}
	if req.Old && m.Commit != req.Commit {
		return agreement.OldCommit(m.Agreement, m.ID, req.Commit, m.TargetBranch)
	}
	submitted := w.NextID('a')
	attrs := map[string]string{agreement.AttrCommit: req.Commit, agreement.AttrBranch: req.Branch}
	if err := results.PlanDelivery(w, results.SubmitRequest{Need: m.Need, Token: token, Files: req.Uploads(), Type: "commit", Attrs: attrs}); err != nil {
		return err
	}
	if a, _ := work.Artifacts.Get(w.State, state.ID(submitted)); a.Status != work.Accepted {
		return rules.Refuse(a.Status, "%s takes no result now; see why with: record show %[1]s", m.Need)
	}
	return announceDelivery(w, req.Commitment)
}

func claimToDeliver(w op.Writing, need, token string) rules.Body {
	for k := range actor.Claims(&w.View, w.Actor) {
		if k.Need == need {
			return actor.ClaimResumed{Claim: k.ID, TokenHash: op.HashToken(token)}
		}
	}
	n, _ := work.GetNeed(&w.View, need)
	return work.ClaimGranted{Need: need, TokenHash: op.HashToken(token), Expires: w.Now.Add(op.DefaultLease), Contest: n.Status == work.Vetoed}
}

func announceDelivery(w op.Writing, ref string) error {
	d, _ := deliveryView(&w.View, ref)
	for _, m := range d.Ready {
		if m.Owner == w.Actor {
			continue
		}
		if err := w.Emit(mail.Sent{To: m.Owner, About: m.Agreement, Text: fmt.Sprintf(
			"I have delivered %s as %.12s on %s. Your commitment %s/%s (%s) is ready.", ref, d.Commit, d.TargetBranch, m.Agreement, m.ID, m.Need)}); err != nil {
			return err
		}
	}
	if g, _ := agreement.Stored(&w.View, d.Agreement); g.Bound.Status != agreement.Completed && g.At(&w.View).Bound.Status == agreement.Completed {
		return w.Emit(agreement.Completion{Agreement: g.ID})
	}
	return nil
}
