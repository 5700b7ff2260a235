package work_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

func TestRelatedCountsTheOtherUnfinishedNeedsUpToThree(t *testing.T) {
	l, random := ledgertest.New(t), rand.New(rand.NewPCG(3, 3))
	var open []ledger.Need
	for step := range 120 {
		if growing := step/20%2 == 0; len(open) == 0 || growing == (random.IntN(8) > 0) {
			open = append(open, l.Need(l.Post(fmt.Sprint("subject ", random.IntN(5)/4))))
		} else {
			i := random.IntN(len(open))
			l.Fulfil(l.Take(open[i].ID), "done")
			open = slices.Delete(open, i, i+1)
		}
		sharing := map[string]int{}
		for _, n := range open {
			sharing[n.Subject]++
		}
		for _, n := range open {
			if got, want := l.Need(n.ID).Terms.Related, min(sharing[n.Subject]-1, 3); got != float64(want) {
				t.Fatalf("step %d: %s has %v related needs, want %d", step, n.ID, got, want)
			}
		}
	}
}
