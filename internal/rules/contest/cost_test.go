package contest_test

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/tidwall/btree"

	"github.com/record/record/chain"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/rules/rulebook"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/ledger"
)

// A meter is a stored state that counts the bytes that go in and out of it.
type meter struct {
	rows  btree.Map[string, []byte]
	bytes int
}

func (m *meter) Get(key string, use func([]byte)) error {
	value, ok := m.rows.Get(key)
	if m.bytes += len(key) + len(value); ok {
		use(value)
	}
	return nil
}

func (m *meter) Scan(from, to string, yield func(string, []byte) bool) error {
	m.rows.Ascend(from, func(key string, value []byte) bool {
		m.bytes += len(key) + len(value)
		return key < to && yield(key, value)
	})
	return nil
}

// replayCosts returns the bytes of rows that a replay has read and written, before each event and after the last.
func replayCosts(t *testing.T, lines [][]byte) []int {
	m := new(meter)
	s, costs := state.New(m), []int{0}
	for _, line := range lines {
		parsed, err := chain.ParseLine(line)
		ledgertest.Check(t, err)
		e, err := rulebook.Decode(parsed)
		ledgertest.Check(t, err)
		ledgertest.Check(t, rulebook.Apply(s, e))
		for key, value := range s.Drain().Rows {
			if m.bytes += len(key) + len(value); value == nil {
				m.rows.Delete(string(key))
			} else {
				m.rows.Set(string(key), bytes.Clone(value))
			}
		}
		s.Rebase(m)
		costs = append(costs, m.bytes)
	}
	return costs
}

// A pile is one need, and its first result, on which the same thing is done again and again.
type pile struct {
	bench
	need, first string
}

func (p pile) submit(req ledger.SubmitRequest) string {
	grant, err := p.Claim(p.t.Context(), ledger.ClaimRequest{Need: p.need, Contest: p.first != ""})
	ledgertest.Check(p.t, err)
	req.Need, req.Token = p.need, grant.Token
	a, err := first(p.Submit(p.t.Context(), req))
	ledgertest.Check(p.t, err)
	return a.ID
}

func (p pile) result(text string) string {
	return p.submit(ledger.SubmitRequest{Files: []ledger.File{{Text: text, At: "out.csv"}}})
}

func (p pile) rival() string { return p.result(p.Actor()) }

func (p pile) veto(id string) { p.ok(p.by("eve").Veto(p.t.Context(), on(id))) }

func (p pile) inMission() pile {
	p.ok(p.StartMission(p.t.Context(), ledger.StartMissionRequest{
		Name: "survey", Budget: ledger.Budget{Ceiling: "1000", Reserve: "1"}, Deadline: time.Hour, Attempts: 1000,
		Verifiers: ledger.Verifiers{{Builtin: "output"}, {Name: "sceptic", Actor: "eve"}}, Needs: []ledger.MissionNeed{{Kind: "gated", Subject: "wells"}},
	}))
	grant, err := p.Claim(p.t.Context(), ledger.ClaimRequest{Skills: []string{"gated"}})
	ledgertest.Check(p.t, err)
	p.ok(p.Unclaim(p.t.Context(), ledger.UnclaimRequest{Token: grant.Token}))
	return pile{bench: p.bench, need: grant.Need}
}

func TestAnEventCostsTheSameHoweverManyCameBeforeIt(t *testing.T) {
	ctx := t.Context()
	contested := func(p pile) pile { p.rival(); return p }
	vetoed := func(p pile) pile { p.veto(p.first); return p }
	for name, shape := range map[string]struct {
		start func(pile) pile
		round func(pile) // by a new voice each time
	}{
		"rival bytes": {nil, func(p pile) { p.rival() }},
		"rival answers with the same bytes": {nil, func(p pile) {
			p.submit(ledger.SubmitRequest{Files: []ledger.File{{Text: "log"}}, Answer: p.Actor(), Source: "s", Vintage: "v"})
		}},
		"rivals that are each replicated": {nil, func(p pile) { p.rival(); p.rival() }},
		"rivals that are each disputed":   {nil, func(p pile) { p.ok(p.by("eve").Dispute(ctx, on(p.rival()))) }},
		"rivals that are each vetoed":     {vetoed, func(p pile) { p.veto(p.rival()) }},
		"rivals that are each copied":     {nil, func(p pile) { p.add(p.Actor(), p.rival()) }},
		"replications":                    {nil, func(p pile) { p.result("412") }},
		"replications in a contest":       {contested, func(p pile) { p.result("412") }},
		"replications of a vetoed result": {vetoed, func(p pile) { p.result("412") }},
		"copies of a vetoed result":       {vetoed, func(p pile) { p.add("412", p.first) }},
		"failures":                        {contested, func(p pile) { p.submit(ledger.SubmitRequest{Failed: "offline"}) }},
		"confirmations":                   {nil, func(p pile) { p.ok(p.Confirm(ctx, on(p.first))) }},
		"disputes and confirmations": {nil, func(p pile) {
			p.ok(p.Dispute(ctx, on(p.first)))
			p.ok(p.by(p.Actor()+"b").Confirm(ctx, on(p.first)))
		}},
		"disputes of a result with many children": {nil, func(p pile) {
			p.add(p.Actor(), p.first)
			p.ok(p.Dispute(ctx, on(p.first)))
		}},
		"vetoes": {nil, func(p pile) { p.ok(p.Veto(ctx, on(p.first))) }},
		"vetoes that are lifted, among rivals": {nil, func(p pile) {
			p.rival()
			p.veto(p.first)
			p.ok(p.by("eve").Unveto(ctx, ledger.UnvetoRequest{Artifact: p.first}))
		}},
		"results that a gate rejects": {pile.inMission, func(p pile) { p.ok(p.by("eve").Dispute(ctx, on(p.rival()))) }},
		"one result that a gate rejects again": {pile.inMission, func(p pile) {
			p.ok(p.by("eve").JudgeResult(ctx, ledger.JudgeResultRequest{Result: p.result(" \n")}))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			made, err := first(b.Add(ctx, ledger.AddRequest{Subject: "wells", Files: []ledger.File{{Text: "412", At: "out.csv"}}}))
			ledgertest.Check(t, err)
			p := pile{b, made.Need, made.ID}
			if shape.start != nil {
				p = shape.start(p)
			}
			var ends []int // of every ten rounds
			for round := range 80 {
				shape.round(pile{b.by(fmt.Sprint("v", 100+round)), p.need, p.first})
				if round%10 == 9 {
					ends = append(ends, len(b.Lines()))
				}
			}
			costs := replayCosts(t, b.Lines())
			// Ids get a digit longer on the way.
			if early, late := costs[ends[1]]-costs[ends[0]], costs[ends[7]]-costs[ends[6]]; late > early+early/20 {
				t.Errorf("rounds 11 to 20 touched %d bytes of rows, and rounds 71 to 80 touched %d", early, late)
			}
		})
	}
}
