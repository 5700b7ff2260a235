package contest_test

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

var modelSeeds = flag.Uint64("seeds", 25, "how many random histories the model test plays")

const movesInHistory = 60

// A move is one command, by one of three voices under one of its names.
type move struct {
	word, actor string
	about       string // an artifact or a need
	made        ledger.Artifact
	code        string // of its refusal
}

func (m move) voice() string { return voiceOf(m.actor) }

func voiceOf(actor string) string {
	voice, _, _ := strings.Cut(actor, "/")
	return voice
}

// A player makes moves at random, from few answers, bytes and paths, so that they meet again and again.
type player struct {
	*rand.Rand
	t      *testing.T
	ledger *ledgertest.Ledger
	late   []ledger.Grant // claims that were left live
}

func oneOf[T any](p *player, all ...T) (one T) {
	if len(all) == 0 {
		return one
	}
	return all[p.IntN(len(all))]
}

func (p *player) file() ledger.File {
	return ledger.File{Text: oneOf(p, "x", "y", "z", "z", " \n"), At: oneOf(p, "", "", "out.csv", "other.csv")}
}

func (p *player) result(g ledger.Grant) ledger.SubmitRequest {
	req := ledger.SubmitRequest{Need: g.Need, Token: g.Token, Files: []ledger.File{p.file()}, Cost: oneOf[ledger.Amount](p, "1", "1", "1", "1", "1000000")}
	if p.IntN(8) == 0 {
		req.Files = append(req.Files, p.file())
	}
	if p.IntN(2) == 0 {
		req.Answer, req.Source, req.Vintage = oneOf(p, "412", "412 ", "415", "413"), "s", "v"
	}
	return req
}

func first(s ledger.Submission, err error) (ledger.Artifact, error) {
	if len(s.Artifacts) == 0 {
		return ledger.Artifact{}, err
	}
	return s.Artifacts[0], err
}

// needWhere steers a move to a need on which it means something, if there is one.
func (w world) needWhere(p *player, otherwise ledger.Need, fits func(ledger.Need) bool) ledger.Need {
	if id := oneOf(p, slices.DeleteFunc(slices.Clone(w.needIDs), func(id string) bool { return !fits(w.needs[id]) })...); id != "" {
		return w.needs[id]
	}
	return otherwise
}

func (p *player) play(w world) move {
	m := move{actor: oneOf(p, "ana", "ben", "cy") + oneOf(p, "", "", "/1", "/2")}
	// The first three needs are the mission's and two that were posted, where most of the play is.
	n, a := w.needs[oneOf(p, oneOf(p, w.needIDs[:3]...), oneOf(p, w.needIDs[1:3]...), oneOf(p, w.needIDs...))], w.artifacts[oneOf(p, w.artifactIDs...)]
	m.word = oneOf(p, "answer", "answer", "answer", "answer", "answer", "claim", "claim", "submit", "submit", "add", "add", "post", "confirm", "confirm",
		"dispute", "veto", "unveto", "resolve", "resolve", "resolve", "merge", "merge", "graft", "hold", "stop", "stop", "judge", "prune")
	switch m.word {
	case "resolve", "merge":
		n = w.needWhere(p, n, func(n ledger.Need) bool { return n.Status == "contested" })
	case "stop":
		n = w.needWhere(p, n, func(n ledger.Need) bool { return n.Claim != "" && len(n.Results) > 0 })
	case "veto", "dispute":
		held := w.needWhere(p, ledger.Need{}, func(n ledger.Need) bool { return n.Hold != nil })
		a = w.artifacts[oneOf(p, append(w.standing(held.ID), a.ID)...)]
	case "add":
		m.actor = cmp.Or(w.claims[w.needs[w.needIDs[0]].Claim].Actor, m.actor)
	}
	ctx, l := p.t.Context(), p.ledger.As(m.actor)
	var err error
	switch m.about = a.ID; m.word {
	case "answer", "claim":
		var g ledger.Grant
		if g, err = l.Claim(ctx, ledger.ClaimRequest{Need: n.ID, Contest: len(n.Results) > 0, Lease: time.Minute}); err == nil && m.word == "answer" {
			m.made, err = first(l.Submit(ctx, p.result(g)))
		} else if err == nil {
			p.late = append(p.late, g)
		}
	case "submit":
		if last := len(p.late) - 1; last >= 0 {
			g := p.late[last]
			m.actor, p.late = g.Actor, p.late[:last]
			m.made, err = first(p.ledger.As(g.Actor).Submit(ctx, p.result(g)))
		}
	case "add":
		req := ledger.AddRequest{Subject: "more", Files: []ledger.File{p.file()}}
		if a.ID != "" && p.IntN(3) > 0 {
			req.Parents = []string{a.ID}
		}
		m.made, err = first(l.Add(ctx, req))
	case "post":
		_, err = l.PostNeed(ctx, ledger.PostNeedRequest{Kind: "count", Subject: "next", Parent: oneOf(p, "", n.ID), After: []string{n.ID}, Token: oneOf(p, "", oneOf(p, p.late...).Token)})
	case "confirm":
		m.about = oneOf(p, append(w.pending(), a.ID)...)
		_, err = l.Confirm(ctx, on(m.about))
	case "dispute":
		_, err = l.Dispute(ctx, on(a.ID))
	case "veto":
		_, err = l.Veto(ctx, on(a.ID))
	case "unveto":
		_, err = l.Unveto(ctx, ledger.UnvetoRequest{Artifact: a.ID})
	case "resolve":
		m.about = oneOf(p, append(w.standing(n.ID), a.ID)...)
		_, err = l.Resolve(ctx, ledger.ResolveRequest{Need: w.artifacts[m.about].Need, Pick: m.about, Reason: "r"})
	case "merge":
		sides, with := slices.Concat(w.standing(n.ID), w.standing(n.ID), ids(a.ID)), p.result(ledger.Grant{})
		m.made, err = l.Merge(ctx, ledger.MergeRequest{A: oneOf(p, sides...), B: oneOf(p, sides...), With: &with.Files[0], Answer: with.Answer, Source: with.Source, Vintage: with.Vintage})
	case "graft":
		m.made, err = l.Graft(ctx, ledger.GraftRequest{Artifact: a.ID, Onto: oneOf(p, w.artifactIDs...), Reason: "r"})
	case "hold":
		_, err = l.Hold(ctx, ledger.HoldRequest{Need: n.ID, Reason: "r", For: 40 * time.Second})
	case "stop":
		if n.Claim != "" || n.Status == "contested" && p.IntN(3) == 0 {
			_, err = l.Stop(ctx, ledger.StopRequest{Need: n.ID, Reason: "r", Cascade: p.IntN(2) == 0})
		}
	case "judge":
		_, err = l.JudgeResult(ctx, ledger.JudgeResultRequest{Result: oneOf(p, w.pending()...)})
	case "prune":
		if p.IntN(3) == 0 {
			_, err = l.Prune(ctx, ledger.PruneRequest{Artifact: a.ID, Reason: "r"})
		}
	}
	p.ledger.Clock.Step(time.Duration(p.IntN(12)) * time.Second)
	if m.code = ledger.Code(err); m.code == "failed" || m.code == "damaged" {
		p.t.Fatal(err)
	}
	return m
}

// No sequence of commands by one voice can make its own result stand, unmarked, against another voice's
// result, dispute or veto, or make anything that failed a gate count as passed.
func TestNoVoiceFindsAWayRoundAContestOrAGate(t *testing.T) {
	met := map[string]int{}
	for seed := range *modelSeeds {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			p := &player{Rand: rand.New(rand.NewPCG(seed, 16)), t: t, ledger: ledgertest.New(t)}
			_, err := p.ledger.StartMission(t.Context(), ledger.StartMissionRequest{
				Name: "survey", Budget: ledger.Budget{Ceiling: "200", Reserve: "10"}, Deadline: time.Hour, Attempts: 20,
				Verifiers: ledger.Verifiers{{Builtin: "output"}, {Name: "sceptic", Actor: sceptic}}, Needs: []ledger.MissionNeed{{Kind: "count", Subject: "springs"}},
			})
			ledgertest.Check(t, err)
			p.ledger.Post("wells")
			p.ledger.Post("pumps")

			var story []string
			before := look(t, p.ledger)
			for range movesInHistory {
				m := p.play(before)
				story = append(story, fmt.Sprintf("%s %s %s: %s %s", m.actor, m.word, m.about, m.made.ID, m.code))
				o := oracle{before: before, world: look(t, p.ledger), move: m, met: met}
				if o.check(); len(o.faults) > 0 {
					t.Fatalf("%s\nafter:\n%s\n%s", strings.Join(o.faults, "\n"), strings.Join(story, "\n"), o.world)
				}
				before = o.world
			}
			p.ledger.WantSound()
		})
	}
	// A property that no history puts to the test holds for nothing.
	for _, situation := range situations {
		if met[situation] == 0 && !strings.Contains(flag.Lookup("test.run").Value.String(), "/") {
			t.Errorf("no history had %s", situation)
		}
	}
	t.Log(met)
}
