package server_test

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/pgtest"
	"github.com/record/record/internal/dev/servertest"
	"github.com/record/record/internal/server"
	"github.com/record/record/internal/storage/keyring"
	"github.com/record/record/internal/storage/wire"
	"github.com/record/record/ledger"
)

func TestEveryRouteButHealthNeedsAKey(t *testing.T) {
	s := newSite(t, server.Config{})
	var document struct {
		Paths map[string]map[string]any `json:"paths"`
	}
	s.get("/openapi.json").into(&document)
	document.Paths["/page/anything"], document.Paths["/v1/nothing"] = map[string]any{"get": nil}, map[string]any{"post": nil}
	delete(document.Paths, "/health")
	for _, stranger := range []*site{s.with(""), s.with(keyring.NewSecret())} {
		for path, methods := range document.Paths {
			for method := range methods {
				stranger.do(strings.ToUpper(method), path, "").refused(http.StatusUnauthorized, "unauthorized")
			}
		}
		if body := stranger.get("/health").ok().body; body != "{\"status\":\"ok\"}\n" {
			t.Errorf("health tells a stranger %s", body)
		}
	}
	s.with("").get("/v1/status?key="+s.key, "Cookie", "key="+s.key).refused(http.StatusUnauthorized, "unauthorized")
}

func TestARoleRunsOnlyItsOperations(t *testing.T) {
	s := newSite(t, server.Config{})
	roles := []ledger.Access{ledger.ReadAccess, ledger.WriteAccess, ledger.AdminAccess}
	var forAdmins []string
	for rank, role := range roles {
		holder := s.with(s.Key("ben", role))
		for _, op := range ledger.Operations() {
			denied := holder.post(op.Name, `{"no such member":1}`).status == http.StatusForbidden
			if denied != (slices.Index(roles, op.Access) > rank) {
				t.Errorf("%s under the role %s: denied is %t", op.Name, role, denied)
			}
			if denied && role == ledger.WriteAccess {
				forAdmins = append(forAdmins, op.Name)
			}
		}
	}
	for _, name := range []string{"revoke", "hold.break", "redact", "ledger.seal", "key.add", "key.list", "key.revoke"} {
		if !slices.Contains(forAdmins, name) {
			t.Errorf("%s does not need an admin", name)
		}
	}
}

func TestTheKeyDecidesTheActor(t *testing.T) {
	s := newSite(t, server.Config{})
	const need = `{"kind":"count","subject":"words"}`
	s.post("need.post", need).ok(`"actor":"ana"`)
	s.post("need.post", need, wire.ActorHeader, "ana/%C2%B5").ok(`"actor":"ana/µ"`)
	for _, name := range []string{"ben", "anab", "ana/", "ben/ana", "Ana"} {
		s.post("need.post", need, wire.ActorHeader, name).refused(http.StatusForbidden, "forbidden")
	}
	s.with(s.Key("ana/1", ledger.AdminAccess)).post("need.post", need, wire.ActorHeader, "ana").refused(http.StatusForbidden, "forbidden")
	s.post("need.post", need, wire.ActorHeader, "ana/%").refused(http.StatusBadRequest, "invalid")
	if s.events() != 3 {
		t.Errorf("the chain has %d events", s.events())
	}
}

func TestAKeyHasOneVoiceUnderAllItsNames(t *testing.T) {
	s, ctx := newSite(t, server.Config{}), t.Context()
	ana, ben := s.Client("ana", ledger.WriteAccess), s.Client("ben", ledger.WriteAccess)
	need := s.local.Post("words")
	submit := func(claimant, submitter *ledger.Ledger, need, text string, contest bool) string {
		t.Helper()
		grant, err := claimant.Claim(ctx, ledger.ClaimRequest{Need: need, Contest: contest})
		check(t, err)
		result, err := submitter.Submit(ctx, ledgertest.Result(grant, text))
		check(t, err)
		return result.Artifacts[0].ID
	}
	anas := submit(ana.As("ana/1"), ana.As("ana/1"), need, "one", false)
	passedOn := submit(ana.As("ana/1"), ben, s.local.Post("lines"), "two", false)
	plain := submit(ana, ana, s.local.Post("pages"), "three", false)
	for _, id := range []string{anas, passedOn, plain} {
		for _, name := range []string{"ana", "ana/1", "ana/2", "ana/1/x"} {
			_, err := ana.As(name).Confirm(ctx, ledger.RemarkRequest{Artifact: id, Source: "the atlas"})
			wantCode(t, err, "own-result")
			_, err = ana.As(name).Dispute(ctx, ledger.RemarkRequest{Artifact: id, Source: "the atlas"})
			wantCode(t, err, "own-result")
		}
	}

	for _, name := range []string{"ben/1", "ben/2", "ben"} {
		remark, err := ben.As(name).Confirm(ctx, ledger.RemarkRequest{Artifact: anas, Source: "the atlas"})
		if check(t, err); remark.Actor != "ben" {
			t.Errorf("the verdict of %s is recorded under %s", name, remark.Actor)
		}
	}
	if standing := strings.Count(s.get("/v1/remark.list?id="+anas).ok().body, `"standing"`); standing != 1 {
		t.Errorf("ben has %d standing verdicts", standing)
	}

	bens := submit(ben, ben, need, "four", true)
	_, err := ana.As("ana/2").Resolve(ctx, ledger.ResolveRequest{Need: need, Pick: anas, Reason: "mine"})
	wantCode(t, err, "own-result")
	_, err = ana.As("ana/2").Merge(ctx, ledger.MergeRequest{A: anas, B: bens, With: &ledger.File{Text: "one"}})
	wantCode(t, err, "own-result")
	_, err = ana.As("ana/2").Resolve(ctx, ledger.ResolveRequest{Need: need, Pick: bens, Reason: "ben is right"})
	check(t, err)
	s.local.WantSound()
}

func TestAKeyFillsOneSeatOfAGate(t *testing.T) {
	s, ctx := newSite(t, server.Config{}), t.Context()
	_, err := s.local.StartMission(ctx, ledger.StartMissionRequest{
		Name: "survey", Budget: ledger.Budget{Ceiling: "10", Reserve: "1", Unit: "calls"}, Deadline: time.Hour, Needs: []ledger.MissionNeed{{Kind: "count", Subject: "words"}},
		Verifiers: ledger.Verifiers{{Name: "first", Actor: "ben"}, {Name: "second", Actor: "ben/docs"}},
	})
	check(t, err)
	result := s.local.Fulfil(s.local.Take(""), "one")
	verdict := ledger.RemarkRequest{Artifact: result.ID, Source: "the atlas"}
	ben := s.Client("ben", ledger.WriteAccess)
	for _, name := range []string{"ben", "ben/2", "ben/docs"} {
		_, err = ben.As(name).Confirm(ctx, verdict)
		check(t, err)
	}
	s.get("/v1/artifact.get?id=" + result.ID).ok(`"status":"pending"`)
	_, err = s.Client("ben/docs", ledger.WriteAccess).Confirm(ctx, verdict)
	check(t, err)
	s.get("/v1/artifact.get?id=" + result.ID).ok(`"status":"accepted"`)
}

func TestOnlyAPersonsKeyAnswersForHuman(t *testing.T) {
	s, ctx := newSite(t, server.Config{}), t.Context()
	q, err := s.local.Ask(ctx, ledger.AskRequest{To: ledger.Human, Text: "Drop v1?", Default: "no"})
	check(t, err)
	answer := `{"id":"` + q.ID + `","text":"yes"`
	for _, name := range []string{"ana", "bot"} {
		agent, err := s.local.AddKey(ctx, ledger.AddKeyRequest{Actor: name})
		check(t, err)
		s.with(agent.Secret).post("answer", answer+`,"person":true}`).refused(422, "not-a-person")
	}
	person := s.with(s.Key("ana", ledger.WriteAccess))
	person.post("answer", answer+`,"person":false}`).refused(422, "own-question")
	person.post("answer", answer+`}`).ok(`"answered_by":"ana"`)
	s.local.WantSound()
}

func TestContentComesWithItsMarks(t *testing.T) {
	s := newSite(t, server.Config{})
	a := s.local.Fulfil(s.local.Take(s.local.Post("wells")), "412")
	for _, want := range []string{"", "vetoed"} {
		for _, ref := range []string{a.ID, a.Need, a.Digest.String()} {
			response := s.open("GET", "/v1/content/"+ref, nil)
			if check(t, response.Body.Close()); response.Header.Get("Record-Marks") != want {
				t.Errorf("%s came with %v, want the marks %q", ref, response.Header, want)
			}
		}
		_, err := s.local.As("ben"+want).Veto(t.Context(), ledger.RemarkRequest{Artifact: a.ID, Source: "s", Reason: "r"})
		check(t, err)
	}
}

func TestKeysAreStoredHashedAndExpire(t *testing.T) {
	s := newSite(t, server.Config{})
	var issued ledger.IssuedKey
	s.with(s.Key("ben", ledger.AdminAccess)).post("key.add", `{"actor":"cy","for":"1h"}`).into(&issued)
	s.with(issued.Secret).post("need.post", `{"kind":"count","subject":"words"}`, wire.RequestIDHeader, "r1").ok(`"actor":"cy"`)
	check(t, filepath.WalkDir(s.local.Location(), func(path string, _ fs.DirEntry, err error) error {
		if text, _ := os.ReadFile(path); strings.Contains(path+string(text), issued.Secret[len(keyring.Prefix):]) {
			t.Errorf("%s holds a key", path)
		}
		return err
	}))
	s.local.Clock.Step(time.Hour)
	s.with(issued.Secret).get("/v1/status").refused(http.StatusUnauthorized, "unauthorized")
}

func TestALinkWorksOnceAndIsNoKey(t *testing.T) {
	s := newSite(t, server.Config{})
	link := func() *site {
		issued, err := s.local.AddKey(t.Context(), ledger.AddKeyRequest{Actor: "ben", Link: true, For: time.Minute})
		check(t, err)
		return s.with(issued.Secret)
	}
	fresh, stale := link(), link()
	fresh.get("/v1/status").refused(http.StatusUnauthorized, "unauthorized")
	s.post("sign-in", "").refused(http.StatusUnauthorized, "unauthorized")

	answers := make([]answer, 8)
	var browsers sync.WaitGroup
	for i := range answers {
		browsers.Go(func() { answers[i] = fresh.post("sign-in", "") })
	}
	browsers.Wait()
	if answers = slices.DeleteFunc(answers, func(a answer) bool { return a.status == http.StatusUnauthorized }); len(answers) != 1 {
		t.Fatalf("%d browsers were signed in", len(answers))
	}
	var issued ledger.IssuedKey
	answers[0].into(&issued)
	s.with(issued.Secret).get("/v1/key.self").ok(`"actor":"ben"`, `"role":"write"`, `"expires":"2027-01-24`)

	s.local.Clock.Step(time.Minute)
	stale.post("sign-in", "").refused(http.StatusUnauthorized, "unauthorized")
}

func TestTwoServersOnOneDatabaseShareKeysAndRetries(t *testing.T) {
	t.Setenv("RECORD_CACHE", t.TempDir())
	url := pgtest.Start(t).URL()
	made, err := ledger.Init(t.Context(), url, ledger.Settings{}, ledger.Options{Actor: "ana"})
	check(t, err)
	check(t, made.Close())
	var sites [2]*site
	for i := range sites {
		l, err := ledger.Open(t.Context(), url, ledger.Options{Actor: "ana"})
		check(t, err)
		t.Cleanup(func() { check(t, l.Close()) })
		sites[i] = &site{Server: servertest.Start(t, l, server.Config{}), t: t}
	}
	key := sites[0].Key("ben", ledger.AdminAccess)
	one, other := sites[0].with(key), sites[1].with(key)
	following := other.follow("")
	one.post("need.post", `{"kind":"count","subject":"words"}`).ok()
	following.want(2)
	if first, again := one.post("claim", "", wire.RequestIDHeader, "r1").ok(), other.post("claim", "", wire.RequestIDHeader, "r1").ok(); first.body != again.body {
		t.Errorf("the retry got %s after %s", again.body, first.body)
	}
	following.want(3)

	one.post("key.revoke", `{"id":"ben"}`).ok()
	other.get("/v1/status").refused(http.StatusUnauthorized, "unauthorized")
	one.with(one.Key("cy", ledger.WriteAccess)).post("need.post", `{"kind":"count","subject":"a secret"}`).ok()
	following.wantError("unauthorized")
}
