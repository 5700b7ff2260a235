package missions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/mission"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// A MissionReport says what came of a mission. Each need is in one of Merged, Vetoed and Unfinished.
type MissionReport struct {
	Mission
	Merged     []GatedResult   `json:"merged"`
	Rejected   []GatedResult   `json:"rejected"`
	Vetoed     []Shortfall     `json:"vetoed"`
	Unfinished []Shortfall     `json:"unfinished"`
	Overruns   []records.Claim `json:"overruns"` // claims that reported a cost above their reservation
	PassRates  []PassRate      `json:"pass_rates"`
}

// A Shortfall is a need that did not merge, and why.
type Shortfall struct {
	Need    string `json:"need"`
	Status  string `json:"status"`
	Kind    string `json:"kind"`
	Subject string `json:"subject"`
	Reason  string `json:"reason"`
}

// A PassRate counts one verifier's verdicts.
type PassRate struct {
	Verifier string  `json:"verifier"`
	Passed   int     `json:"passed"`
	Judged   int     `json:"judged"`
	Rate     float64 `json:"rate"` // zero if it judged nothing
}

var ReportMission = op.Def[op.ID, MissionReport]{
	Name: "mission.report", Summary: "Say what a mission merged, rejected, vetoed and left unfinished.", Access: op.ReadAccess, Slow: true,
	Read: func(r op.Reading, ref op.ID) (MissionReport, error) {
		m, err := records.FindMission(r.View, ref.ID)
		if err != nil {
			return MissionReport{}, err
		}
		report := MissionReport{Mission: missionView(r.View, m)}
		m = m.Now(r.View)
		for id := range mission.Members(r.View, m.ID) {
			n, _ := work.GetNeed(r.View, id)
			report.addNeed(r.View, m, n)
			for k := range work.ClaimsFrom(r.View, n.LastClaim) {
				if k.Cost.Above(k.Reserve) {
					report.Overruns = append(report.Overruns, records.ClaimView(r.View, k))
				}
			}
		}
		report.addReviews(r.View, m)
		return report, nil
	},
}

func (report *MissionReport) addNeed(v *rules.View, m mission.Mission, n work.Need) {
	short := Shortfall{Need: n.ID, Status: n.Status, Kind: n.Kind, Subject: n.Subject}
	switch objection := objectionTo(v, m, n); {
	case objection != "":
		short.Reason = objection
		report.Vetoed = append(report.Vetoed, short)
	case n.Status == work.Fulfilled:
		report.Merged = append(report.Merged, gatedResultView(v, n.Result))
	case n.Status == work.Open && m.Exhausted():
		short.Reason = fmt.Sprintf("budget: %s is left, and a claim reserves %s", m.Available(), m.Budget.Reserve)
		report.Vetoed = append(report.Vetoed, short)
	default:
		short.Reason = whyUnfinished(v, m, n)
		report.Unfinished = append(report.Unfinished, short)
	}
}

// objectionTo says why a result that passed the gate must not be merged after all, if it must not.
func objectionTo(v *rules.View, m mission.Mission, n work.Need) string {
	if n.Status != work.Fulfilled && n.Status != work.Vetoed {
		return ""
	}
	for _, id := range work.ResultsOf(v, n) {
		a, _ := work.GetArtifact(v, id)
		for _, r := range contest.Objections(v, a) {
			if r.Word == contest.Veto {
				return fmt.Sprintf("veto: %s vetoed %s: %s", r.Actor, r.Artifact, r.Text)
			}
			if !wasOutvoted(v, m, a, r) {
				return fmt.Sprintf("dispute: %s disputed %s: %s", r.Actor, r.Artifact, cmp.Or(r.Text, r.Source))
			}
		}
		switch marks := contest.MarksOf(v, id); {
		case marks.Tainted():
			return fmt.Sprintf("veto: %s is built on vetoed or rejected work", id)
		case marks.Pruned():
			return fmt.Sprintf("prune: %s is on a dead branch", id)
		case contest.Contested(v, a):
			return fmt.Sprintf("contest: %s repeats a result of %s that has a rival", id, contest.RivalledIn(v, a))
		}
	}
	return ""
}

// wasOutvoted tells a verifier's no to this very result, which the quorum has weighed, from any other dispute.
func wasOutvoted(v *rules.View, m mission.Mission, a work.Artifact, dispute contest.Remark) bool {
	review, _ := mission.ReviewOf(v, a)
	disputed, _ := work.GetArtifact(v, dispute.Artifact)
	return disputed.First() == a.First() && state.Seq(dispute.ID) < review.Decided && m.SeatOf(v, dispute.Author) >= 0
}

func whyUnfinished(v *rules.View, m mission.Mission, n work.Need) string {
	k, _ := work.GetClaim(v, n.LastClaim)
	var lastAttempt string
	if k.Reason != "" {
		lastAttempt = fmt.Sprintf("; the last attempt, %s, is %s: %s", k.ID, k.Status, k.Reason)
	}
	switch {
	case n.Status == work.Pending:
		a, _ := work.GetArtifact(v, mission.PendingFor(v, n))
		return a.ID + " awaits " + strings.Join(records.ReviewView(v, a).Awaits, ", ")
	case n.Status == work.Claimed:
		return k.Actor + " works on it, under " + k.ID
	case n.Status == work.Contested:
		return "its results disagree: " + strings.Join(work.Results(v, n), ", ")
	case n.Status == work.Stopped:
		return "it was stopped"
	case n.Status == work.Parked:
		return "it has no attempts left" + lastAttempt
	case n.Waits > 0:
		return "it waits for " + strings.Join(work.WaitingOn(v, n), ", ")
	case v.Now >= m.Deadline:
		return "the deadline passed" + lastAttempt
	}
	return "it awaits a claim" + lastAttempt
}

func (report *MissionReport) addReviews(v *rules.View, m mission.Mission) {
	for _, verifier := range m.Verifiers {
		report.PassRates = append(report.PassRates, PassRate{Verifier: verifier.Label()})
	}
	for review := range mission.Reviews(v, m.ID) {
		if a, _ := work.GetArtifact(v, review.Result); a.Status == work.Rejected {
			report.Rejected = append(report.Rejected, gatedResultView(v, a.ID))
		}
		for _, verdict := range review.Verdicts {
			at := slices.IndexFunc(report.PassRates, func(p PassRate) bool { return p.Verifier == verdict.Verifier })
			if at < 0 {
				continue
			}
			rate := &report.PassRates[at]
			if rate.Judged++; verdict.Pass {
				rate.Passed++
			}
			rate.Rate = float64(rate.Passed) / float64(rate.Judged)
		}
	}
}
