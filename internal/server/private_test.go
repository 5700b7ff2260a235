package server_test

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/server"
	"github.com/record/record/ledger"
)

func submitPrivate(t *testing.T, s *site, by *ledger.Ledger, text string) ledger.Artifact {
	t.Helper()
	request := ledgertest.Result(must(by.Claim(t.Context(), ledger.ClaimRequest{Need: s.local.Post("wells")})), text)
	request.Private = true
	return must(by.Submit(t.Context(), request)).Artifacts[0]
}

func TestPrivateBytesAreForTheirVoiceAndAdmins(t *testing.T) {
	s, ctx := newSite(t, server.Config{}), t.Context()
	ana, ben := s.Client("ana", ledger.WriteAccess), s.Client("ben", ledger.WriteAccess)
	const text = `{"` + marker + `":1}`
	a := submitPrivate(t, s, ana.As("ana/2"), text)
	public := s.local.Fulfil(s.local.Take(s.local.Post("lakes")), `{"k":2}`)
	paths := []string{"/v1/content/" + a.ID, "/v1/content/" + a.Need, "/v1/content/" + a.Digest.String(), "/v1/objects/" + a.Digest.String()}
	reader := s.with(s.Key("ben", ledger.WriteAccess))
	wantKept := func() {
		t.Helper()
		for _, path := range paths {
			s.get(path).ok(marker)
			reader.get(path).refused(http.StatusForbidden, "private")
		}
	}
	wantKept()
	s.with(s.Key("root", ledger.AdminAccess)).get(paths[0]).ok(marker)
	s.with(s.Key("ana/review", ledger.WriteAccess)).get(paths[0]).refused(http.StatusForbidden, "private")
	reader.get("/v1/artifact.get?id="+a.ID).ok(a.Digest.String(), `"private":true`)
	reader.get("/v1/lineage").ok(a.Digest.String())

	// No record that merely names the bytes opens them.
	named := must(ben.Add(ctx, ledger.AddRequest{Subject: "a reference", Files: []ledger.File{{Ref: &a.Content}}})).Artifacts[0]
	_, err := ben.Graft(ctx, ledger.GraftRequest{Artifact: a.ID, Onto: public.ID, Reason: "mine now"})
	wantCode(t, err, "private")
	must(ben.Graft(ctx, ledger.GraftRequest{Artifact: named.ID, Onto: public.ID, Reason: "mine now"}))
	reader.post("merge", `{"a":"`+a.ID+`","b":"`+public.ID+`"}`).refused(http.StatusForbidden, "private")
	reference := `{"ref":{"digest":"` + a.Digest.String() + `","sha256":"` + a.SHA256.String() + `","size":14}}`
	reader.post("run.begin", `{"subject":"a run","files":[`+reference+`]}`).refused(http.StatusForbidden, "private")
	reader.post("run.begin", `{"subject":"a run","files":[`+strings.Replace(reference, a.Digest.String(), digestOf("to come").Digest.String(), 1)+`]}`).refused(422, "unstored")
	grafted := must(ana.Graft(ctx, ledger.GraftRequest{Artifact: a.ID, Onto: public.ID, Reason: "moved"}))
	merged := must(ana.Merge(ctx, ledger.MergeRequest{A: a.ID, B: public.ID}))
	paths = []string{paths[0], paths[3], "/v1/content/" + named.ID, "/v1/content/" + grafted.ID, "/v1/content/" + merged.ID}
	wantKept()

	// Whoever sends the same bytes has them, and may keep them private too, or not.
	cy := s.with(s.Key("cy", ledger.ReadAccess))
	submitPrivate(t, s, ben, text)
	reader.get(paths[0]).ok(marker)
	cy.get(paths[0]).refused(http.StatusForbidden, "private")
	must(ben.Add(ctx, ledger.AddRequest{Subject: "for all", Files: []ledger.File{{Text: text}}}))
	cy.get(paths[0]).ok(marker)

	grant := must(ana.Claim(ctx, ledger.ClaimRequest{Need: s.local.Post("rivers")}))
	_, err = ana.Submit(ctx, ledger.SubmitRequest{Need: grant.Need, Token: grant.Token, Private: true, Answer: "7", Source: "s", Vintage: "v"})
	wantCode(t, err, "invalid")
	s.local.WantSound()
}

func TestPrivateBytesStayBehind(t *testing.T) {
	t.Setenv("RECORD_CONFIG", t.TempDir())
	s, ctx := newSite(t, server.Config{}), t.Context()
	ben, admin := s.Client("ben", ledger.WriteAccess), s.Client("root", ledger.AdminAccess)
	a := submitPrivate(t, s, s.Client("ana", ledger.WriteAccess), marker)
	s.local.Fulfil(s.local.Take(s.local.Post("lakes")), "open", a.ID)
	must(ben.Add(ctx, ledger.AddRequest{Subject: "a reference", Files: []ledger.File{{Ref: &a.Content}}}))

	if report := must(ben.Verify(ctx, ledger.VerifyOptions{})); !report.OK || report.Private != 1 || report.Objects != 1 || !strings.Contains(strings.Join(report.Unchecked, ""), "private objects") {
		t.Errorf("ben's audit says %+v", report)
	}
	if report := must(admin.Verify(ctx, ledger.VerifyOptions{})); !report.OK || report.Private != 0 || report.Objects != 2 {
		t.Errorf("an admin's audit says %+v", report)
	}

	backup := filepath.Join(t.TempDir(), "backup")
	_, err := ben.Copy(ctx, backup, ledger.CopyOptions{})
	wantCode(t, err, "private")
	if copied := must(admin.Copy(ctx, backup, ledger.CopyOptions{})); copied.Events != s.events() {
		t.Errorf("the copy is %+v", copied)
	}

	for _, source := range []string{s.URL, s.local.Location()} {
		theirs := ledgertest.New(t)
		pulled := must(theirs.Pull(ctx, source, ledger.PullOptions{Key: s.key}))
		for _, got := range pulled.Artifacts {
			if got.Unstored != (got.Digest == a.Digest) {
				t.Errorf("from %s came %+v", source, got)
			}
		}
		if _, _, err := theirs.OpenContent(ctx, a.Digest.String()); err == nil || !strings.Contains(err.Error(), "no pull brings those of a private file") {
			t.Errorf("reading what came from %s gives %v", source, err)
		}
		if len(pulled.Artifacts) != 3 {
			t.Errorf("from %s came %d artifacts", source, len(pulled.Artifacts))
		}
	}

	named := ledger.ReleaseOptions{}
	named.IDs = []string{a.ID}
	_, err = s.local.Release(ctx, filepath.Join(t.TempDir(), "out"), named)
	wantCode(t, err, "private")
	all := ledger.ReleaseOptions{}
	all.WithSources = true
	if release := must(s.local.Release(ctx, filepath.Join(t.TempDir(), "out"), all)); len(release.Files) != 1 || release.Files[0].Digest == a.Digest {
		t.Errorf("the release has %+v", release.Files)
	}
}

func TestAServerCannotCallLostBytesPrivate(t *testing.T) {
	s := newSite(t, server.Config{})
	s.local.Fulfil(s.local.Take(s.local.Post("lakes")), "open")
	liar := s.behind(func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasPrefix(r.URL.Path, "/v1/objects/") {
			return false
		}
		http.Error(w, `{"error":{"class":"refused","code":"private","message":"no"}}`, http.StatusForbidden)
		return true
	}, 0)
	if report := must(liar.Verify(t.Context(), ledger.VerifyOptions{})); report.OK || report.Faults[0].Code != "withheld-object" {
		t.Errorf("the audit says %+v", report)
	}
}
