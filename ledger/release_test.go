package ledger_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/internal/ops/releases"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/foreign"
	"github.com/record/record/internal/rules/publish"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/ledger"
	"github.com/record/record/lineage"
)

// A publisher is a ledger with a signing key of its own.
type publisher struct {
	*ledgertest.Ledger
	t *testing.T
}

func newPublisher(t *testing.T) publisher {
	t.Setenv("RECORD_CONFIG", t.TempDir())
	return publisher{ledgertest.New(t), t}
}

func (p publisher) add(name, text string, parents ...string) ledger.Artifact {
	p.t.Helper()
	s, err := p.Add(p.t.Context(), ledger.AddRequest{Subject: "for " + name, Files: []ledger.File{{Name: name, Text: text}}, Parents: parents})
	ledgertest.Check(p.t, err)
	return s.Artifacts[0]
}

func (p publisher) ok(_ any, err error) { p.t.Helper(); ledgertest.Check(p.t, err) }

// release publishes a folder, which must verify.
func (p publisher) release(req ledger.ReleaseRequest) (ledger.Release, ledger.ReleaseReport) {
	p.t.Helper()
	return p.releaseWith(ledger.ReleaseOptions{ReleaseRequest: req})
}

func (p publisher) releaseWith(options ledger.ReleaseOptions) (ledger.Release, ledger.ReleaseReport) {
	p.t.Helper()
	r, err := p.Release(p.t.Context(), filepath.Join(p.t.TempDir(), "out"), options)
	ledgertest.Check(p.t, err)
	report, err := ledger.VerifyRelease(p.t.Context(), r.Dir, ledger.VerifyReleaseOptions{Trust: r.PublicKey})
	if err != nil || !report.OK || !report.Trusted || report.Release.Seq != r.Seq || report.Files != len(r.Files) {
		p.t.Fatalf("the release does not verify: %+v, %v", report, err)
	}
	return r, report
}

// refuses requires that a release leave nothing behind, on disk or on the record.
func (p publisher) refuses(req ledger.ReleaseRequest, code string) {
	p.t.Helper()
	parent, before := p.t.TempDir(), p.Audit().Events
	_, err := p.Release(p.t.Context(), filepath.Join(parent, "out"), ledger.ReleaseOptions{ReleaseRequest: req})
	ledgertest.WantCode(p.t, err, code)
	if left, _ := os.ReadDir(parent); len(left) > 0 || p.Audit().Events != before {
		p.t.Fatalf("a release that was refused as %s left %v, or an event", code, left)
	}
}

func only(ids ...string) ledger.ReleaseRequest { return ledger.ReleaseRequest{IDs: ids} }

func releasedNames(r ledger.Release) string {
	var names []string
	for _, f := range r.Files {
		names = append(names, strings.TrimPrefix(f.Name, "files/"))
	}
	return strings.Join(names, " ")
}

func releaseHolds(t *testing.T, r ledger.Release, text string) (found bool) {
	ledgertest.Check(t, filepath.WalkDir(r.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(path)
			found = found || strings.Contains(string(data), text)
		}
		return err
	}))
	return found
}

func TestReleaseHoldsOnlyTheChosen(t *testing.T) {
	p := newPublisher(t)
	raw := p.add("raw.csv", "raw bytes")
	plot := p.add("figures/plot.svg", "plot bytes", raw.ID)
	p.add("other.txt", "other bytes")
	r, report := p.release(only(plot.Need, plot.ID))
	if releasedNames(r) != "figures/plot.svg" || report.Objects != 1 || report.LeftOut != 1 || releaseHolds(t, r, "raw bytes") || !releaseHolds(t, r, "raw.csv") || releaseHolds(t, r, "other.txt") {
		t.Errorf("released %s: %+v", releasedNames(r), report)
	}
	r, report = p.releaseWith(ledger.ReleaseOptions{ReleaseRequest: ledger.ReleaseRequest{IDs: []string{plot.ID}, WithSources: true}, WithChain: true})
	if releasedNames(r) != "figures/plot.svg raw.csv" || report.Objects != 2 || report.LeftOut != 1 || !releaseHolds(t, r, "other.txt") || releaseHolds(t, r, "other bytes") {
		t.Errorf("released %s: %+v", releasedNames(r), report)
	}
	p.add("RAW.csv", "raw bytes")
	p.add("../nul", "x")
	if r, _ = p.release(only()); releasedNames(r) != "RAW-a15.csv _nul figures/plot.svg other.txt raw-a4.csv" || r.Objects != 4 {
		t.Errorf("released %s in %d objects", releasedNames(r), r.Objects)
	}
	p.WantSound()
}

func TestReleaseOfMarkedWork(t *testing.T) {
	p, ctx := newPublisher(t), t.Context()
	p.add("clean", "1")
	vetoed, disputed, contested := p.add("vetoed", "2"), p.add("disputed", "3"), p.add("contested", "4")
	tainted := p.add("tainted", "5", vetoed.ID)
	bo := p.By("bo")
	p.ok(bo.Veto(ctx, ledger.RemarkRequest{Artifact: vetoed.ID, Source: "https://example.org/t", Reason: "wrong"}))
	p.ok(bo.Dispute(ctx, ledger.RemarkRequest{Artifact: disputed.ID, Source: "https://example.org/t"}))
	grant, err := bo.Claim(ctx, ledger.ClaimRequest{Need: contested.Need, Contest: true})
	ledgertest.Check(t, err)
	bo.Fulfil(grant, "another answer")

	marks := []string{"vetoed", "tainted", "disputed", "contested"}
	for i, a := range []ledger.Artifact{vetoed, tainted, disputed, contested} {
		p.refuses(ledger.ReleaseRequest{IDs: []string{a.ID}, Allow: slices.Delete(slices.Clone(marks), i, i+1)}, marks[i])
		r, report := p.release(ledger.ReleaseRequest{IDs: []string{a.ID}, Allow: []string{strings.ToUpper(marks[i])}})
		if !releaseHolds(t, r, "- "+a.ID+": "+marks[i]) || len(report.Warnings) != 1 || !strings.Contains(report.Warnings[0], "was "+marks[i]) {
			t.Errorf("the release does not say that %s is %s: %q", a.ID, marks[i], report.Warnings)
		}
	}
	p.refuses(only(), "vetoed")
	p.refuses(ledger.ReleaseRequest{Allow: []string{"pruned"}}, "invalid")
	if r, _ := p.release(ledger.ReleaseRequest{SkipMarked: true}); releasedNames(r) != "clean" || len(r.Omitted) != 5 {
		t.Errorf("released %s, left out %v", releasedNames(r), r.Omitted)
	}
}

func TestReleaseLeavesOutPrunedRedactedAndUnaccepted(t *testing.T) {
	p, ctx := newPublisher(t), t.Context()
	p.refuses(only(), "no-result")
	secret, dead := p.add("secret", "secret bytes"), p.add("dead", "dead bytes")
	twig := p.add("twig", "dead twig", dead.ID)
	p.add("summary", "summary", secret.ID)
	failure := ledgertest.Result(p.Take(p.Post("hard")), "failed bytes")
	failure.Failed = "too hard"
	failed, err := p.Submit(ctx, failure)
	ledgertest.Check(t, err)
	p.ok(p.Prune(ctx, ledger.PruneRequest{Artifact: dead.ID, Reason: "leads nowhere"}))
	p.ok(p.Redact(ctx, ledger.RedactRequest{ID: secret.ID, Reason: "leaked"}))
	// As if the process had died before it erased them.
	ledgertest.Check(t, os.WriteFile(ledgertest.ObjectFile(t, p.Location(), secret.Digest), []byte("secret bytes"), 0o666))

	r, _ := p.release(only())
	want := []ledger.Omission{{ID: secret.ID, Reason: "redacted"}, {ID: dead.ID, Reason: "pruned"}, {ID: twig.ID, Reason: "pruned"}}
	if releasedNames(r) != "summary" || !slices.Equal(r.Omitted, want) || releaseHolds(t, r, "secret bytes") || releaseHolds(t, r, "dead bytes") || releaseHolds(t, r, "failed bytes") {
		t.Errorf("released %s, left out %v", releasedNames(r), r.Omitted)
	}
	for id, code := range map[string]string{secret.ID: "redacted", twig.ID: "pruned", failed.Artifacts[0].ID: "not-accepted", failure.Need: "no-result", "a999": "not-found"} {
		p.refuses(only(id), code)
	}
}

func TestReleaseOfADamagedObjectWritesNothing(t *testing.T) {
	p := newPublisher(t)
	path := ledgertest.ObjectFile(t, p.Location(), p.add("a", "bytes").Digest)
	ledgertest.Check(t, os.Remove(path))
	p.refuses(only(), "missing-object")
	ledgertest.Check(t, os.WriteFile(path, []byte("other"), 0o666))
	p.refuses(only(), "bad-object")
}

// The other writer acts from the progress callback, which runs between the steps of a release.
func TestReleaseBesideOtherWriters(t *testing.T) {
	for _, c := range []struct{ during, what, code string }{
		{"copying files", "veto", "vetoed"},
		{"copying files", "redact", "redacted"},
		{"copying files", "veto its parent", "tainted"},
		{"copying files", "dispute its parent", "misstated"},
		{"proving the excerpt", "redact", "redacted"},
		{"copying files", "add", ""},
		{"proving the excerpt", "add", ""},
	} {
		p, ctx, acted := newPublisher(t), t.Context(), false
		raw := p.add("raw", "raw bytes")
		result := p.add("result", "result bytes", raw.ID)
		l, err := ledger.Open(ctx, p.Location(), ledger.Options{Actor: "bo", Progress: func(task string, _, _ int64) {
			if task != c.during || acted {
				return
			}
			acted = true
			var err error
			switch c.what {
			case "veto":
				_, err = p.Veto(ctx, ledger.RemarkRequest{Artifact: result.ID, Source: "https://example.org/t", Reason: "wrong"})
			case "veto its parent":
				_, err = p.Veto(ctx, ledger.RemarkRequest{Artifact: raw.ID, Source: "https://example.org/t", Reason: "wrong"})
			case "dispute its parent":
				_, err = p.By("cy").Dispute(ctx, ledger.RemarkRequest{Artifact: raw.ID, Source: "https://example.org/t"})
			case "redact":
				_, err = p.Redact(ctx, ledger.RedactRequest{ID: result.ID, Reason: "leaked"})
			default:
				_, err = p.PostNeed(ctx, ledger.PostNeedRequest{Kind: "count", Subject: "meanwhile"})
			}
			if err != nil {
				t.Error(err)
			}
		}})
		ledgertest.Check(t, err)
		parent := t.TempDir()
		_, err = l.Release(ctx, filepath.Join(parent, "out"), ledger.ReleaseOptions{ReleaseRequest: only(result.ID)})
		ledgertest.Check(t, l.Close())
		// A redaction can also take the object from under the copy.
		if code := ledger.Code(err); !acted || code != c.code && (c.code != "redacted" || code != "missing-object") {
			t.Errorf("%v: %v", c, err)
		}
		report, _ := ledger.VerifyRelease(ctx, filepath.Join(parent, "out"), ledger.VerifyReleaseOptions{})
		if left, _ := os.ReadDir(parent); report.OK != (c.code == "") || !report.OK && len(left) > 0 {
			t.Errorf("%v left %v: %+v", c, left, report)
		}
		p.WantSound()
	}
}

func TestReleaseOfManyFilesTakesSeveralEvents(t *testing.T) {
	p := newPublisher(t)
	a := p.add("a", "bytes")
	whole, sums := publish.ReleasePublished{Summary: summaryOfA4()}, sha256.New()
	for i := range 4001 {
		whole.Files = append(whole.Files, publish.File{Artifact: a.ID, Name: fmt.Sprintf("files/%0249d", i)})
		fmt.Fprintf(sums, "%s  %s\n", a.SHA256, whole.Files[i].Name)
	}
	whole.Manifest = artifact.Digest(sums.Sum(nil))
	request, err := json.Marshal(whole)
	ledgertest.Check(t, err)
	reply, err := p.Call(t.Context(), "release.record", request)
	if err != nil || reply.(ledger.ReleaseEvent).Seq != 7 {
		t.Fatalf("got %v, %v; want events 5 to 7", reply, err)
	}
	p.WantSound()
	p.release(only())
}

func summaryOfA4() publish.Summary {
	return publish.Summary{
		Artifacts: []publish.ArtifactStanding{{ID: "a4", Status: "accepted"}}, Needs: []publish.NeedStanding{{ID: "n2", Status: "fulfilled", Results: []string{"a4"}}},
	}
}

func TestVerifyRefusesForgedReleases(t *testing.T) {
	type event = publish.ReleasePublished
	digest := artifact.Digest{1}
	listing := func(names ...string) (files []publish.File) {
		for _, name := range names {
			files = append(files, publish.File{Artifact: "a4", Name: name})
		}
		return files
	}
	right := artifact.Digest(sha256.Sum256(fmt.Appendf(nil, "%x  files/a\n", sha256.Sum256([]byte("1")))))
	stating := func(change func(*publish.Summary)) []rules.Body {
		b := event{Manifest: right, Files: listing("files/a"), Summary: summaryOfA4()}
		change(&b.Summary)
		return []rules.Body{b}
	}
	for fault, bodies := range map[string][]rules.Body{
		"does not say how a4 stands": stating(func(s *publish.Summary) { s.Artifacts = nil }),
		"say how a4 stands now":      stating(func(s *publish.Summary) { s.Artifacts[0].Remarks = []string{"r11"} }),
		"does not say how n2 stands": stating(func(s *publish.Summary) { s.Needs[0].OtherAttempts = 1 }),
		"how its lineage stands":     stating(func(s *publish.Summary) { s.Artifacts = append(s.Artifacts, publish.ArtifactStanding{ID: "a7"}) }),
		"a release must list a file": {event{Manifest: sha256.Sum256(nil), Summary: summaryOfA4()}},
		"caveats must be some of":    {event{Manifest: right, Files: []publish.File{{Artifact: "a4", Name: "files/a", Caveats: []string{"stale", "modified"}}}}},
		"must list a file":           {event{Manifest: digest}},
		"the release lists make":     {event{Manifest: digest, Files: listing("files/a")}},
		`"files/../a" is no name`:    {event{Manifest: digest, Files: listing("files/../a")}},
		`"chain/a" is no name`:       {event{Manifest: digest, Files: listing("chain/a")}},
		`"files/a:b" is no name`:     {event{Manifest: digest, Files: listing("files/a:b")}},
		"once and in order":          {event{Files: listing("files/a")}, event{Manifest: digest, Files: listing("files/a")}},
		"must go on with":            {event{Files: listing("files/a")}},
		"names its companions":       {event{Files: listing("files/a"), Companions: map[string]artifact.Digest{"a": digest}}},
		"must have plain names":      {event{Manifest: right, Files: listing("files/a"), Companions: map[string]artifact.Digest{"../a": digest}}},
		`no artifact "a99"`:          {event{Manifest: digest, Files: []publish.File{{Artifact: "a99", Name: "files/a"}}}},
		"a7 is vetoed":               {event{Manifest: digest, Files: []publish.File{{Artifact: "a7", Name: "files/a"}}}},
		"a10 is pruned":              {event{Manifest: digest, Files: []publish.File{{Artifact: "a10", Name: "files/a"}}}},
		"but its marks are now []":   {event{Manifest: right, Files: []publish.File{{Artifact: "a4", Name: "files/a", Marks: []string{"vetoed"}}}}},
	} {
		p := newPublisher(t)
		p.add("a", "1")
		vetoed, pruned := p.add("b", "2"), p.add("c", "3")
		p.ok(p.By("bo").Veto(t.Context(), ledger.RemarkRequest{Artifact: vetoed.ID, Source: "https://example.org/t", Reason: "wrong"}))
		p.ok(p.Prune(t.Context(), ledger.PruneRequest{Artifact: pruned.ID, Reason: "leads nowhere"}))
		p.Forge(bodies...)
		p.WantFault(fault)
	}
}

func TestReleaseUpgradesALedgerOfFormat1AndSaysSo(t *testing.T) {
	t.Setenv("RECORD_CONFIG", t.TempDir())
	dir := t.TempDir()
	ledgertest.Check(t, os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(), "fixtures", "format-1-complete"))))
	l, err := ledger.Open(t.Context(), dir, ledger.Options{Actor: "ana"})
	ledgertest.Check(t, err)
	defer l.Close()
	r, err := l.Release(t.Context(), filepath.Join(t.TempDir(), "out"), ledger.ReleaseOptions{ReleaseRequest: ledger.ReleaseRequest{Allow: releases.Allowable()}})
	ledgertest.Check(t, err)
	report, err := ledger.VerifyRelease(t.Context(), r.Dir, ledger.VerifyReleaseOptions{Trust: r.PublicKey})
	if err != nil || !report.OK || !releaseHolds(t, r, `"type":"ledger.upgraded"`) {
		t.Errorf("%+v, %v", report.Faults, err)
	}
}

func TestReleaseOfALongLineageTakesSeveralEvents(t *testing.T) {
	p := newPublisher(t)
	many := ledger.AddRequest{Subject: "scans"}
	for i := range 1600 {
		many.Files = append(many.Files, ledger.File{At: fmt.Sprint("scans/", i), Ref: &artifact.Content{Digest: artifact.Digest{1}, SHA256: artifact.Digest{1}}})
	}
	s, err := p.Add(t.Context(), many)
	ledgertest.Check(t, err)
	var scans []string
	for _, a := range s.Artifacts {
		scans = append(scans, a.ID)
	}
	figure := p.add("figure", "bytes", scans...)
	r, _ := p.release(ledger.ReleaseRequest{WithSources: true})
	if releasedNames(r) != "figure" || len(r.Lacks) != len(scans) || r.Seq != state.Seq(figure.ID)+2 {
		t.Errorf("released %s as event %d, lacking %d", releasedNames(r), r.Seq, len(r.Lacks))
	}

	// The next one takes the older part of the tree from kept tiles, and must not trust them.
	kept, _ := filepath.Glob(filepath.Join(os.Getenv("RECORD_CONFIG"), "signed", "*.tiles"))
	if len(kept) != 1 {
		t.Fatalf("the kept tiles are %q", kept)
	}
	later := only(p.add("later", "later").ID)
	p.release(later)
	ledgertest.Check(t, os.WriteFile(kept[0], make([]byte, 100), 0o666))
	r, _ = p.release(later)
	signed, err := os.ReadFile(filepath.Join(r.Dir, "checkpoint"))
	ledgertest.Check(t, err)
	if report, err := p.Verify(t.Context(), ledger.VerifyOptions{Checkpoint: signed, Trust: r.PublicKey}); err != nil || !report.OK {
		t.Errorf("the ledger does not extend the release's checkpoint: %+v, %v", report.Faults, err)
	}
}

func TestReleaseTakesImportedWorkOnlyWhenNamed(t *testing.T) {
	p := newPublisher(t)
	p.ok(p.Call(t.Context(), "import", []byte(`{"files":[{"text":"theirs"}],"steps":[{"need":{"origin":"n","kind":"count","subject":"words"}},`+
		`{"attempt":{"origin":"c","need":"n","artifacts":[{"origin":"a","file":0}]}}]}`)))
	p.refuses(only(), "no-result")
	p.release(only("a4"))
}

func TestReleaseFollowsParentsThatWereLinkedLater(t *testing.T) {
	p := newPublisher(t)
	for _, name := range []string{"child", "parent"} {
		p.ok(p.Call(t.Context(), "import", fmt.Appendf(nil, `{"files":[{"text":%[1]q}],"steps":[{"need":{"origin":"n%[1]s","kind":"count","subject":"words"}},`+
			`{"attempt":{"origin":"c%[1]s","need":"n%[1]s","artifacts":[{"origin":%[1]q,"file":0,"attrs":{"source":"tool"}}]}}]}`, name)))
	}
	p.Forge(foreign.ParentsLinked{Child: "a4", Add: []string{"a7"}})
	r, _ := p.release(only("a4"))
	view, err := ledger.Open(t.Context(), r.Dir, ledger.Options{})
	ledgertest.Check(t, err)
	defer view.Close()
	if g, err := view.Lineage(t.Context(), ledger.LineageRequest{}); err != nil || !slices.Contains(g.Edges, lineage.Edge{From: "a7", To: "a4", Kind: lineage.Derives}) {
		t.Errorf("the release has the graph %+v, %v", g, err)
	}
}
