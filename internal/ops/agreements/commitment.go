package agreements

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/agreement"
	"github.com/record/record/internal/rules/state"
)

// recentAgreements bounds the agreements that are looked through for a bare name or a summary. Older
// ones count only while their window is open.
const recentAgreements = 100

func RecentAgreementsOf(v *rules.View, party string) iter.Seq[agreement.Agreement] {
	list := op.Collect(agreement.Of(v, party), recentAgreements, func(g agreement.Agreement) agreement.Agreement { return g })
	if !list.Cut {
		return slices.Values(list.Items)
	}
	oldest := state.Seq(list.Items[len(list.Items)-1].ID)
	for _, id := range agreement.Running(v) {
		if state.Seq(id) >= oldest {
			continue
		}
		if g, _ := agreement.Stored(v, id); party == "" || slices.Contains(g.Parties, party) {
			list.Items = append(list.Items, g)
		}
	}
	return slices.Values(list.Items)
}

// CommitmentsOf returns the commitments in force, or those on offer while none are.
func CommitmentsOf(v *rules.View, g agreement.Agreement, wanted func(id, need string) bool) (found []Commitment) {
	p := g.Offer
	if g.Bound.Number != 0 {
		p = g.Bound
	}
	for _, m := range p.Commitments {
		if !wanted(m.ID, p.Needs[m.ID]) {
			continue
		}
		if found == nil && g.Bound.Number != 0 {
			p = g.At(v).Bound
		}
		found = append(found, commitmentView(v, g.ID, p, m))
	}
	return found
}

// findCommitment takes a need's id, g9/name, or a name that says enough by itself.
func findCommitment(v *rules.View, asker, ref string) (Commitment, error) {
	ref = records.CleanID(ref)
	id, name, qualified := strings.Cut(ref, "/")
	named := func(id, need string) bool { return id == ref || need == ref && ref != "" || qualified && id == name }
	var found []Commitment
	if g, err := agreement.Stored(v, id); qualified && err == nil {
		found = CommitmentsOf(v, g, named)
	} else if g, ok := agreement.OfNeed(v, ref); ok {
		found = CommitmentsOf(v, g, named)
	} else if !qualified {
		for _, party := range []string{asker, ""} {
			for g := range RecentAgreementsOf(v, party) {
				found = append(found, CommitmentsOf(v, g, named)...)
			}
			if len(found) > 0 {
				break
			}
		}
	}
	return chooseCommitment(ref, found)
}

// chooseCommitment prefers one that can still be delivered, and then the newest.
func chooseCommitment(ref string, found []Commitment) (Commitment, error) {
	if len(found) == 0 {
		return Commitment{}, fmt.Errorf("%w; name one as g9/NAME or by its need, as in: record agree list", rules.NotFound("commitment", ref))
	}
	chosen, open := found[0], []string(nil)
	for _, m := range found {
		if m.Need != "" && m.Status != CommitmentDelivered && m.Status != CommitmentWithdrawn {
			chosen, open = m, append(open, m.Agreement+"/"+m.ID)
		}
	}
	if len(open) > 1 {
		return Commitment{}, records.Ambiguous(ref+" names several commitments", open)
	}
	return chosen, nil
}

var GetCommitment = op.Def[op.ID, Commitment]{
	Name: "commitment.get", Summary: "Show one commitment.", Access: op.ReadAccess,
	Read: func(r op.Reading, ref op.ID) (Commitment, error) {
		return findCommitment(r.View, r.Handle.Actor(), ref.ID)
	},
}
