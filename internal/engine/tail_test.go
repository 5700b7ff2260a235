package engine_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/engine/index"
	"github.com/record/record/ledger"
)

// A largeLedger is used as commands use it: each step opens it anew.
type largeLedger struct {
	t   *testing.T
	dir string
}

func (l largeLedger) command(step func(*ledger.Ledger)) {
	l.t.Helper()
	handle, err := ledger.Open(l.t.Context(), l.dir, ledger.Options{Actor: "ana"})
	ledgertest.Check(l.t, err)
	step(handle)
	ledgertest.Check(l.t, handle.Close())
}

func (l largeLedger) post(subject string, needs int) (id string) {
	l.command(func(h *ledger.Ledger) {
		for range needs {
			n, err := h.PostNeed(l.t.Context(), ledger.PostNeedRequest{Kind: "count", Subject: subject})
			ledgertest.Check(l.t, err)
			id = n.ID
		}
	})
	return id
}

func (l largeLedger) subjectOf(id string) (subject string) {
	l.command(func(h *ledger.Ledger) {
		n, err := h.GetNeed(l.t.Context(), id)
		ledgertest.Check(l.t, err)
		subject = n.Subject
	})
	return subject
}

func (l largeLedger) faults() (codes string) {
	l.command(func(h *ledger.Ledger) {
		report, _ := h.Verify(l.t.Context(), ledger.VerifyOptions{})
		for _, f := range report.Faults {
			codes += f.Code
		}
	})
	return codes
}

// ends returns the events with which the stored rows and the kept tail end.
func (l largeLedger) ends() (stored, kept uint64) {
	x, err := index.Inspect(l.t.Context(), filepath.Join(l.dir, "index"), time.Minute)
	ledgertest.Check(l.t, err)
	defer x.Close()
	if tail, ok := x.KeptTail(); ok {
		kept = tail.Head.Seq
	}
	return x.Stored().Head.Seq, kept
}

func TestCommandsHandTheirTailOnUntilItIsFolded(t *testing.T) {
	l := largeLedger{t, ledgertest.LargeWithObjects(t, 10_100)}
	l.post("first", 1)
	start, _ := l.ends()
	claimed := map[string]bool{}
	for range 20 {
		l.command(func(h *ledger.Ledger) {
			grant, err := h.Claim(t.Context(), ledger.ClaimRequest{})
			ledgertest.Check(t, err)
			claimed[grant.Need] = true
		})
	}
	id := l.post("honest", 200)
	if stored, kept := l.ends(); stored != start || kept != start+220 || len(claimed) != 20 || l.faults() != "" {
		t.Fatalf("from event %d: stored to %d, kept to %d, %d needs claimed, faults %q", start, stored, kept, len(claimed), l.faults())
	}

	path := filepath.Join(l.dir, "index", "tail")
	honest, err := os.ReadFile(path)
	ledgertest.Check(t, err)
	forged := bytes.ReplaceAll(honest, []byte("honest"), []byte("forged"))
	for name, torn := range map[string][]byte{"changed": forged, "cut": honest[:len(honest)/2], "empty": nil} {
		ledgertest.Check(t, os.WriteFile(path, torn, 0o666))
		if got := l.subjectOf(id) + l.faults(); got != "honest" {
			t.Errorf("with a tail that is %s: %s", name, got)
		}
	}
	size := binary.BigEndian.Uint32(forged[4:])
	binary.BigEndian.PutUint32(forged, crc32.Checksum(forged[4:size], crc32.MakeTable(crc32.Castagnoli)))
	ledgertest.Check(t, os.WriteFile(path, forged, 0o666))
	if got := fmt.Sprint(l.subjectOf(id), " ", l.faults()); got != "forged index-mismatch" {
		t.Errorf("with a forged tail: %s", got)
	}

	// A tail whose head is no event of this chain is another history's.
	forged[8+32+8] ^= 1
	binary.BigEndian.PutUint32(forged, crc32.Checksum(forged[4:size], crc32.MakeTable(crc32.Castagnoli)))
	ledgertest.Check(t, os.WriteFile(path, forged, 0o666))
	if got := l.subjectOf(id) + l.faults(); got != "honest" {
		t.Errorf("with the tail of another history: %s", got)
	}

	l.post("more", 300)
	if stored, kept := l.ends(); stored != start+520 || kept != 0 || l.faults() != "" {
		t.Errorf("from event %d: stored to %d, kept to %d, faults %q", start, stored, kept, l.faults())
	}
}
