package server_test

import (
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/server"
	"github.com/record/record/internal/storage/wire"
	"github.com/record/record/internal/text/apijson"
	"github.com/record/record/ledger"
)

// marker is in every text that the worker of a lab must not see.
const marker = "zqsecret"

// A lab is a ledger full of secrets, with an outside worker who holds one claim there.
type lab struct {
	*site  // with the worker's key
	grant  ledger.Grant
	open   string            // a need that it may claim
	input  ledger.Artifact   // of its claim
	hidden map[string]string // references to hidden things, each with one of its shape that names nothing
	secret ledger.Artifact
	token  string // of another's live claim
}

func (s *site) keyFor(req ledger.AddKeyRequest) *site {
	s.t.Helper()
	issued, err := s.local.AddKey(s.t.Context(), req)
	check(s.t, err)
	return s.with(issued.Secret)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func digestOf(text string) artifact.Content { return must(artifact.Sum(strings.NewReader(text))) }

func newLab(t *testing.T) *lab {
	s, ctx := newSite(t, server.Config{}), t.Context()
	l, boss := s.local, s.local.By(marker+"-boss")
	post := func(req ledger.PostNeedRequest) string { return must(l.PostNeed(ctx, req)).ID }
	add := func(path, text string, parents ...string) ledger.Artifact {
		return must(boss.Add(ctx, ledger.AddRequest{Subject: marker, Parents: parents, Files: []ledger.File{{Name: path, At: path, Text: text}}})).Artifacts[0]
	}
	secret := add(marker+"/raw.csv", marker+" bytes")
	twin := add(marker+"/twin.csv", "the input")
	vetoed := add(marker+"/bad.csv", marker+" bad")
	veto := must(l.Veto(ctx, ledger.RemarkRequest{Artifact: vetoed.ID, Reason: marker, Source: marker}))
	erased := add(marker+"/erased.csv", marker+" erased")
	must(l.Redact(ctx, ledger.RedactRequest{ID: erased.ID, Reason: marker}))
	mission := must(boss.StartMission(ctx, ledger.StartMissionRequest{
		Name: marker + "-mission", Budget: ledger.Budget{Ceiling: "10", Reserve: "1", Unit: marker}, Deadline: time.Hour,
		Needs: []ledger.MissionNeed{{Kind: marker, Subject: marker}}, Verifiers: ledger.Verifiers{{Name: marker, Actor: "ben"}},
	}))
	mail := must(boss.Tell(ctx, ledger.TellRequest{To: "ana", Text: marker}))
	scope := must(boss.DeclareScope(ctx, ledger.DeclareScopeRequest{Paths: []string{marker + "/**"}, What: marker}))

	other := post(ledger.PostNeedRequest{Kind: marker, Subject: "wells"})
	done := post(ledger.PostNeedRequest{Kind: "count", Subject: "wells"})
	rival := boss.Fulfil(boss.Take(done), marker+" result")
	taken := boss.Take(post(ledger.PostNeedRequest{Kind: "count", Subject: marker + " taken"}))

	earlier := post(ledger.PostNeedRequest{Kind: marker, Subject: marker + " earlier"})
	request := ledgertest.Result(boss.Take(earlier), "the input")
	request.Parents, request.Attrs, request.Findings = []string{secret.ID}, map[string]string{"note": marker}, []ledger.Finding{{Text: marker}}
	input := must(l.Submit(ctx, request)).Artifacts[0]
	add(marker+"/made.csv", marker+" made", input.ID)
	mine := post(ledger.PostNeedRequest{Kind: "count", Subject: "springs", After: []string{earlier}, Parent: other, Files: []ledger.File{{Name: "given.txt", Text: "given"}}})
	failed := boss.Take(mine)
	failure := must(boss.Submit(ctx, ledger.SubmitRequest{Need: mine, Token: failed.Token, Failed: marker})).Artifacts[0]
	must(boss.Note(ctx, ledger.NoteRequest{Need: mine, Text: marker}))
	open := must(l.PostNeed(ctx, ledger.PostNeedRequest{Kind: "count", Subject: "lakes", After: []string{other}, Files: []ledger.File{{Name: marker, Text: marker + " payload"}}}))
	held := post(ledger.PostNeedRequest{Kind: "count", Subject: "rivers"})
	must(boss.Hold(ctx, ledger.HoldRequest{Need: held, Reason: marker}))

	b := &lab{site: s.keyFor(ledger.AddKeyRequest{Actor: "ext", Role: ledger.WorkerAccess, Kinds: []string{"Count"}}), open: open.ID, input: input, secret: secret, token: taken.Token}
	check(t, apijson.Unmarshal([]byte(b.post("claim", `{"need":"`+mine+`"}`).ok().body), &b.grant))
	b.hidden = map[string]string{secret.Path: "zqabsent/raw.csv", mission.Name: "zqabsent-mission", marker: "zqabsent", taken.Token: "rt_" + strings.Repeat("Z", 26)}
	for _, id := range []string{
		secret.ID, secret.Need, secret.Claim, twin.ID, vetoed.ID, veto.ID, erased.ID, mission.ID, mail.ID, scope.ID, other, done, rival.ID,
		taken.ID, taken.Need, earlier, input.Claim, failed.ID, failure.ID, open.Inputs[0],
	} {
		b.hidden[id] = id[:1] + "9999"
	}
	nothing := digestOf("no such bytes")
	for _, a := range []ledger.Artifact{secret, vetoed, erased} {
		b.hidden[a.Digest.String()], b.hidden[a.Digest.String()[:12]], b.hidden[a.SHA256.String()] = nothing.Digest.String(), nothing.Digest.String()[:12], nothing.SHA256.String()
	}
	for _, need := range []string{open.ID, held} {
		b.wantNoSecret("a claim of "+need, b.post("claim", `{"need":"`+need+`"}`), "")
		b.wantNoSecret("the need "+need, b.get("/v1/need.get?id="+need).ok(), "")
	}
	return b
}

var word = regexp.MustCompile(`\w+`)

// wantNoSecret lets an answer repeat what was asked.
func (b *lab) wantNoSecret(what string, a answer, asked string) {
	b.t.Helper()
	if head := a.header.Get(wire.HeadHeader); head != "" {
		b.t.Errorf("%s gives the head %s", what, head)
	}
	text := a.body + fmt.Sprint(a.header)
	for _, w := range word.FindAllString(text, -1) {
		if _, hidden := b.hidden[w]; hidden && !strings.Contains(asked, w) {
			b.t.Errorf("%s tells of %s: %d %.600s", what, w, a.status, a.body)
			return
		}
	}
}

// wantAsMissing asks about each hidden thing, and about its like that does not exist.
func (b *lab) wantAsMissing(what string, writes bool, ask func(ref string) answer) {
	b.t.Helper()
	for ref, absent := range b.hidden {
		got, want := ask(ref), ask(absent)
		b.wantNoSecret(what+" "+ref, got, ref)
		blank := func(text, ref string) string {
			return regexp.MustCompile(`(?i)\b`+regexp.QuoteMeta(ref)+`\b`).ReplaceAllString(text, "REF")
		}
		if got.status != want.status || (got.status != http.StatusOK || !writes) && blank(got.body, ref) != blank(want.body, absent) {
			b.t.Errorf("%s: %s gets %d %.300s and %s gets %d %.300s", what, ref, got.status, got.body, absent, want.status, want.body)
		}
	}
}

var workersRun = []string{
	"artifact.get", "artifact.locate", "brief", "claim", "claim.await", "claim.get", "handoff", "identity", "key.self", "lineage", "need.attempts",
	"need.get", "need.list", "need.post", "remark.list", "renew", "resume", "search", "spend", "store.check", "submit", "unclaim",
}

// naming holds the members of requests that can name a thing. Any other must be listed as plain, so that
// a new one is looked at.
var (
	naming = []string{"id", "need", "token", "parent", "parents", "after", "inputs", "mission", "except", "focus", "to", "words", "kinds", "skills", "kind"}
	plain  = []string{
		"subject", "status", "reason", "type", "failed", "answer", "source", "vintage", "cost", "amount", "reserve", "objective", "verified", "unresolved",
		"next", "collapse", "actor", "actors", "cursor",
	}
)

func TestAWorkerLearnsNothingFromAnyOperation(t *testing.T) {
	b := newLab(t)
	working := map[string]map[string]any{
		"claim":         {"need": b.open},
		"claim.await":   {"wait": "1ms"},
		"need.post":     {"kind": "count", "subject": "wells", "unique": true, "in": "1h"},
		"need.list":     {"status": "all"},
		"need.attempts": {"need": b.grant.Need},
		"remark.list":   {"id": b.grant.Need},
		"search":        {"words": "wells"},
		"submit":        {"need": b.grant.Need, "token": b.grant.Token, "partial": true, "files": []any{map[string]string{"text": marker + " bytes"}}},
		"resume":        {"id": b.open},
	}
	for _, op := range ledger.Operations() {
		if !slices.Contains(workersRun, op.Name) {
			b.post(op.Name, "{}").refused(http.StatusForbidden, "forbidden")
			continue
		}
		ask := func(member string, value any) answer {
			request := map[string]any{}
			if maps.Copy(request, working[op.Name]); member != "" {
				request[member] = value
			}
			return b.post(op.Name, string(must(json.Marshal(request))))
		}
		writes := op.Access != ledger.ReadAccess
		first := ask("", nil)
		if b.wantNoSecret(op.Name, first, b.secret.Digest.String()+b.secret.Digest.String()[:12]+b.secret.SHA256.String()); first.status == http.StatusForbidden {
			t.Errorf("%s is closed: %s", op.Name, first.body)
		}
		if op.Name == "submit" {
			// The bytes that it has sent are its own from here on.
			delete(b.hidden, b.secret.Digest.String())
			delete(b.hidden, b.secret.Digest.String()[:12])
			delete(b.hidden, b.secret.SHA256.String())
		}
		for _, m := range apijson.Members(op.Request) {
			list := m.Type.Kind() == reflect.Slice && m.Type.Elem().Kind() == reflect.String
			switch {
			case m.Type == reflect.TypeFor[[]ledger.File]():
				b.wantAsMissing(op.Name+" from", true, func(ref string) answer {
					return ask(m.Key, []any{map[string]string{"text": "new", "from": ref}})
				})
			case !list && m.Type.Kind() != reflect.String || slices.Contains(plain, m.Key):
			case !slices.Contains(naming, m.Key):
				t.Errorf("can the member %s of %s name something?", m.Key, op.Name)
			case list:
				b.wantAsMissing(op.Name+" "+m.Key, writes, func(ref string) answer { return ask(m.Key, []string{ref}) })
			default:
				b.wantAsMissing(op.Name+" "+m.Key, writes, func(ref string) answer { return ask(m.Key, ref) })
			}
		}
	}
	b.local.WantSound()
}

func TestAWorkerLearnsNothingFromAnyRoute(t *testing.T) {
	b := newLab(t)
	var document struct {
		Paths map[string]map[string]any `json:"paths"`
	}
	b.get("/openapi.json").into(&document)
	for _, page := range []string{"leases", "mission", "files", "step", "lineage", "audit"} {
		document.Paths["/page/"+page] = map[string]any{"get": nil}
	}
	document.Paths["/page/audit/full"] = map[string]any{"post": nil}
	for path, methods := range document.Paths {
		start, _, takesRef := strings.Cut(path, "{")
		switch {
		case takesRef:
			b.wantAsMissing(path, false, func(ref string) answer { return b.get(start + strings.ReplaceAll(ref, "/", "%2F")) })
		case slices.Contains(workersRun, strings.TrimPrefix(path, wire.Operations)) || slices.Contains([]string{"/health", "/openapi.json", "/v1/sign-in"}, path):
		default:
			for method := range methods {
				b.do(strings.ToUpper(method), path, "").refused(http.StatusForbidden, "forbidden")
			}
		}
	}
}

func TestAWorkerSeesItsOwnWork(t *testing.T) {
	b := newLab(t)
	if len(b.grant.Parents) != 2 || b.grant.Parents[1] != b.input.ID || len(b.grant.Attempts) != 0 {
		t.Fatalf("the grant is %+v", b.grant)
	}
	var own ledger.Submission
	check(t, apijson.Unmarshal([]byte(b.post("submit", fmt.Sprintf(`{"need":%q,"token":%q,"files":[{"name":"out.txt","text":"412"}]}`, b.grant.Need, b.grant.Token)).ok().body), &own))
	result, digest := own.Artifacts[0].ID, b.input.Digest.String()
	for path, want := range map[string]string{
		"content/" + b.input.ID: "the input", "content/" + digest: "the input", "objects/" + digest: "the input", "content/" + b.grant.Parents[0]: "given",
		"content/" + b.grant.Need: "412", "artifact.get?id=" + digest[:12]: b.input.ID, "artifact.get?id=" + result: b.input.ID,
		"need.get?id=" + b.grant.Need: result, "need.list": "lakes", "need.list?status=all": "springs", "need.attempts?need=" + b.grant.Need: b.grant.ID,
		"search?words=springs": b.grant.Need, "search?words=" + digest: b.input.ID, "search?words=" + b.input.ID: b.input.ID,
		"lineage": result, "lineage?focus=" + b.input.ID: result, "lineage?focus=" + result + "&collapse=path": b.input.ID, "identity": `"events":0`,
	} {
		b.wantNoSecret(path, b.get("/v1/"+path).ok(want), "")
	}
	b.get("/v1/lineage?at_seq=3").refused(http.StatusForbidden, "forbidden")
	b.post("claim", `{"contest":true,"need":"`+b.grant.Need+`"}`).refused(http.StatusForbidden, "forbidden")
	b.post("claim.await", `{"wait":"1ms"}`).ok(`"ready":false`)

	other := b.keyFor(ledger.AddKeyRequest{Actor: "ext2", Role: ledger.WorkerAccess})
	for _, ref := range []string{result, b.input.ID, b.grant.Need} {
		other.get("/v1/content/"+ref).refused(http.StatusNotFound, "not-found")
	}
}

func TestAWorkerCannotTalkItsWayToHiddenBytes(t *testing.T) {
	b := newLab(t)
	submit := func(file ledger.File) answer {
		return b.post("submit", string(must(apijson.Marshal(ledger.SubmitRequest{Need: b.grant.Need, Token: b.grant.Token, Files: []ledger.File{file}}))))
	}
	submit(ledger.File{Ref: &b.secret.Content}).refused(http.StatusForbidden, "forbidden")
	submit(ledger.File{Text: "forged", At: b.secret.Path}).refused(http.StatusForbidden, "forbidden")
	b.post("need.post", string(must(apijson.Marshal(ledger.PostNeedRequest{Kind: "count", Subject: "x", Files: []ledger.File{{Ref: &b.secret.Content}}})))).refused(http.StatusBadRequest, "invalid")
	b.get("/v1/objects/"+b.secret.Digest.String()).refused(http.StatusNotFound, "missing-object")

	// It posts needs to follow one that it sees, and somebody else fulfils that.
	bait := must(b.local.PostNeed(t.Context(), ledger.PostNeedRequest{Kind: "count", Subject: "bait"})).ID
	var after, below struct {
		ID string `json:"id"`
	}
	b.post("need.post", `{"kind":"count","subject":"after","after":["`+bait+`"]}`).into(&after)
	b.post("need.post", `{"kind":"count","subject":"below","parent":"`+bait+`"}`).into(&below)
	b.post("claim", `{"need":"`+below.ID+`"}`).ok()
	result := b.local.Fulfil(b.local.Take(bait), marker)
	b.post("claim", `{"need":"`+after.ID+`"}`).refused(http.StatusForbidden, "forbidden")
	b.post("claim", "").refused(http.StatusConflict, "nothing-to-claim")
	b.get("/v1/content/"+result.ID).refused(http.StatusNotFound, "not-found")
}
