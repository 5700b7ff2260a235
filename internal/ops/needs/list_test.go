package needs_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/ops/needs"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// A countingBase is a stored state that counts the rows read from it, and the scans begun.
type countingBase struct {
	rows  map[string][]byte
	keys  []string
	reads int
}

func (b *countingBase) Get(key string, use func([]byte)) error {
	if b.reads++; b.rows[key] != nil {
		use(b.rows[key])
	}
	return nil
}

func (b *countingBase) Scan(from, to string, yield func(string, []byte) bool) error {
	b.reads++
	start, _ := slices.BinarySearch(b.keys, from)
	for _, key := range b.keys[start:] {
		if b.reads++; key >= to || !yield(key, b.rows[key]) {
			break
		}
	}
	return nil
}

var noon = time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC)

// stored returns a ledger with a few needs of the kind "rare" in each status, at both of its ends. Between
// them are many that are open or else fulfilled.
func stored(t *testing.T, many int, fulfilled bool) *countingBase {
	s, seq, now := state.New(nil), uint64(0), rules.At(noon)
	for line, err := range replay.Lines(t.Context(), (*op.Handle)(ledgertest.New(t).Ledger).Place(), 1, 1, replay.Bodies) {
		ledgertest.Check(t, err)
		ledgertest.Check(t, replay.Apply(s, &line.Event))
		seq++
	}
	emit := func(letter byte, body rules.Body) string {
		seq++
		e := rules.Event{Event: chain.Event{Time: noon, Actor: "ana", Type: body.EventType()}, Content: body}
		e.Seq = seq
		ledgertest.Check(t, replay.Apply(s, &e))
		s.Keep()
		return state.MakeID(letter, seq)
	}
	post := func(kind, subject string) string {
		return emit('n', work.NeedPosted{Kind: kind, Subject: subject, Urgency: 3, Attempts: 1})
	}
	claim := func(need string, lease time.Duration) string {
		return emit('c', work.ClaimGranted{Need: need, TokenHash: work.HashToken(need), Expires: now.Add(lease)})
	}
	fulfil := func(need string) {
		token := work.HashToken(need)
		emit('a', work.ArtifactSubmitted{Status: work.Accepted, Record: artifact.Record{
			Need: need, Claim: claim(need, time.Hour), TokenHash: token, Name: "result", Content: artifact.Content{Digest: token, SHA256: token, Size: 1},
		}})
	}
	few := func() {
		for range 2 {
			post("rare", "tides")
			fulfil(post("rare", "tides"))
			claim(post("rare", "tides"), time.Hour)
			claim(post("rare", "tides"), time.Second) // which lapses, and so parks it
			emit('r', contest.NeedHeld{Need: post("rare", "tides"), Reason: "wait", Until: now.Add(time.Hour)})
			emit('r', contest.NeedStopped{Need: post("rare", "tides"), Reason: "no use"})
		}
	}
	few()
	for i := range many {
		need := post("common", fmt.Sprint("sample ", i))
		emit('r', contest.NeedHeld{Need: need, Reason: "wait", Until: now.Add(time.Hour * time.Duration(i%2)).Add(time.Second)})
		if i%2 == 1 {
			emit('r', contest.NeedUnheld{Need: need})
		}
		if fulfilled {
			fulfil(need)
		}
	}
	few()
	base := &countingBase{rows: map[string][]byte{}}
	for key, value := range s.Drain().Rows {
		if base.rows[string(key)] = value; value == nil {
			delete(base.rows, string(key))
		}
	}
	base.keys = slices.Sorted(maps.Keys(base.rows))
	return base
}

// page returns the cursor after a page, and how many reads the page took.
func (b *countingBase) page(t *testing.T, req needs.ListNeedsRequest) (next string, reads int) {
	window, err := op.WindowOf(t.Context(), needs.ListNeeds.Name, req)
	ledgertest.Check(t, err)
	b.reads = 0
	list, err := needs.ListNeeds.Read(op.Reading{View: &rules.View{State: state.New(b), Now: rules.At(noon.Add(time.Minute))}, Window: window}, req)
	if ledgertest.Check(t, err); len(list.Items) == 0 {
		t.Errorf("%+v lists nothing", req)
	}
	return list.Next, b.reads
}

func TestTheRowsReadForAPageDoNotGrowWithTheLedger(t *testing.T) {
	for _, fulfilled := range []bool{false, true} {
		small, large := stored(t, 300, fulfilled), stored(t, 3000, fulfilled)
		for _, status := range []string{"open", "claimed", "held", "parked", "fulfilled", "stopped", "all"} {
			for _, req := range []needs.ListNeedsRequest{{}, {Kinds: []string{"Rare"}}, {Kinds: []string{"rare", "absent"}}, {Subject: "Tides"}} {
				for _, req.Newest = range []bool{false, true} {
					req.Status = status
					// Reading backwards across ten times the gap takes four more stretches.
					const slack = 12
					if few, many := small.dearestPage(t, req), large.dearestPage(t, req); many > few+slack+few/4 {
						t.Errorf("%+v takes %d reads among 300 needs, and %d among 3,000", req, few, many)
					}
				}
			}
		}
	}
}

// dearestPage tries the first page, one in the middle, and the last.
func (b *countingBase) dearestPage(t *testing.T, req needs.ListNeedsRequest) (most int) {
	for _, limit := range []int{10, 200, 10, 2780, 10} {
		req.Limit = limit
		next, reads := b.page(t, req)
		if limit == 10 {
			most = max(most, reads)
		}
		if req.Cursor = next; next == "" {
			break
		}
	}
	return most
}
