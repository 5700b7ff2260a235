package ledger_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
	"github.com/record/record/lineage"
)

func graphOf(t *testing.T, l *ledgertest.Ledger, req ledger.LineageRequest) *lineage.Graph {
	t.Helper()
	g, err := l.Lineage(t.Context(), req)
	ledgertest.Check(t, err)
	g.Title = ""
	return g
}

// playAtRandom makes a number of moves, some of which the rules refuse, and calls after for each.
func playAtRandom(t *testing.T, l *ledgertest.Ledger, moves int, after func()) {
	random := rand.New(rand.NewPCG(3, 0))
	needs, grants := []string{l.Post("the first")}, []ledger.Grant{}
	things := []string{needs[0]}
	for i := range moves {
		l.Clock.Step(time.Duration(1+random.IntN(240)) * time.Second)
		switch move := random.IntN(4); {
		case move == 0:
			req := ledger.PostNeedRequest{Kind: "count", Subject: fmt.Sprint(i), Parent: things[random.IntN(len(things))]}
			if random.IntN(4) == 0 {
				req.After = []string{needs[random.IntN(len(needs))]}
			}
			n, err := l.PostNeed(t.Context(), req)
			ledgertest.Check(t, err)
			needs, things = append(needs, n.ID), append(things, n.ID)
		case move == 1 || len(grants) == 0:
			if grant, err := l.Claim(t.Context(), ledger.ClaimRequest{}); err == nil {
				grants = append(grants, grant)
			}
		default:
			req := ledgertest.Result(grants[max(0, len(grants)-1-random.IntN(2))], fmt.Sprint(i))
			if random.IntN(4) == 0 {
				req.Failed = "no luck"
			}
			if kept, _ := l.Submit(t.Context(), req); len(kept.Artifacts) > 0 {
				things = append(things, kept.Artifacts[0].ID)
			}
		}
		after()
	}
}

func TestLineageAtGivesWhatAReaderSawThen(t *testing.T) {
	l := ledgertest.New(t)
	type sighting struct {
		at    ledger.LineageRequest
		graph *lineage.Graph
	}
	var seen []sighting
	playAtRandom(t, l, 50, func() {
		now := graphOf(t, l, ledger.LineageRequest{})
		seen = append(seen, sighting{ledger.LineageRequest{AtTime: l.Clock.Now()}, now})
		log, err := l.Log(t.Context(), ledger.LogRequest{Limit: 1})
		ledgertest.Check(t, err)
		if latest := log.Items[0]; latest.Time.Equal(l.Clock.Now()) {
			seen = append(seen, sighting{ledger.LineageRequest{AtSeq: latest.Seq}, now})
		}
	})
	l.Clock.Step(time.Hour)
	for _, s := range seen {
		if diff := cmp.Diff(s.graph, graphOf(t, l, s.at)); diff != "" {
			t.Fatalf("at %d, %v:\n%s", s.at.AtSeq, s.at.AtTime, diff)
		}
	}
	_, err := l.Lineage(t.Context(), ledger.LineageRequest{AtSeq: 2, AtTime: l.Clock.Now()})
	ledgertest.WantCode(t, err, "invalid")
}

// The whole graph is read from each node's own row, and a selection also from the links that lead
// down. They must agree.
func TestLineageReadsTheSameFromEitherEnd(t *testing.T) {
	l := ledgertest.New(t)
	playAtRandom(t, l, 80, func() {})
	whole := graphOf(t, l, ledger.LineageRequest{})
	if len(whole.Edges) < 40 {
		t.Fatalf("only %d edges to test with", len(whole.Edges))
	}
	for _, n := range whole.Nodes {
		sel := lineage.Selection{Focus: []string{n.ID}, Up: new(1), Down: new(3)}
		want, err := lineage.Select(whole.Source(), sel)
		ledgertest.Check(t, err)
		want.Ledger, want.Title = whole.Ledger, ""
		if diff := cmp.Diff(want, graphOf(t, l, ledger.LineageRequest{Selection: sel})); diff != "" {
			t.Fatalf("around %s:\n%s", n.ID, diff)
		}
	}
}

func TestLineageShowsALapseAndLateWork(t *testing.T) {
	l := ledgertest.New(t)
	need := l.Post("count the birds")
	slow := l.By("ben").Take(need)
	l.Clock.Step(time.Hour)
	want := []lineage.Attempt{{Claim: slow.ID, Actor: "ben", Status: "lapsed", Reason: "the lease ran out"}}
	if n := graphOf(t, l, ledger.LineageRequest{}).Nodes[0]; n.Status != "open" || !cmp.Equal(n.Attempts, want) {
		t.Errorf("got %+v", n)
	}
	l.Fulfil(l.Take(need), "12")
	_, err := l.By("ben").Submit(t.Context(), ledgertest.Result(slow, "11"))
	ledgertest.WantCode(t, err, "lease-lost")

	reply, err := l.Call(t.Context(), "lineage", []byte(`{"status":["lease-lost"]}`))
	ledgertest.Check(t, err)
	encoded, err := json.Marshal(reply)
	ledgertest.Check(t, err)
	var g lineage.Graph
	if ledgertest.Check(t, json.Unmarshal(encoded, &g)); len(g.Nodes) != 1 || g.Nodes[0].Claim != slow.ID || g.Cut.Status != 2 {
		t.Errorf("got %s", encoded)
	}
}

func TestLineageSaysWhyWorkWasRedactedOrRejected(t *testing.T) {
	l := ledgertest.New(t)
	secret := l.Fulfil(l.Take(l.Post("list the patients")), "names")
	_, err := l.Redact(t.Context(), ledger.RedactRequest{ID: secret.ID, Reason: "personal data"})
	ledgertest.Check(t, err)
	want := []lineage.Remark{{Mark: "redacted", Actor: "ana", Reason: "personal data"}}
	if n := graphOf(t, l, ledger.LineageRequest{}).Nodes[1]; !n.Redacted || !cmp.Equal(n.Remarks, want) {
		t.Errorf("got %+v", n)
	}

	var budget ledger.Budget
	ledgertest.Check(t, json.Unmarshal([]byte(`{"ceiling":"5","reserve":"1"}`), &budget))
	_, err = l.StartMission(t.Context(), ledger.StartMissionRequest{
		Name: "survey", Budget: budget, Deadline: time.Hour, Needs: []ledger.MissionNeed{{Kind: "count", Subject: "moths"}},
	})
	ledgertest.Check(t, err)
	empty := l.By("ben").Fulfil(l.By("ben").Take(""), " ")
	_, err = l.JudgeResult(t.Context(), ledger.JudgeResultRequest{Result: empty.ID})
	ledgertest.Check(t, err)
	g := graphOf(t, l, ledger.LineageRequest{Selection: lineage.Selection{Status: []string{"rejected"}}})
	if len(g.Nodes) != 1 || !strings.Contains(g.Nodes[0].Reason, "no cost was reported") {
		t.Errorf("got %+v", g.Nodes)
	}
}

func TestLineageAtSpillsALongHistory(t *testing.T) {
	l, err := ledger.Open(t.Context(), ledgertest.Large(t, 50_200), ledger.Options{})
	ledgertest.Check(t, err)
	defer l.Close()
	g, err := l.Lineage(t.Context(), ledger.LineageRequest{AtSeq: 50_011, Selection: lineage.Selection{Focus: []string{"a50005"}}})
	ledgertest.Check(t, err)
	if last := g.Nodes[len(g.Nodes)-1]; len(g.Nodes) != 6 || last.ID != "a50011" || g.Cut.Beyond != 0 {
		t.Errorf("got %+v", g)
	}
}
