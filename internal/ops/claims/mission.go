package claims

import (
	"cmp"

	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/mission"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/text/amount"
)

// A missionWish is what a claim asks of missions.
type missionWish struct {
	only    string
	reserve amount.Amount
}

// noMission stands for one that a worker names in vain. It is not told which missions there are.
const noMission = "none"

func (req ClaimRequest) wish(v *rules.View) (wish missionWish, err error) {
	if wish.reserve, err = req.Reserve.Parse("reservation"); err != nil {
		return wish, err
	}
	if wish.reserve == amount.Zero {
		return wish, rules.Invalid("a reservation must be above zero")
	}
	if req.Mission != "" {
		m, err := records.FindMission(v, req.Mission)
		if wish.only = m.ID; err != nil && v.Sight != nil {
			wish.only, err = noMission, nil
		}
		return wish, err
	}
	return wish, nil
}

func (wish missionWish) reserveIn(m mission.Mission) amount.Amount {
	return cmp.Or(wish.reserve, m.Budget.Reserve)
}

// pools returns the pools to claim from, and the missions that were left out for their budget.
func (wish missionWish) pools(v *rules.View, actor string) (pools []work.Pool, short []mission.Mission) {
	if wish.only == "" {
		pools = []work.Pool{work.Anyone, work.OwnedBy(actor)}
	}
	for m := range mission.Unfinished(v) {
		switch {
		case wish.only != "" && wish.only != m.ID:
		case wish.reserveIn(m).Above(m.Available()):
			short = append(short, m)
		default:
			pools = append(pools, work.OfMission(m.ID))
		}
	}
	return pools, short
}

// overBudget gives the refusal of the first of some missions that has a need of the kinds.
func (wish missionWish) overBudget(v *rules.View, short []mission.Mission, kinds []string) error {
	for _, m := range short {
		if HasReadyNeed(v, m, kinds) {
			return m.CheckFits(wish.reserveIn(m))
		}
	}
	return nil
}

func HasReadyNeed(v *rules.View, m mission.Mission, kinds []string) bool {
	return len(work.Top(v, work.Search{Pools: []work.Pool{work.OfMission(m.ID)}, Kinds: kinds, Limit: 1})) > 0
}
