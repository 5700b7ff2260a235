package contest_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

// plainMarks works the marks out from their definitions.
type plainMarks struct {
	parents  map[string][]string
	original map[string]string
	vetoes   map[[2]string]bool
	cut      map[string]bool
}

var vetoers = []string{"ben", "cy"}

func (m plainMarks) vetoed(id string) bool {
	return slices.ContainsFunc(vetoers, func(actor string) bool { return m.vetoes[[2]string{id, actor}] }) ||
		m.original[id] != "" && m.vetoed(m.original[id])
}

// isNewPlace keeps apart the records of one original's bytes, so that a veto only ever passes to grafts.
func (m plainMarks) isNewPlace(id, onto string) bool {
	root := func(id string) string {
		for m.original[id] != "" {
			id = m.original[id]
		}
		return id
	}
	for graft := range m.original {
		if root(graft) == root(id) && m.parents[graft][0] == onto {
			return false
		}
	}
	return root(id) != root(onto)
}

func (m plainMarks) tainted(id string) bool {
	for from := m.original[id]; from != ""; from = m.original[from] {
		if m.vetoed(from) {
			return true
		}
	}
	return slices.ContainsFunc(m.parents[id], func(parent string) bool { return m.vetoed(parent) || m.tainted(parent) })
}

func (m plainMarks) pruned(id string) bool {
	return m.cut[id] || len(m.parents[id]) > 0 && !slices.ContainsFunc(m.parents[id], func(parent string) bool { return !m.pruned(parent) })
}

func TestMarksFollowAPlainWalk(t *testing.T) {
	for seed := range uint64(3) {
		b, ctx, random := newBench(t), t.Context(), rand.New(rand.NewPCG(seed, 6))
		m := plainMarks{map[string][]string{}, map[string]string{}, map[[2]string]bool{}, map[string]bool{}}
		ids := []string{b.add("root")}
		pick := func() string { return ids[random.IntN(len(ids))] }
		compare := func(b bench) {
			t.Helper()
			for _, id := range ids {
				if a := b.get(id); a.Vetoed != m.vetoed(id) || a.Tainted != m.tainted(id) || a.Pruned != m.pruned(id) {
					t.Fatalf("seed %d: %s is %v; want vetoed %t, tainted %t, pruned %t", seed, id, a.Marks(), m.vetoed(id), m.tainted(id), m.pruned(id))
				}
			}
		}
		var standing [][2]string
		for step := range 120 {
			switch id, other, move := pick(), pick(), random.IntN(20); {
			case move < 7:
				parents := slices.Compact([]string{id, other})[:random.IntN(2)]
				if move < 4 {
					parents = slices.Compact([]string{id, other})
				}
				ids = append(ids, b.add(fmt.Sprint(step), parents...))
				m.parents[ids[len(ids)-1]] = parents
			case move < 10 && id != other && !slices.Equal(m.parents[id], []string{other}) && m.isNewPlace(id, other):
				graft, err := b.by(fmt.Sprint("grafter", step)).Graft(ctx, ledger.GraftRequest{Artifact: id, Onto: other, Reason: "moved"})
				ledgertest.Check(t, err)
				ids, m.parents[graft.ID], m.original[graft.ID] = append(ids, graft.ID), []string{other}, id
			case move < 11 && !m.cut[id]:
				b.ok(b.Prune(ctx, ledger.PruneRequest{Artifact: id, Reason: "dead"}))
				m.cut[id] = true
			case move < 15 && len(standing) > 0:
				lifted := standing[0]
				b.ok(b.by(lifted[1]).Unveto(ctx, ledger.UnvetoRequest{Artifact: lifted[0]}))
				for id := lifted[0]; id != ""; id = m.original[id] {
					m.vetoes[[2]string{id, lifted[1]}] = false
				}
				standing = slices.DeleteFunc(standing, func(veto [2]string) bool { return !m.vetoes[veto] })
			default:
				if veto := [2]string{id, vetoers[move%2]}; !m.vetoes[veto] {
					b.ok(b.by(veto[1]).Veto(ctx, on(id)))
					m.vetoes[veto], standing = true, append(standing, veto)
				}
			}
			compare(b)
		}
		b.WantSound()
		ledgertest.Check(t, b.Close())
		compare(bench{b.Another(), t})
		ledgertest.Check(t, os.RemoveAll(filepath.Join(b.Location(), "index")))
		compare(bench{b.Another(), t})
	}
}

func TestEachActorsLatestVerdictCounts(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	a := b.add("one")
	for i, step := range []struct {
		actor             string
		dispute, disputed bool
	}{{"ben", true, true}, {"ben", true, true}, {"cy", true, true}, {"ben", false, true}, {"dee", false, true}, {"cy", false, false}, {"dee", true, true}} {
		give := b.by(step.actor).Confirm
		if step.dispute {
			give = b.by(step.actor).Dispute
		}
		if b.ok(give(ctx, on(a))); b.get(a).Disputed != step.disputed {
			t.Fatalf("after step %d, disputed is not %t", i, step.disputed)
		}
	}
	page, err := b.GetPage(ctx, b.get(a).Need)
	if err != nil || len(page.Results[0].Verdicts) != 3 || len(page.History) != 7 {
		t.Fatalf("the page is %+v, %v; want 3 standing verdicts of 7", page, err)
	}
}

func TestAPassedTokenMakesTwoProducers(t *testing.T) {
	b := newBench(t)
	a := b.by("ben").Fulfil(b.Take(b.Post("wells")), "412")
	for _, actor := range []string{"ana", "ben"} {
		if code := codeOf(b.by(actor).Confirm(t.Context(), on(a.ID))); code != "own-result" {
			t.Errorf("confirming as %s gave %q", actor, code)
		}
	}
}
