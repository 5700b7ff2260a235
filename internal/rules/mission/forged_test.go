package mission_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/gate"
	"github.com/record/record/internal/rules/mission"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/ledger"
)

func needIn(id string) work.NeedPosted {
	return work.NeedPosted{Kind: "count", Subject: "x", Urgency: 3, Attempts: 3, Mission: id}
}

func TestVerifyRefusesAForgedStart(t *testing.T) {
	x, y := gate.Verifier{Name: "x", Actor: "x"}, gate.Verifier{Name: "y", Actor: "y"}
	for fault, change := range map[string]func(*mission.Started){
		"":                            func(*mission.Started) {},
		"list of verifiers is empty":  func(b *mission.Started) { b.Verifiers = nil },
		"below a majority":            func(b *mission.Started) { b.Gate = gate.Gate{Verifiers: []gate.Verifier{x, y}, Quorum: 1} },
		"above the number of voters":  func(b *mission.Started) { b.Quorum = 1 },
		"listed twice":                func(b *mission.Started) { b.Gate = gate.Gate{Verifiers: []gate.Verifier{x, x}, Quorum: 2} },
		"no built-in":                 func(b *mission.Started) { b.Verifiers[0].Builtin = "yes" },
		"must have a budget":          func(b *mission.Started) { b.Budget.Ceiling = "" },
		"plain decimals":              func(b *mission.Started) { b.Budget.Reserve = "-1" },
		"must have a deadline":        func(b *mission.Started) { b.Deadline = 1 },
		"must have a need":            func(b *mission.Started) { b.Needs = 0 },
		"must go on with need.posted": func(b *mission.Started) { b.Needs = 2 },
		"the unit":                    func(b *mission.Started) { b.Budget.Unit = "a\nb" },
		"mission's name":              func(b *mission.Started) { b.Name = "a\nb" },
		"attempts must be":            func(b *mission.Started) { b.Attempts = 0 },
		"verifier's name": func(b *mission.Started) {
			b.Gate = gate.Gate{Verifiers: []gate.Verifier{{Name: "a\nb", Actor: "x"}}, Quorum: 1}
		},
		"verifier's actor": func(b *mission.Started) {
			b.Gate = gate.Gate{Verifiers: []gate.Verifier{{Name: "x", Actor: "a\nb"}}, Quorum: 1}
		},
		"taken for a mission's id": func(b *mission.Started) { b.Name = "M7" },
	} {
		t.Run(fault, func(t *testing.T) {
			l := ledgertest.New(t)
			started := mission.Started{
				Name: "survey", Budget: mission.Budget{Ceiling: "5", Reserve: "1"}, Deadline: rules.At(l.Clock.Now().Add(time.Hour)),
				Attempts: 3, Needs: 1, Gate: gate.Gate{Verifiers: gate.Defaults()},
			}
			change(&started)
			if l.Forge(started, needIn("m2")); fault == "" {
				l.WantSound()
			} else {
				l.WantFault(fault)
			}
		})
	}
}

// A scene has n3 fulfilled, n4 pending, n5 claimed and n6 open.
type scene struct {
	fixture
	accepted, pending string
	live              ledger.Grant
}

func (s scene) in(d time.Duration) rules.Time { return rules.At(s.Clock.Now().Add(d)) }

// next returns the id of what the event that many places ahead makes.
func (s scene) next(letter string, ahead uint64) string {
	return fmt.Sprint(letter, s.Audit().Events+ahead)
}

func (s scene) proof() work.Proof {
	return work.Proof{Claim: s.live.ID, TokenHash: work.HashToken(s.live.Token)}
}

func (s scene) grant(need string) work.ClaimGranted {
	return work.ClaimGranted{Need: need, TokenHash: artifact.Digest{9}, Expires: s.in(time.Minute), Reserve: "1"}
}

// copyOf submits the bytes of the pending result again, under the claim that grant makes.
func (s scene) copyOf(need, claim, status string, parents ...string) work.ArtifactSubmitted {
	a, err := s.GetArtifact(s.t.Context(), s.pending)
	check(s.t, err)
	return work.ArtifactSubmitted{Record: artifact.Record{Need: need, Claim: claim, TokenHash: artifact.Digest{9}, Content: a.Content, Parents: parents}, Status: status}
}

func (s scene) judged(status string, passes ...bool) mission.Judged {
	b := mission.Judged{Result: s.pending, Status: status}
	for _, pass := range passes {
		b.Verdicts = append(b.Verdicts, mission.CommandVerdict{Verdict: gate.Verdict(verdict(pass).Verdict), Command: testsCommand})
	}
	return b
}

func (s scene) outsideClaim() (work.NeedPosted, work.ClaimGranted) {
	granted := s.grant(s.next("n", 1))
	granted.Reserve = ""
	return needIn(""), granted
}

func TestVerifyRefusesForgedWork(t *testing.T) {
	for _, c := range []struct {
		fault string
		forge func(scene)
	}{
		{"", func(s scene) { s.Forge(s.judged("accepted", true)) }},
		{"by its verdicts it is pending", func(s scene) { s.Forge(s.judged("accepted")) }},
		{"by its verdicts it is rejected", func(s scene) { s.Forge(s.judged("accepted", false)) }},
		{"one vote", func(s scene) { s.Forge(s.judged("accepted", true, true)) }},
		{"only from ana", func(s scene) { s.By("ana/1").Forge(s.judged("accepted", true)) }},
		{"awaits no gate", func(s scene) { s.Forge(s.judged("rejected", false), s.judged("accepted", true)) }},
		{"it must be pending", func(s scene) { s.Forge(s.grant("n6"), s.copyOf("n6", s.next("c", 1), "accepted")) }},

		{"must reserve", func(s scene) { g := s.grant("n6"); g.Reserve = ""; s.Forge(g) }},
		{"must reserve", func(s scene) { g := s.grant("n6"); g.Reserve = "-5"; s.Forge(g) }},
		{"cannot reserve", func(s scene) { g := s.grant("n6"); g.Reserve = "38.1"; s.Forge(g) }},
		{"by its deadline", func(s scene) { g := s.grant("n6"); g.Expires = s.in(2 * time.Hour); s.Forge(g) }},
		{"by its deadline", func(s scene) {
			s.Forge(work.ClaimRenewed{Claim: s.live.ID, TokenHash: s.proof().TokenHash, Expires: s.in(2 * time.Hour)})
		}},
		{"no budget to reserve", func(s scene) { s.Forge(needIn(""), s.grant(s.next("n", 1))) }},
		{"cannot spend", func(s scene) { s.Forge(mission.Spent{Proof: s.proof(), Amount: "10.5"}) }},
		{"above zero", func(s scene) { s.Forge(mission.Spent{Proof: s.proof(), Amount: "-1"}) }},
		{"never issued", func(s scene) {
			s.Forge(mission.Spent{Proof: work.Proof{Claim: s.live.ID, TokenHash: artifact.Digest{9}}, Amount: "1"})
		}},
		{"no plain decimal", func(s scene) {
			s.Forge(work.ClaimReleased{Claim: s.live.ID, TokenHash: s.proof().TokenHash, Cost: "-9"})
		}},

		{"nothing more to say", func(s scene) { s.Forge(s.judged("pending"), s.judged("pending")) }},
		{"a reason for its no", func(s scene) { b := s.judged("rejected", false); b.Verdicts[0].Reason = ""; s.Forge(b) }},
		{"judged together with", func(s scene) {
			s.offer(s.live, "z", func(req *ledger.SubmitRequest) {
				req.Files = append(req.Files, ledger.File{Name: "more", Text: "more"})
			})
			s.Forge(mission.Judged{Result: s.next("a", 0), Status: "pending"})
		}},

		{"must follow it, and name it", func(s scene) {
			s.Forge(mission.Started{
				Name: "second", Budget: mission.Budget{Ceiling: "5", Reserve: "1"}, Deadline: s.in(time.Hour),
				Attempts: 3, Needs: 1, Gate: gate.Gate{Verifiers: gate.Defaults()},
			}, needIn(""))
		}},
		{"reserved for one actor", func(s scene) { b, under := needIn("m2"), s.proof(); b.Under, b.Owner = &under, "bo"; s.Forge(b) }},
		{"at most 3 attempts", func(s scene) { b, under := needIn("m2"), s.proof(); b.Under, b.Attempts = &under, 4; s.Forge(b) }},
		{"is no claim in m2", func(s scene) {
			posted, granted := s.outsideClaim()
			b := needIn("m2")
			b.Under = &work.Proof{Claim: s.next("c", 2), TokenHash: granted.TokenHash}
			s.Forge(posted, granted, b)
		}},
		{"only under a live claim", func(s scene) { s.Forge(needIn("m2")) }},
		{"no mission", func(s scene) { b, under := needIn(""), s.proof(); b.Under = &under; s.Forge(b) }},

		{"no standing result", func(s scene) { s.By("bo").Forge(contest.NeedResolved{Need: "n4", Pick: s.pending, Reason: "fine"}) }},
		{"no result to contest", func(s scene) { g := s.grant("n4"); g.Contest = true; s.Forge(g) }},
		{"it must be pending", func(s scene) {
			g := s.grant("n3")
			g.Contest = true
			s.Forge(g, s.copyOf("n3", s.next("c", 1), "accepted"))
		}},
		{"must be accepted at once", func(s scene) {
			s.Forge(s.grant("n6"), s.copyOf("n6", s.next("c", 1), "pending", s.accepted, s.pending),
				contest.ArtifactMerged{Artifact: s.next("a", 2), Of: []string{s.accepted, s.pending}})
		}},
		{"only results that were accepted", func(s scene) {
			posted, granted := s.outsideClaim()
			s.Forge(posted, granted, s.copyOf(granted.Need, s.next("c", 2), "accepted", s.accepted, s.pending),
				contest.ArtifactMerged{Artifact: s.next("a", 3), Of: []string{s.accepted, s.pending}})
		}},
		{"only results that were accepted", func(s scene) {
			posted, granted := s.outsideClaim()
			s.Forge(posted, granted, s.copyOf(granted.Need, s.next("c", 2), "accepted", s.accepted),
				contest.ArtifactGrafted{Artifact: s.next("a", 3), Original: s.pending, Onto: s.accepted, Reason: "moved"})
		}},
	} {
		t.Run(c.fault, func(t *testing.T) {
			s := scene{fixture: start(t, request(4, output, tests))}
			s.accepted, s.pending, s.live = s.produce("n3", "x"), s.produce("n4", "y"), s.Take("n5")
			s.judge(s.accepted, verdict(true))
			if c.forge(s); c.fault == "" {
				s.WantSound()
			} else {
				s.WantFault(c.fault)
			}
		})
	}
}
