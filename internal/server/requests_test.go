package server_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/record/record/internal/server"
	"github.com/record/record/internal/storage/folder"
	"github.com/record/record/internal/storage/wire"
	"github.com/record/record/ledger"
)

func TestStatusesAndKeptWork(t *testing.T) {
	s := newSite(t, server.Config{})
	s.post("claim", "").refused(http.StatusConflict, "nothing-to-claim")
	s.post("need.post", `{"kind":`).refused(http.StatusBadRequest, "invalid")
	s.post("need.post?kind=count", `{"kind":"count","subject":"words"}`).refused(http.StatusBadRequest, "invalid")
	s.post("need.gett", "").refused(http.StatusNotFound, "not-found")
	s.get("/v1/need.post?kind=count&subject=words").refused(http.StatusMethodNotAllowed, "wrong-method")
	s.get("/v1/need.get?id=n9").refused(http.StatusNotFound, "not-found")

	grant := s.local.Take(s.local.Post("words"))
	s.local.Clock.Step(time.Hour)
	late := s.post("submit", fmt.Sprintf(`{"need":%q,"token":%q,"files":[{"text":"late"}]}`, grant.Need, grant.Token))
	if late.refused(http.StatusUnprocessableEntity, "lease-lost"); !strings.Contains(late.body, `"kept":{"status":"lease-lost"`) {
		t.Errorf("the refusal does not show what was kept: %s", late.body)
	}
	s.get("/metrics").ok(`record_http_requests_total{route="submit",status="422"} 1`, `record_http_requests_total{route="unknown",status="404"} 1`,
		fmt.Sprint("record_events_total ", s.events()), `record_artifacts{status="lease-lost"} 1`, "record_ledger_up 1")
}

func TestReadsTakeParameters(t *testing.T) {
	s := newSite(t, server.Config{})
	s.local.Post("words")
	s.local.Post("lines")
	s.get("/v1/need.list?limit=1").ok(`"cut":true`)
	s.get("/v1/lineage?focus=n2&focus=n3").ok(`"focus":["n2","n3"]`)
	for _, query := range []string{"limit=many", "limit=1&limit=2", "limits=1", "limit=1,%22x%22:1", "limit=%zz", "limit=%ff"} {
		s.get("/v1/need.list?"+query).refused(http.StatusBadRequest, "invalid")
	}
}

func TestARequestAsAnEditorSavesIt(t *testing.T) {
	s := newSite(t, server.Config{})
	const request = "{\r\n\"kind\":\"count\",\r\n\"subject\":\"5 µm\"\r\n}\r\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(request)
	check(t, err)
	for _, saved := range []string{request, "\uFEFF" + request, wide} {
		s.post("need.post", saved, "Content-Type", "application/x-www-form-urlencoded").ok(`"subject":"5 µm"`)
	}
}

func (s *site) objectFiles() []string {
	found, _ := filepath.Glob(filepath.Join(s.local.Location(), "objects", "*"))
	return found
}

func TestForms(t *testing.T) {
	s := newSite(t, server.Config{MaxUpload: 2 << 20})
	const request = `{"subject":"samples"}`
	large, marked := string(noise(1<<20)), "\uFEFFa\r\n"
	whole := form("request", "", request, "file", "../up/a.txt", marked, "file", "b.bin", large)
	short := form("request", "", request, "file", "a", "one", "file", "b", "two")
	for end := range len(short) - len("\r\n") {
		s.post("add", short[:end], "Content-Type", formType).refused(http.StatusBadRequest, "invalid")
	}
	for _, bad := range []string{
		"no form", whole[:len(whole)/2],
		form("file", "a", "one", "request", "", request),
		form("request", "", request, "subject", "", "samples"),
		form("request", "", `{"subject":"samples","files":[{"name":"a"},{"name":"b"}]}`, "file", "a", "one"),
		form("request", "", `{"subject":"samples","files":[{"text":"one"}]}`, "file", "a", "one"),
	} {
		s.post("add", bad, "Content-Type", formType).refused(http.StatusBadRequest, "invalid")
	}
	s.post("claim", form("request", "", `{}`, "file", "a", "one"), "Content-Type", formType).refused(http.StatusBadRequest, "invalid")
	_, err := s.Client("ana", ledger.WriteAccess).Add(t.Context(), ledger.AddRequest{Subject: "samples", Files: []ledger.File{{Text: strings.Repeat(large, 3)}}})
	wantCode(t, err, "too-large")
	if s.events() != 1 || len(s.objectFiles()) > 0 {
		t.Fatalf("refused forms left %d events and the files %q", s.events(), s.objectFiles())
	}

	for _, body := range []string{whole, strings.TrimSuffix(whole, "\r\n")} {
		s.post("add", body, "Content-Type", formType, wire.RequestIDHeader, "r1").ok(`"name":"../up/a.txt"`, `"id":"a5"`)
	}
	if s.get("/v1/content/a4").ok().body != marked || s.get("/v1/content/a5").ok().body != large || s.events() != 5 {
		t.Errorf("the bytes came back changed, or there are %d events", s.events())
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestAnUploadThatWillBeRefusedIsNotTakenIn(t *testing.T) {
	s := newSite(t, server.Config{MaxUpload: 256 << 20})
	req := ledger.SubmitRequest{Need: "n9", Token: "rt_none", Files: []ledger.File{{Reader: endless{}}}}
	_, err := s.Client("ana", ledger.WriteAccess).Submit(t.Context(), req)
	wantCode(t, err, "not-found")
	_, err = s.Client("ana", ledger.ReadAccess).Submit(t.Context(), req)
	wantCode(t, err, "forbidden")
}

func TestNoRequestNamesAFileOfTheServers(t *testing.T) {
	s := newSite(t, server.Config{})
	path := filepath.Join(t.TempDir(), "private")
	check(t, os.WriteFile(path, []byte("private"), 0o600))
	for _, member := range []string{"path", "Path", "-"} {
		s.post("add", fmt.Sprintf(`{"subject":"samples","files":[{%q:%q}]}`, member, path)).refused(http.StatusBadRequest, "invalid")
	}
	s.post("add", fmt.Sprintf(`{"subject":"samples","files":[{"name":%q}]}`, path)).ok(`"size":0`)
	s.get("/v1/objects/..%2Fchain").refused(http.StatusBadRequest, "invalid")
}

func TestBytesAreNeverActiveContent(t *testing.T) {
	s := newSite(t, server.Config{})
	added, err := s.local.Add(t.Context(), ledger.AddRequest{Subject: "a page", Type: "text/html", Files: []ledger.File{{Name: `x"; µ.html`, Text: "<!doctype html><script>1</script>"}}})
	check(t, err)
	a := added.Artifacts[0]
	for _, path := range []string{"/v1/content/" + a.ID, "/v1/content/" + a.Need, "/v1/objects/" + a.Digest.String()} {
		header := s.get(path).ok("<script>").header
		if header.Get("Content-Type") != "application/octet-stream" || !strings.HasPrefix(header.Get("Content-Disposition"), "attachment;") ||
			header.Get("X-Content-Type-Options") != "nosniff" || !strings.Contains(header.Get("Content-Security-Policy"), "sandbox") {
			t.Errorf("%s comes with %v", path, header)
		}
	}
}

func TestChangedAndRedactedBytesAreNotServedAsGood(t *testing.T) {
	s := newSite(t, server.Config{})
	a := s.local.Fulfil(s.local.Take(s.local.Post("words")), string(noise(1<<20)))
	path := folder.NewObjects(filepath.Join(s.local.Location(), "objects")).Path(a.Digest)
	check(t, os.Remove(path))
	check(t, os.WriteFile(path, make([]byte, 1<<20), 0o666))
	response := s.open(http.MethodGet, "/v1/content/"+a.ID, nil)
	defer response.Body.Close()
	if _, err := io.ReadAll(response.Body); err == nil {
		t.Error("changed bytes were served whole")
	}

	admin := s.with(s.Key("ben", ledger.AdminAccess))
	for range 2 {
		admin.post("redact", fmt.Sprintf(`{"id":%q,"reason":"a secret"}`, a.ID), wire.RequestIDHeader, "r1").ok()
		if _, err := os.Stat(path); err == nil {
			t.Fatal("the bytes are still stored")
		}
		// So a crash between the event and the erasure leaves them.
		check(t, os.WriteFile(path, noise(1<<20), 0o666))
		s.get("/v1/objects/"+a.Digest.String()).refused(http.StatusNotFound, "missing-object")
		s.get("/v1/content/"+a.ID).refused(http.StatusUnprocessableEntity, "redacted")
	}
}

// dial sends the start of a request, and returns a function that waits for the server's last word.
func (s *site) dial(start string) (net.Conn, func() string) {
	s.t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
	check(s.t, err)
	s.t.Cleanup(func() { _ = conn.Close() })
	_, _ = io.WriteString(conn, start)
	return conn, func() string {
		s.t.Helper()
		check(s.t, conn.SetReadDeadline(time.Now().Add(time.Minute)))
		text, err := io.ReadAll(conn)
		if os.IsTimeout(err) {
			s.t.Fatal("the server kept the connection")
		}
		return string(text)
	}
}

func (s *site) head(operation string, length int, more string) string {
	return fmt.Sprintf("POST /v1/%s HTTP/1.1\r\nHost: here\r\nConnection: close\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n%s\r\n", operation, s.key, length, more)
}

func TestLimitsOfSize(t *testing.T) {
	s := newSite(t, server.Config{MaxUpload: 1000})
	const waits = "Expect: 100-continue\r\n"
	for start, want := range map[string]string{
		s.head("need.post", 64<<20+1, waits):                               "413",
		s.head("add", 1001, waits+"Content-Type: "+formType+"\r\n"):        "413",
		s.head("status", 0, "Filler: "+strings.Repeat("x", 40<<10)+"\r\n"): "431",
	} {
		if _, answer := s.dial(start); !strings.HasPrefix(answer(), "HTTP/1.1 "+want) {
			t.Errorf("%.40q did not get %s", start, want)
		}
	}
}

func TestOnlyAFewLargeRequestsAreHeldAtOnce(t *testing.T) {
	s := newSite(t, server.Config{})
	large := strings.Repeat(" ", 300<<10)
	var held []net.Conn
	for range 5 {
		conn, _ := s.dial(s.with(s.Key("ben", "read")).head("status", 1<<20, "") + large)
		held = append(held, conn)
	}
	await(t, "a refusal", func() bool { return strings.Contains(s.get("/metrics").body, `route="status",status="503"} 1`) })
	s.post("status", "").ok()
	for _, conn := range held {
		_ = conn.Close()
	}
	await(t, "room", func() bool { return s.post("status", large).status == http.StatusOK })
}

func TestAClientThatStallsIsDropped(t *testing.T) {
	s := newSite(t, server.Config{Stall: time.Second})
	_, inHeaders := s.dial("POST /v1/status HTTP/1.1\r\n")
	_, inBody := s.dial(s.head("need.post", 100, "") + "{")
	inHeaders()
	if answer := inBody(); !strings.HasPrefix(answer, "HTTP/1.1 408") {
		t.Errorf("a stalled body got %q", answer)
	}

	a := s.local.Fulfil(s.local.Take(s.local.Post("words")), string(make([]byte, 32<<20)))
	s.dial(fmt.Sprintf("GET /v1/content/%s HTTP/1.1\r\nHost: here\r\nAuthorization: Bearer %s\r\n\r\n", a.ID, s.key))
	await(t, "the end of a download that nobody reads", func() bool { return strings.Contains(s.get("/metrics").body, `route="content"`) })
}

func TestAConnectionPastTheLimitIsClosed(t *testing.T) {
	s := newSite(t, server.Config{MaxConnections: 1})
	conn, first := s.dial(s.head("status", 2, "") + "{")
	if _, second := s.dial(s.head("status", 0, "")); second() != "" {
		t.Error("a second connection was answered")
	}
	_, _ = io.WriteString(conn, "}")
	if answer := first(); !strings.HasPrefix(answer, "HTTP/1.1 200") {
		t.Errorf("the first connection got %q", answer)
	}
}

func TestShutdownLetsAnUploadFinish(t *testing.T) {
	s := newSite(t, server.Config{})
	body := form("request", "", `{"subject":"samples"}`, "file", "a", string(noise(1<<20)))
	conn, answer := s.dial(s.head("add", len(body), "Content-Type: "+formType+"\r\n") + body[:len(body)/2])
	await(t, "the upload", func() bool { return len(s.objectFiles()) > 0 })
	go s.Stop()
	await(t, "the listener's end", func() bool {
		probe, err := net.Dial("tcp", conn.RemoteAddr().String())
		return err != nil || probe.Close() != nil
	})
	_, _ = io.WriteString(conn, body[len(body)/2:])
	if got := answer(); !strings.HasPrefix(got, "HTTP/1.1 200") || s.events() != 4 {
		t.Errorf("got %.300q, and %d events", got, s.events())
	}
}
