package conformance_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/record/record/internal/dev/conformance"
	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/ledger"
)

func fetch(t *testing.T, place conformance.Place, method, path, request string) []byte {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), method, place.Location+path, strings.NewReader(request))
	check(t, err)
	r.Header.Set("Authorization", "Bearer "+place.Options("ana").Key)
	answer, err := http.DefaultClient.Do(r)
	check(t, err)
	defer answer.Body.Close()
	body, err := io.ReadAll(answer.Body)
	check(t, err)
	return body
}

func TestAnOutsideValidatorAcceptsTheOpenAPIDocument(t *testing.T) {
	validator, file := testenv.Program(t, "openapi-spec-validator"), filepath.Join(t.TempDir(), "openapi.json")
	document := fetch(t, conformance.BackEnds["http"].Start(t)(t), http.MethodGet, "/openapi.json", "")
	if !bytes.Contains(document, []byte(`"properties":{"request"`)) {
		t.Error("a form lists its files before its request")
	}
	broken := bytes.Replace(document, []byte(`"in":"header"`), []byte(`"in":"hat"`), 1)
	for valid, text := range map[bool][]byte{true: document, false: broken} {
		check(t, os.WriteFile(file, text, 0o666))
		if out, err := exec.Command(validator, file).CombinedOutput(); (err == nil) != valid {
			t.Errorf("of a document that is valid (%v), the validator says: %.2000s", valid, out)
		}
	}
}

// A referee stands between client and server, and holds each answer in JSON to the document.
type referee struct {
	t        *testing.T
	mu       sync.Mutex
	compiler *jsonschema.Compiler
	seen     map[string]bool // by path and status
}

func (r *referee) judge(answer *http.Response) error {
	if answer.Header.Get("Content-Type") != "application/json" {
		return nil
	}
	body, err := io.ReadAll(answer.Body)
	if answer.Body = io.NopCloser(bytes.NewReader(body)); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	path, status := answer.Request.URL.Path, strconv.Itoa(answer.StatusCode)
	const content = "/content/application~1json/schema"
	schema, err := r.compiler.Compile("openapi.json#/paths/" + strings.ReplaceAll(path, "/", "~1") + "/" + strings.ToLower(answer.Request.Method) + "/responses/" + status + content)
	if err != nil && status != "200" {
		schema, err = r.compiler.Compile("openapi.json#/components/responses/failure" + content)
	}
	var reply any
	if err == nil {
		reply, err = jsonschema.UnmarshalJSON(bytes.NewReader(body))
	}
	if err == nil {
		err = schema.Validate(reply)
	}
	if r.seen[path+" "+status] = true; err != nil {
		r.t.Errorf("%s answered %s %.500s: %v", path, status, body, err)
	}
	return nil
}

func TestRealRepliesFitTheOpenAPIDocument(t *testing.T) {
	t.Setenv("RECORD_CONFIG", t.TempDir())
	behind := conformance.BackEnds[conformance.Folder].Start(t)(t)
	place := conformance.Served(t, behind)
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(fetch(t, place, http.MethodGet, "/openapi.json", "")))
	check(t, err)
	r := &referee{t: t, compiler: jsonschema.NewCompiler(), seen: map[string]bool{}}
	r.compiler.AssertFormat()
	check(t, r.compiler.AddResource("openapi.json", document))
	server, err := url.Parse(place.Location)
	check(t, err)
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(p *httputil.ProxyRequest) { p.SetURL(server) }, ModifyResponse: r.judge})
	defer proxy.Close()
	place.Location = proxy.URL

	keys(t, place)
	takeTour(t, place)
	leaseDrill(t, place)
	for _, path := range []string{"/health", "/v1/chain/tip", "/v1/need.list?limit=1", "/v1/need.get?id=n0"} {
		fetch(t, place, http.MethodGet, path, "")
	}
	fetch(t, place, http.MethodPost, "/v1/sign-in", "")
	check(t, os.Truncate(filepath.Join(behind.Location, "chain", "000000000001.jsonl"), 1000))
	fetch(t, place, http.MethodGet, "/health", "")

	var unseen []string
	for _, op := range ledger.Operations() {
		if !r.seen["/v1/"+op.Name+" 200"] {
			unseen = append(unseen, op.Name)
		}
	}
	if t.Logf("only refusals were seen of %q", unseen); len(unseen) > len(ledger.Operations())/5 || !r.seen["/health 503"] || !r.seen["/v1/submit 422"] {
		t.Errorf("too few kinds of reply were seen: %v", r.seen)
	}
}
