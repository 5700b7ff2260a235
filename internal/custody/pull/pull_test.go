package pull_test

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/record/record/chain"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/servertest"
	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/pulled"
	"github.com/record/record/internal/server"
	"github.com/record/record/ledger"
)

var check, wantCode = ledgertest.Check, ledgertest.WantCode

type site struct {
	*ledgertest.Ledger
	t *testing.T
}

func newSite(t *testing.T) site { return site{ledgertest.New(t), t} }

func ownConfig(t *testing.T) { t.Setenv("RECORD_CONFIG", t.TempDir()) }

func (s site) add(path, text string, parents ...string) ledger.Artifact {
	s.t.Helper()
	added, err := s.Add(s.t.Context(), ledger.AddRequest{Subject: path, Files: []ledger.File{{Name: path, At: path, Text: text}}, Parents: parents})
	check(s.t, err)
	return added.Artifacts[0]
}

func (s site) try(from string, options ledger.PullOptions) (ledger.Pulled, error) {
	return s.Pull(s.t.Context(), from, options)
}

func (s site) pull(from site, paths ...string) ledger.Pulled {
	s.t.Helper()
	done, err := s.try(from.Location(), ledger.PullOptions{Paths: paths})
	check(s.t, err)
	return done
}

// refuses wants a pull to fail with a code, and to leave no event.
func (s site) refuses(from string, options ledger.PullOptions, code string) {
	s.t.Helper()
	before := len(s.Lines())
	_, err := s.try(from, options)
	if wantCode(s.t, err, code); len(s.Lines()) != before {
		s.t.Fatal("a refused pull wrote events")
	}
}

func (s site) get(ref string) ledger.Artifact {
	s.t.Helper()
	a, err := s.GetArtifact(s.t.Context(), ref)
	check(s.t, err)
	return a
}

func (s site) wantMarks(ref, want string) {
	s.t.Helper()
	if got := strings.Join(s.get(ref).Marks(), " "); got != want {
		s.t.Fatalf("%s is marked %q, want %q", ref, got, want)
	}
}

func (s site) cat(ref string) (string, error) {
	_, content, err := s.OpenContent(s.t.Context(), ref)
	if err != nil {
		return "", err
	}
	defer content.Close()
	text, err := io.ReadAll(content)
	return string(text), err
}

func (s site) wantText(ref, want string) {
	s.t.Helper()
	if got, err := s.cat(ref); err != nil || got != want {
		s.t.Fatalf("%s holds %.40q, %v", ref, got, err)
	}
}

func (s site) veto(ref string) {
	s.t.Helper()
	_, err := s.By("vi").Veto(s.t.Context(), ledger.RemarkRequest{Artifact: ref, Source: "errata", Reason: "wrong unit"})
	check(s.t, err)
}

func (s site) unveto(ref string) {
	s.t.Helper()
	_, err := s.By("vi").Unveto(s.t.Context(), ledger.UnvetoRequest{Artifact: ref})
	check(s.t, err)
}

func (s site) resolve(ref string) {
	s.t.Helper()
	a := s.get(ref)
	_, err := s.By("ref").Resolve(s.t.Context(), ledger.ResolveRequest{Need: a.Need, Pick: a.ID, Reason: "it is right"})
	check(s.t, err)
}

func (s site) release(allow []string, ids ...string) ledger.Release {
	s.t.Helper()
	var options ledger.ReleaseOptions
	options.IDs, options.Allow = ids, allow
	r, err := s.Release(s.t.Context(), filepath.Join(s.t.TempDir(), "v1"), options)
	check(s.t, err)
	return r
}

func (s site) all() (all []ledger.Artifact) {
	for _, line := range s.Lines() {
		if e, _ := chain.ParseLine(line); e.Type == "artifact.submitted" {
			all = append(all, s.get(fmt.Sprint("a", e.Seq)))
		}
	}
	return all
}

func TestThreeLedgersThatPullInRandomOrderAgree(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { playThreeLedgers(t, rand.New(rand.NewPCG(seed, 19))) })
	}
}

func playThreeLedgers(t *testing.T, random *rand.Rand) {
	sites := []site{newSite(t), newSite(t), newSite(t)}
	parents := map[string][]string{}
	type stance struct {
		site int
		path string
	}
	standing := map[stance]bool{}
	for turn := range 70 {
		at := random.IntN(3)
		s := sites[at]
		held := s.all()
		switch move := random.IntN(10); {
		case move < 2 || len(held) == 0:
			path := fmt.Sprint("file", turn)
			parents[path] = nil
			for _, i := range random.Perm(len(held))[:min(len(held), random.IntN(3))] {
				parents[path] = append(parents[path], held[i].Path)
			}
			s.add(path, path, parents[path]...)
		case move < 5:
			key := stance{at, held[random.IntN(min(len(held), 4))].Path}
			if standing[key] = !standing[key]; standing[key] {
				s.veto(key.path)
			} else {
				s.unveto(key.path)
			}
		default:
			from, options := sites[(at+1+random.IntN(2))%3], ledger.PullOptions{Ref: random.IntN(3) == 0}
			if theirs := from.all(); len(theirs) > 0 && random.IntN(2) == 0 {
				options.Paths = []string{theirs[random.IntN(len(theirs))].Path}
			}
			_, err := s.try(from.Location(), options)
			check(t, err)
		}
	}
	for range 2 {
		for _, i := range random.Perm(3) {
			sites[i].pull(sites[(i+1)%3])
			sites[i].pull(sites[(i+2)%3])
		}
	}

	vetoed := func(path string) bool {
		return standing[stance{0, path}] || standing[stance{1, path}] || standing[stance{2, path}]
	}
	var spoiled func(path string) bool
	spoiled = func(path string) bool { return vetoed(path) || slices.ContainsFunc(parents[path], spoiled) }
	for i, s := range sites {
		var paths []string
		for _, a := range s.all() {
			paths = append(paths, a.Path)
			var above []string
			for _, id := range a.Parents {
				above = append(above, s.get(id).Path)
			}
			if a.Vetoed != vetoed(a.Path) || a.Tainted != slices.ContainsFunc(parents[a.Path], spoiled) || !slices.Equal(above, parents[a.Path]) {
				t.Errorf("in ledger %d, %s is %v with the parents %v", i, a.Path, a.Marks(), above)
			}
			s.wantText(a.ID, a.Path)
		}
		if slices.Sort(paths); !slices.Equal(paths, slices.Sorted(maps.Keys(parents))) {
			t.Errorf("ledger %d holds %v", i, paths)
		}
		before := len(s.Lines())
		if s.pull(sites[(i+1)%3]); len(s.Lines()) != before {
			t.Errorf("one more pull added to ledger %d", i)
		}
		s.WantSound()
	}
}

func TestATamperedSourceIsRefusedWhole(t *testing.T) {
	ownConfig(t)
	large := strings.Repeat("large", 60_000)
	replace := func(s site, file, old, with string) {
		text, err := os.ReadFile(file)
		if check(s.t, err); !bytes.Contains(text, []byte(old)) {
			s.t.Fatalf("%s lacks %q", file, old)
		}
		s.Overwrite(file, bytes.Replace(text, []byte(old), []byte(with), 1))
	}
	inRelease := func(file, old, with string) func(site) string {
		return func(s site) string {
			dir := s.release(nil).Dir
			replace(s, filepath.Join(dir, file), old, with)
			return dir
		}
	}
	for name, tamper := range map[string]func(site) string{
		"an event": func(s site) string { replace(s, s.Segment(1), "last.txt", "lost.txt"); return s.Location() },
		"a missing event": func(s site) string {
			s.Overwrite(s.Segment(1), slices.Delete(s.Lines(), 2, 3)...)
			return s.Location()
		},
		"an event that breaks a rule": func(s site) string { s.Forge(pulled.Fetched{Artifact: "a4"}); return s.Location() },
		"the last object": func(s site) string {
			replace(s, s.Object(s.get("last.txt").Digest), "large", "LARGE")
			return s.Location()
		},
		"a missing object":   func(s site) string { check(s.t, os.Remove(s.Object(s.get("last.txt").Digest))); return s.Location() },
		"a released file":    inRelease("files/last.txt", "large", "LARGE"),
		"a release's events": inRelease("excerpt/events.jsonl", "last.txt", "lost.txt"),
	} {
		t.Run(name, func(t *testing.T) {
			theirs, ours := newSite(t), newSite(t)
			theirs.add("last.txt", large, theirs.add("first.txt", "one").ID)
			ours.refuses(tamper(theirs), ledger.PullOptions{}, "tampered")
			ours.WantSound()
		})
	}
}

func TestASourceThatWasCutOrRewrittenSinceIsRefused(t *testing.T) {
	theirs, ours := newSite(t), newSite(t)
	theirs.add("a.txt", "one")
	old := filepath.Join(t.TempDir(), "old")
	_, err := theirs.Copy(t.Context(), old, ledger.CopyOptions{})
	check(t, err)
	theirs.add("b.txt", "two")
	ours.pull(theirs)
	ours.refuses(old, ledger.PullOptions{}, "diverged")

	fork, err := ledger.Open(t.Context(), old, ledger.Options{Actor: "ana"})
	check(t, err)
	defer fork.Close()
	_, err = fork.Add(t.Context(), ledger.AddRequest{Subject: "b", Files: []ledger.File{{At: "b.txt", Text: "three"}}})
	check(t, err)
	ours.refuses(old, ledger.PullOptions{}, "diverged")
}

func TestTrustDemandsTheRootOrTheSignerOfARelease(t *testing.T) {
	signed, root := ledgertest.NewSigned(t)
	theirs, ours, unsigned := site{signed, t}, newSite(t), newSite(t)
	theirs.add("a.txt", "one")
	unsigned.add("a.txt", "one")
	r, stranger := theirs.release(nil), string(ledgertest.NewKey(t).Public)
	private, err := chain.GenerateKey()
	check(t, err)
	otherSigner, err := chain.PublicKey(private)
	check(t, err)

	ours.refuses(theirs.Location(), ledger.PullOptions{Trust: stranger}, "untrusted")
	ours.refuses(theirs.Location(), ledger.PullOptions{Trust: "\n"}, "invalid")
	ours.refuses(unsigned.Location(), ledger.PullOptions{Trust: string(root.PublicKey)}, "untrusted")
	ours.refuses(r.Dir, ledger.PullOptions{Trust: stranger}, "untrusted")
	ours.refuses(r.Dir, ledger.PullOptions{Trust: otherSigner}, "untrusted")
	ours.refuses(theirs.Location(), ledger.PullOptions{Trust: r.PublicKey}, "invalid")
	for _, good := range [][2]string{{r.Dir, r.PublicKey}, {r.Dir, string(root.PublicKey)}, {theirs.Location(), string(root.PublicKey)}} {
		if done, err := ours.try(good[0], ledger.PullOptions{Trust: good[1]}); err != nil || !done.Trusted || len(ours.all()) != 1 {
			t.Fatalf("got %+v, %v", done, err)
		}
	}
	theirs.Forge(rules.LedgerUpgraded{Format: 2})
	ours.refuses(theirs.Location(), ledger.PullOptions{}, "tampered")
}

func TestBytesComeLaterAndRedactedOnesNever(t *testing.T) {
	ownConfig(t)
	theirs, ours, late := newSite(t), newSite(t), newSite(t)
	theirs.add("out.txt", "out", theirs.add("secret.txt", "secret").ID)
	_, err := ours.try(theirs.Location(), ledger.PullOptions{Ref: true})
	check(t, err)
	_, err = ours.cat("out.txt")
	wantCode(t, err, "unstored")
	if done := ours.pull(theirs); len(done.Fetched) != 2 || len(done.Artifacts) != 0 {
		t.Fatalf("got %+v", done)
	}
	ours.wantText("out.txt", "out")

	// Fetched bytes can be released, and pulled from there.
	onward := newSite(t)
	_, err = onward.try(ours.release(nil, ours.get("out.txt").ID).Dir, ledger.PullOptions{})
	check(t, err)
	if onward.wantText("out.txt", "out"); len(onward.pull(theirs).Artifacts) != 0 {
		t.Error("work that came by two routes was recorded twice")
	}

	_, err = theirs.Redact(t.Context(), ledger.RedactRequest{ID: "secret.txt", Reason: "leaked"})
	check(t, err)
	for _, s := range []site{ours, late} {
		if done := s.pull(theirs); len(done.Redacted) != 1 || done.Redacted[0].ID != s.get("secret.txt").ID {
			t.Errorf("got %+v", done.Redacted)
		}
	}
	_, err = late.cat("secret.txt")
	wantCode(t, err, "unstored")

	// Nor do bytes that were redacted here come back from a third ledger.
	fourth := newSite(t)
	fourth.add("mine.txt", "secret")
	_, err = fourth.Redact(t.Context(), ledger.RedactRequest{ID: "mine.txt", Reason: "leaked"})
	check(t, err)
	if fourth.pull(ours); !fourth.get("secret.txt").Unstored {
		t.Error("redacted bytes came back")
	}
	for _, s := range []site{ours, late, onward, fourth} {
		s.WantSound()
	}
}

func TestVerifyMissesFetchedBytes(t *testing.T) {
	theirs, ours := newSite(t), newSite(t)
	large := theirs.add("large", strings.Repeat("x", 300_000))
	_, err := ours.try(theirs.Location(), ledger.PullOptions{Ref: true})
	check(t, err)
	ours.pull(theirs)
	check(t, os.Remove(ours.Object(large.Digest)))
	ours.WantFault("missing")
}

func TestOnlyTheLiftsOfAVetosOwnLedgerTravel(t *testing.T) {
	ownConfig(t)
	home, middle, far := newSite(t), newSite(t), newSite(t)
	home.add("raw.csv", "raw")
	home.add("other.csv", "other")
	middle.pull(home)
	middle.add("plot.svg", "plot", "raw.csv")
	_, err := middle.By("hal").Hold(t.Context(), ledger.HoldRequest{Need: middle.get("raw.csv").Need, Reason: "wait", For: time.Minute})
	check(t, err)

	home.veto("raw.csv")
	middle.pull(home, "other.csv") // neither the hold nor the choice keeps the veto out
	middle.Clock.Step(time.Hour)
	middle.wantMarks("plot.svg", "tainted")
	_, err = middle.By("vi").Unveto(t.Context(), ledger.UnvetoRequest{Artifact: "raw.csv"})
	wantCode(t, err, "not-author")
	recalled := middle.release([]string{"tainted"}, middle.get("plot.svg").ID).Dir

	middle.resolve("raw.csv")
	middle.pull(home)
	middle.wantMarks("plot.svg", "")
	home.pull(middle)
	home.wantMarks("plot.svg", "tainted")
	far.pull(middle)
	far.wantMarks("plot.svg", "tainted")
	reader := newSite(t)
	_, err = reader.try(recalled, ledger.PullOptions{})
	check(t, err)
	reader.wantMarks("plot.svg", "tainted")

	home.resolve("raw.csv")
	middle.pull(home)
	far.pull(middle)
	_, err = far.try(recalled, ledger.PullOptions{}) // an old release brings no veto back
	check(t, err)
	far.wantMarks("plot.svg", "")
	_, err = reader.try(home.release(nil, home.get("raw.csv").ID).Dir, ledger.PullOptions{})
	check(t, err)
	reader.wantMarks("plot.svg", "")
	for _, s := range []site{home, middle, far, reader} {
		s.WantSound()
	}
}

func TestAVetoMarksHereWhatItMarksThere(t *testing.T) {
	theirs, ours := newSite(t), newSite(t)
	need := theirs.Post("count")
	first := theirs.Fulfil(theirs.Take(need), "412")
	grant, err := theirs.By("bo").Claim(t.Context(), ledger.ClaimRequest{Need: need, Contest: true})
	check(t, err)
	again := theirs.By("bo").Fulfil(grant, "412")
	done, err := ours.try(theirs.Location(), ledger.PullOptions{IDs: []string{first.ID}})
	check(t, err)
	theirs.veto(again.ID)
	ours.pull(theirs)
	ours.wantMarks(done.Artifacts[0].ID, "vetoed")
	if done, err = ours.try(theirs.Location(), ledger.PullOptions{IDs: []string{again.ID}}); err != nil || !done.Artifacts[0].Vetoed {
		t.Fatalf("got %+v, %v", done, err)
	}
	theirs.unveto(again.ID)
	ours.pull(theirs)
	ours.wantMarks(done.Artifacts[0].ID, "")
	ours.WantSound()
}

func TestAnOldVersionThatComesLateReplacesNothing(t *testing.T) {
	theirs, ours := newSite(t), newSite(t)
	theirs.add("a.txt", "old")
	theirs.add("a.txt", "new")
	ours.pull(theirs, "a.txt")
	if done := ours.pull(theirs); len(done.Artifacts) != 1 || done.Known != 1 {
		t.Fatalf("got %+v", done)
	}
	ours.wantText("a.txt", "new")
	ours.refuses(theirs.Location(), ledger.PullOptions{Paths: []string{"b.txt"}}, "not-found")
	ours.refuses(theirs.Location(), ledger.PullOptions{IDs: []string{"a99"}}, "not-found")
}

func TestOnlyFinishedWorkTravelsAndItFulfilsNoNeed(t *testing.T) {
	theirs, ours := newSite(t), newSite(t)
	waiting := ours.Post("words")
	request := ledgertest.Result(theirs.Take(theirs.Post("half")), "half")
	request.Partial = true
	partial, err := theirs.Submit(t.Context(), request)
	check(t, err)
	theirs.Fulfil(theirs.Take(theirs.Post("words")), "12")
	ours.refuses(theirs.Location(), ledger.PullOptions{IDs: []string{partial.Artifacts[0].ID}}, "not-accepted")
	if done := ours.pull(theirs); len(done.Artifacts) != 1 || ours.Need(waiting).Status != "open" {
		t.Fatalf("got %+v", done)
	}
	theirs.add("rest.txt", "rest", partial.Artifacts[0].ID)
	if done := ours.pull(theirs); len(done.Artifacts) != 2 || done.Artifacts[0].Status != "failed" {
		t.Fatalf("got %+v", done)
	}

	_, err = theirs.Call(t.Context(), "mission.start", []byte(`{"name":"m","deadline":"1h","budget":{"ceiling":"10","reserve":"1"},"needs":[{"kind":"count","subject":"x"}]}`))
	check(t, err)
	grant, err := theirs.By("bo").Claim(t.Context(), ledger.ClaimRequest{Mission: "m"})
	check(t, err)
	built := theirs.add("early.txt", "early", theirs.By("bo").Fulfil(grant, "unchecked").ID)
	ours.refuses(theirs.Location(), ledger.PullOptions{Paths: []string{"early.txt"}}, "gated")
	if done := ours.pull(theirs); len(done.Artifacts) != 0 || !slices.Equal(done.Gated, []string{built.ID}) {
		t.Fatalf("got %+v", done)
	}
	ours.WantSound()
}

func TestPullingFromAndIntoAServer(t *testing.T) {
	theirs, ours := newSite(t), newSite(t)
	theirs.add("a.txt", "one", theirs.add("raw.txt", "raw").ID)
	from := servertest.Start(t, theirs.Ledger.Ledger, server.Config{})
	key := from.Key("bo", ledger.ReadAccess)
	client := servertest.Start(t, ours.Ledger.Ledger, server.Config{}).Client("bo", ledger.WriteAccess)

	t.Setenv("RECORD_KEY", key) // which is never sent to a source
	_, err := client.Pull(t.Context(), from.URL, ledger.PullOptions{})
	wantCode(t, err, "unauthorized")
	for _, bad := range []string{"", "no key", key[:len(key)-4] + "aaaa"} {
		t.Setenv("RECORD_SOURCE_KEY", bad)
		if _, err := client.Pull(t.Context(), from.URL, ledger.PullOptions{}); err == nil || strings.Contains(err.Error(), "RECORD_KEY") || !strings.Contains(err.Error(), "RECORD_SOURCE_KEY") {
			t.Errorf("with the key %q: %v", bad, err)
		}
	}
	t.Setenv("RECORD_SOURCE_KEY", key)
	for _, want := range []int{2, 0} {
		if done, err := client.Pull(t.Context(), from.URL, ledger.PullOptions{}); err != nil || len(done.Artifacts) != want {
			t.Fatalf("got %+v, %v", done, err)
		}
	}
	ours.wantText("a.txt", "one")
	large := theirs.add("large", strings.Repeat("x", 300_000))
	theirs.Overwrite(theirs.Object(large.Digest), bytes.Repeat([]byte("y"), 300_000))
	_, err = client.Pull(t.Context(), theirs.Location(), ledger.PullOptions{})
	wantCode(t, err, "tampered")
	ours.WantSound()
}

func TestPullingFromFormat1(t *testing.T) {
	for _, fixture := range []string{"format-1-complete", "release-1"} {
		dir, ours := t.TempDir(), newSite(t)
		check(t, os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(), "fixtures", fixture))))
		for _, first := range []bool{true, false} {
			before := len(ours.Lines())
			if _, err := ours.try(dir, ledger.PullOptions{}); err != nil || (len(ours.Lines()) > before) != first {
				t.Fatalf("%s: %d events after %d, %v", fixture, len(ours.Lines()), before, err)
			}
		}
		ours.WantSound()
	}
}

func TestTheRulesRefuseWhatAnotherLedgerDidNotSay(t *testing.T) {
	theirs := newSite(t)
	theirs.add("a.txt", "one") // a4
	theirs.add("b.txt", "two") // a7
	theirs.veto("a.txt")       // r8
	theirs.veto("b.txt")       // r9
	theirs.unveto("b.txt")
	first := func(seq int) pulled.First {
		return pulled.First{Ledger: "record/x", Line: pulled.Cut(theirs.Lines()[seq-1])}
	}
	changed := first(7)
	changed.Line[0] = strings.Replace(changed.Line[0], "b.txt", "c.txt", 1)
	for fault, forged := range map[string]rules.Body{
		"is not what event 7":  pulled.Work{Artifact: "a4", First: first(7)},
		"is not sound":         pulled.Work{Artifact: "a4", First: changed},
		"is recorded already":  pulled.Work{Artifact: "a4", First: first(4)},
		"records no artifact":  pulled.Work{Artifact: "a4", First: first(9)},
		"names no ledger":      pulled.Work{Artifact: "a4", First: pulled.First{Ledger: "x"}},
		"is no veto":           pulled.Veto{Artifact: "a4", First: first(7)},
		"does not end":         pulled.Lift{Veto: "r6", Line: first(10).Line},
		"is no pulled veto":    pulled.Lift{Veto: "r5", Line: first(10).Line},
		"is no redaction":      pulled.Redaction{Artifact: "a4", First: first(7)},
		"must reach":           pulled.Reach{Veto: "r6"},
		"that lacks these byt": pulled.Fetched{Artifact: "a4", Content: theirs.get("a.txt").Content},
	} {
		ours := newSite(t)
		ours.pull(theirs, "a.txt")
		ours.Forge(forged)
		ours.WantFault(fault)
	}
}

func TestALongLineTravelsInPieces(t *testing.T) {
	theirs, ours := newSite(t), newSite(t)
	attrs := map[string]string{"a": strings.Repeat("湖", 20_000), "b": strings.Repeat(`"`, 30_000)}
	_, err := theirs.Add(t.Context(), ledger.AddRequest{Subject: "long", Files: []ledger.File{{Text: "x"}}, Attrs: attrs})
	check(t, err)
	if done := ours.pull(theirs); done.Artifacts[0].Attrs["a"] != attrs["a"] {
		t.Error("the attribute changed on its way")
	}
	ours.WantSound()
}
