package engine_test

import (
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/engine/index"
	"github.com/record/record/ledger"
)

// withDescendants returns a ledger that is all in its index, and an artifact with that many children.
func withDescendants(t *testing.T, children int) (*ledgertest.Ledger, string) {
	l := ledgertest.New(t)
	root := l.Fulfil(l.Take(l.Post("the source")), "raw").ID
	_, err := l.Add(t.Context(), ledger.AddRequest{Subject: "parts", Parents: []string{root}, Files: slices.Repeat([]ledger.File{{Text: "part"}}, children)})
	ledgertest.Check(t, err)
	ledgertest.Check(t, l.Close())
	return l, root
}

// unfolded counts the events that the next process must replay.
func unfolded(t *testing.T, l *ledgertest.Ledger) int {
	x, err := index.Inspect(t.Context(), filepath.Join(l.Location(), "index"), time.Minute)
	ledgertest.Check(t, err)
	defer func() { ledgertest.Check(t, x.Close()) }()
	return len(l.Lines()) - int(x.Stored().Head.Seq)
}

func toggleVeto(t *testing.T, l *ledgertest.Ledger, id string, turn int) {
	var err error
	if turn%2 == 0 {
		_, err = l.Veto(t.Context(), ledger.RemarkRequest{Artifact: id, Source: "s", Reason: "r"})
	} else {
		_, err = l.Unveto(t.Context(), ledger.UnvetoRequest{Artifact: id})
	}
	ledgertest.Check(t, err)
}

func TestAVetoOrItsLiftingIsPaidForOnce(t *testing.T) {
	l, root := withDescendants(t, 2500)
	// A lifting only deletes rows, and a veto that is lifted again leaves hardly any.
	for _, turns := range [][]int{{0}, {1}, {0, 1}} {
		command := l.Another()
		for _, turn := range turns {
			toggleVeto(t, command, root, turn)
		}
		ledgertest.Check(t, command.Close())
		if left := unfolded(t, l); left != 0 {
			t.Errorf("after the turns %v, the next command replays %d events", turns, left)
		}
	}

	// A server never closes its handle.
	server := l.Another()
	for turn := range 8 {
		toggleVeto(t, server, root, turn)
	}
	for deadline := time.Now().Add(time.Minute); unfolded(t, l) == 8; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("a handle that stays open left every veto to the next command")
		}
	}
}

func TestSmallVetoesAddUpToAFold(t *testing.T) {
	l, root := withDescendants(t, 300)
	var tails []int
	for turn := range 10 {
		command := l.Another()
		toggleVeto(t, command, root, turn)
		ledgertest.Check(t, command.Close())
		tails = append(tails, unfolded(t, l))
	}
	if tails[0] != 1 || slices.Max(tails) > 7 {
		t.Errorf("the commands left tails of %v events; want no fold for the first, and one in eight", tails)
	}
}

func TestAnEventThatReadsThousandsOfRowsIsPaidForOnce(t *testing.T) {
	l, _ := withDescendants(t, 1500)
	command := l.Another()
	parts := command.Need("n5").Results
	ledgertest.Check(t, command.Close())

	command = l.Another()
	_, err := command.PostNeed(t.Context(), ledger.PostNeedRequest{Kind: "count", Subject: "all the parts", Inputs: parts})
	ledgertest.Check(t, err)
	ledgertest.Check(t, command.Close())
	if left := unfolded(t, l); left != 0 || len(parts) != 1500 {
		t.Errorf("after a need with %d inputs, the next command replays %d events", len(parts), left)
	}
}
