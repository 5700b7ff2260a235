package conformance_test

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"github.com/record/record/internal/dev/conformance"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

var (
	check    = ledgertest.Check
	wantCode = ledgertest.WantCode
)

var cases = map[string]func(*testing.T, conformance.Place){
	"claim race": claimRace, "lease drill": leaseDrill, "retries": retries, "bytes": exactBytes,
	"odd text": oddText, "broken source": brokenSource, "redaction": redaction, "operations": sameAnswers,
	"keys": keys, "retention": retention, "waking": waking,
}

func TestConformance(t *testing.T) {
	t.Setenv("RECORD_CACHE", t.TempDir())
	t.Setenv("RECORD_CONFIG", t.TempDir())
	for _, kind := range slices.Sorted(maps.Keys(conformance.BackEnds)) {
		t.Run(kind, func(t *testing.T) {
			newPlace := conformance.BackEnds[kind].Start(t)
			for _, name := range slices.Sorted(maps.Keys(cases)) {
				t.Run(name, func(t *testing.T) {
					place := newPlace(t)
					auditor := place.Open(t, "ana")
					cases[name](t, place)
					report, err := auditor.Verify(t.Context(), ledger.VerifyOptions{})
					if check(t, err); !report.OK {
						t.Errorf("the ledger does not verify: %+v", report.Faults)
					}
				})
			}
		})
	}
}

func post(t *testing.T, l *ledger.Ledger, subject string) string {
	t.Helper()
	n, err := l.PostNeed(t.Context(), ledger.PostNeedRequest{Kind: "count", Subject: subject})
	check(t, err)
	return n.ID
}

func add(t *testing.T, l *ledger.Ledger, files ...ledger.File) []ledger.Artifact {
	t.Helper()
	s, err := l.Add(t.Context(), ledger.AddRequest{Subject: "samples", Files: files})
	check(t, err)
	return s.Artifacts
}

func content(t *testing.T, l *ledger.Ledger, id string) []byte {
	t.Helper()
	_, r, err := l.OpenContent(t.Context(), id)
	check(t, err)
	defer r.Close()
	data, err := io.ReadAll(r)
	check(t, err)
	return data
}

func events(t *testing.T, l *ledger.Ledger) uint64 {
	t.Helper()
	identity, err := l.Identity(t.Context())
	check(t, err)
	return identity.Events
}

func claimRace(t *testing.T, place conformance.Place) {
	racers := make([]*ledger.Ledger, 8)
	for i := range racers {
		racers[i] = place.Open(t, fmt.Sprint("racer", i))
	}
	for round := range 20 {
		need := post(t, racers[round%len(racers)], fmt.Sprint("round ", round))
		codes := make([]string, len(racers))
		var race sync.WaitGroup
		for i, l := range racers {
			race.Go(func() {
				_, err := l.Claim(t.Context(), ledger.ClaimRequest{Need: need})
				codes[i] = ledger.Code(err)
			})
		}
		race.Wait()
		if slices.Sort(codes); codes[0] != "" || codes[1] != "claimed" || codes[len(codes)-1] != "claimed" {
			t.Fatalf("round %d ended in %q, want one winner", round, codes)
		}
	}
}

func leaseDrill(t *testing.T, place conformance.Place) {
	ana, ben := place.Open(t, "ana"), place.Open(t, "ben")
	need := post(t, ana, "words")
	first, err := ana.Claim(t.Context(), ledger.ClaimRequest{Need: need, Lease: 50 * time.Millisecond})
	check(t, err)
	time.Sleep(100 * time.Millisecond)
	second, err := ben.Claim(t.Context(), ledger.ClaimRequest{Need: need})
	check(t, err)

	_, err = ana.Renew(t.Context(), ledger.RenewRequest{Token: first.Token})
	wantCode(t, err, "lease-lost")
	late, err := ana.Submit(t.Context(), ledgertest.Result(first, "late"))
	wantCode(t, err, "lease-lost")
	if got := content(t, ben, late.Artifacts[0].ID); string(got) != "late" {
		t.Errorf("the late work was kept as %q", got)
	}
	_, err = ben.Submit(t.Context(), ledgertest.Result(second, "in time"))
	check(t, err)
	if got := content(t, ana, need); string(got) != "in time" {
		t.Errorf("the need's result is %q", got)
	}
}

func retries(t *testing.T, place conformance.Place) {
	one, other := place.Open(t, "ana"), place.Open(t, "ana")
	post(t, one, "words")
	post(t, one, "lines")
	first, err := one.Once("r1").Claim(t.Context(), ledger.ClaimRequest{})
	check(t, err)
	again, err := other.Once("r1").Claim(t.Context(), ledger.ClaimRequest{})
	if check(t, err); again.ID != first.ID || again.Token != first.Token || events(t, one) != 4 {
		t.Errorf("the retry got %+v after %+v", again, first)
	}
	_, err = other.Once("r1").Claim(t.Context(), ledger.ClaimRequest{Need: "n3"})
	wantCode(t, err, "request-reused")
}

func randomBytes(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(data)
	return data
}

func exactBytes(t *testing.T, place conformance.Place) {
	writer, reader := place.Open(t, "ana"), place.Open(t, "ben")
	for _, size := range []int{0, 1, 64 << 10, 64<<10 + 1, 1 << 20, 2<<20 + 1} {
		data := randomBytes(size)
		twins := add(t, writer, ledger.File{Name: "a", Reader: bytes.NewReader(data)}, ledger.File{Name: "b", Reader: iotest.HalfReader(bytes.NewReader(data))})
		for _, a := range twins {
			if !bytes.Equal(content(t, reader, a.ID), data) {
				t.Errorf("%d bytes came back changed from %s", size, a.ID)
			}
		}
	}
}

func oddText(t *testing.T, place conformance.Place) {
	writer, reader := place.Open(t, "ana"), place.Open(t, "ben")
	for _, text := range []string{`it's "5 µm" 😀`, `ends in \`, `\"\\é`, "nul \x00 and\ttab", `'); --, @.events $$ %s`, `"more":true`} {
		s, err := writer.Add(t.Context(), ledger.AddRequest{Subject: "odd", Files: []ledger.File{{Text: text}}, Attrs: map[string]string{"note": text}})
		check(t, err)
		a, err := reader.GetArtifact(t.Context(), s.Artifacts[0].ID)
		if check(t, err); a.Attrs["note"] != text || string(content(t, reader, a.ID)) != text {
			t.Errorf("%q came back as %q", text, a.Attrs["note"])
		}
	}
}

func brokenSource(t *testing.T, place conformance.Place) {
	l := place.Open(t, "ana")
	for _, size := range []int{10, 3 << 19} {
		source := io.MultiReader(bytes.NewReader(randomBytes(size)), iotest.ErrReader(io.ErrUnexpectedEOF))
		if _, err := l.Add(t.Context(), ledger.AddRequest{Subject: "cut", Files: []ledger.File{{Reader: source}}}); err == nil || events(t, l) != 1 {
			t.Errorf("a source that broke after %d bytes gave %v, and %d events", size, err, events(t, l))
		}
	}
}

func redaction(t *testing.T, place conformance.Place) {
	l := place.Open(t, "ana")
	for _, size := range []int{10, 3 << 19} {
		a := add(t, l, ledger.File{Reader: bytes.NewReader(randomBytes(size))})[0]
		_, err := l.Redact(t.Context(), ledger.RedactRequest{ID: a.ID, Reason: "a secret"})
		check(t, err)
		_, _, err = l.OpenContent(t.Context(), a.ID)
		wantCode(t, err, "redacted")
	}
	report, err := l.Verify(t.Context(), ledger.VerifyOptions{})
	if check(t, err); report.Redacted != 2 || len(report.Warnings) > 0 {
		t.Errorf("after two redactions verify reports %+v", report)
	}
}

func retention(t *testing.T, place conformance.Place) {
	l, reader := place.Open(t, "ana"), place.Open(t, "ben")
	source := add(t, l, ledger.File{Text: "source"})[0]
	var versions []ledger.Artifact
	for _, size := range []int{10, 3 << 19, 11} {
		versions = append(versions, ledgertest.Output(t, l, ledger.File{At: "table.csv", Reader: bytes.NewReader(randomBytes(size))}, source.ID))
	}
	c, err := l.GC(t.Context(), ledger.GCOptions{Dir: t.TempDir(), Drop: true})
	if check(t, err); c.Objects != 2 || c.Freed != 10+3<<19 {
		t.Errorf("gc reports %+v", c)
	}
	u, err := reader.Usage(t.Context(), ledger.UsageOptions{Dir: t.TempDir()})
	if check(t, err); u.Objects != 3 || u.Bytes != 19 || u.Leftover.Objects != 0 {
		t.Errorf("du reports %+v", u)
	}
	_, _, err = reader.OpenContent(t.Context(), versions[1].ID)
	wantCode(t, err, "unstored")
	add(t, l, ledger.File{Reader: bytes.NewReader(randomBytes(3 << 19))})
	if !bytes.Equal(content(t, reader, versions[1].ID), randomBytes(3<<19)) {
		t.Error("the bytes did not come back")
	}
}
