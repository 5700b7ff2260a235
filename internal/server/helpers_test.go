package server_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"mime/multipart"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/servertest"
	"github.com/record/record/internal/server"
	"github.com/record/record/internal/storage/wire"
	"github.com/record/record/ledger"
)

var (
	check    = ledgertest.Check
	wantCode = ledgertest.WantCode
)

// A site is a served folder, with a handle of its own on that folder and ana's key to write with.
type site struct {
	*servertest.Server
	local *ledgertest.Ledger
	key   string
	t     *testing.T
}

func newSite(t *testing.T, config server.Config) *site {
	t.Helper()
	l := ledgertest.New(t)
	s := servertest.Start(t, l.Another().Ledger, config)
	return &site{Server: s, local: l, key: s.Key("ana", ledger.WriteAccess), t: t}
}

func (s *site) with(key string) *site {
	other := *s
	other.key = key
	return &other
}

func (s *site) events() uint64 {
	s.t.Helper()
	identity, err := s.local.Identity(s.t.Context())
	check(s.t, err)
	return identity.Events
}

// open sends a request. Headers are names and values in turn.
func (s *site) open(method, path string, body io.Reader, headers ...string) *http.Response {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, body)
	check(s.t, err)
	if s.key != "" {
		request.Header.Set("Authorization", "Bearer "+s.key)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Close = true
	response, err := (&http.Client{Timeout: time.Minute}).Do(request)
	check(s.t, err)
	return response
}

type answer struct {
	t      *testing.T
	status int
	header http.Header
	body   string
}

func (s *site) do(method, path, body string, headers ...string) answer {
	s.t.Helper()
	response := s.open(method, path, strings.NewReader(body), headers...)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	check(s.t, err)
	return answer{s.t, response.StatusCode, response.Header, string(text)}
}

func (s *site) get(path string, headers ...string) answer {
	s.t.Helper()
	return s.do(http.MethodGet, path, "", headers...)
}

func (s *site) post(operation, request string, headers ...string) answer {
	s.t.Helper()
	return s.do(http.MethodPost, wire.Operations+operation, request, headers...)
}

// ok wants success, and the texts in the body.
func (a answer) ok(texts ...string) answer {
	a.t.Helper()
	if a.status != http.StatusOK {
		a.t.Fatalf("got %d %s", a.status, a.body)
	}
	for _, text := range texts {
		if !strings.Contains(a.body, text) {
			a.t.Errorf("the answer lacks %s: %.2000s", text, a.body)
		}
	}
	return a
}

func (a answer) into(value any) {
	a.t.Helper()
	check(a.t, json.Unmarshal([]byte(a.ok().body), value))
}

func (a answer) refused(status int, code string) {
	a.t.Helper()
	var failure wire.Failure
	if _ = json.Unmarshal([]byte(a.body), &failure); a.status != status || failure.Error.Code != code {
		a.t.Errorf("got %d %.500s, want %d %s", a.status, a.body, status, code)
	}
}

const formType = "multipart/form-data; boundary=edge-of-a-part"

// form takes each part's name, file name and bytes in turn.
func form(parts ...string) string {
	var body bytes.Buffer
	w := multipart.NewWriter(&body)
	_ = w.SetBoundary("edge-of-a-part")
	for i := 0; i < len(parts); i += 3 {
		part, _ := w.CreateFormFile(parts[i], parts[i+1])
		_, _ = io.WriteString(part, parts[i+2])
	}
	_ = w.Close()
	return body.String()
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(data)
	return data
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}
