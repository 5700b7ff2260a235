package s3_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/pgtest"
	"github.com/record/record/internal/dev/s3test"
	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/storage/folder"
	"github.com/record/record/internal/storage/s3"
	"github.com/record/record/ledger"
)

var (
	check    = ledgertest.Check
	wantCode = ledgertest.WantCode
)

// A site is a ledger whose requests to the store go through a relay, which a test can make misbehave.
type site struct {
	*ledger.Ledger
	t      *testing.T
	server *s3test.Server
	s3.Address
	meddle atomic.Pointer[func(http.ResponseWriter, *http.Request) (answered bool)]
}

func newSite(t *testing.T, server *s3test.Server, location, bucket string) *site {
	s := &site{t: t, server: server}
	target, err := url.Parse(server.URL)
	check(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	relay := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if meddle := s.meddle.Load(); meddle == nil || !(*meddle)(w, r) {
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(relay.Close)
	t.Setenv("AWS_ENDPOINT_URL", relay.URL)
	s.Address, err = s3.ParseAddress(server.Prefix(bucket))
	check(t, err)
	s.Ledger, err = ledger.Init(t.Context(), location, ledger.Settings{Objects: s.String()}, ledger.Options{Actor: "ana"})
	check(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func (s *site) when(meddle func(http.ResponseWriter, *http.Request) bool) { s.meddle.Store(&meddle) }

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(data)
	return data
}

func (s *site) try(f ledger.File) (ledger.Submission, error) {
	return s.Add(s.t.Context(), ledger.AddRequest{Subject: "scan", Files: []ledger.File{f}})
}

func (s *site) add(data []byte) ledger.Artifact {
	s.t.Helper()
	added, err := s.try(ledger.File{Reader: bytes.NewReader(data)})
	check(s.t, err)
	return added.Artifacts[0]
}

func (s *site) key(d artifact.Digest) string {
	return s.Prefix + "/objects/" + d.String()[:2] + "/" + d.String()[2:]
}

func (s *site) audit() ledger.Report {
	s.t.Helper()
	report, err := s.Verify(s.t.Context(), ledger.VerifyOptions{})
	check(s.t, err)
	return report
}

// traces counts the versions, delete markers and unfinished uploads whose keys start with a prefix.
func (s *site) traces(prefix string) (n int) {
	for found := range s.server.Client.ListObjectsIter(s.t.Context(), s.Bucket, minio.ListObjectsOptions{Prefix: prefix, Recursive: true, WithVersions: true}) {
		if check(s.t, found.Err); !strings.HasSuffix(found.Key, "/") {
			n++
		}
	}
	for found := range s.server.Client.ListIncompleteUploads(s.t.Context(), s.Bucket, prefix, true) {
		check(s.t, found.Err)
		n++
	}
	return n
}

func TestStore(t *testing.T) {
	t.Setenv("RECORD_CACHE", t.TempDir())
	server := s3test.Start(t)
	for name, test := range map[string]func(*site){
		"the store goes away in mid-upload": goesAway, "a download breaks off": breaksOff, "a file changes": fileChanges,
		"missing and changed objects": damage, "redaction": redaction, "owners": owners, "denial": denial, "a move": move, "workers": workers,
	} {
		t.Run(name, func(t *testing.T) { test(newSite(t, server, filepath.Join(t.TempDir(), "ledger"), s3test.Bucket)) })
	}
	t.Run("redaction with versions", func(t *testing.T) { redaction(newSite(t, server, t.TempDir(), s3test.Versioned)) })
	t.Run("a slow store does not cost a database's turn", func(t *testing.T) {
		s := newSite(t, server, pgtest.Start(t).URL()+"&stall_timeout=2s", s3test.Bucket)
		s.when(func(http.ResponseWriter, *http.Request) bool { time.Sleep(3 * time.Second); return false })
		s.add([]byte("small"))
	})
}

func goesAway(s *site) {
	var away atomic.Bool
	s.when(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Query().Get("partNumber") == "2" || away.Load() {
			away.Store(true)
			_, _ = io.CopyN(io.Discard, r.Body, 1<<20)
			panic(http.ErrAbortHandler)
		}
		return false
	})
	data := noise(17 << 20)
	for _, lost := range [][]byte{data, []byte("small")} {
		_, err := s.try(ledger.File{Reader: bytes.NewReader(lost)})
		wantCode(s.t, err, "unreachable")
	}
	_, err := s.PostNeed(s.t.Context(), ledger.PostNeedRequest{Kind: "count", Subject: "work that needs no object goes on"})
	check(s.t, err)

	// A part that fails once is sent again.
	away.Store(false)
	s.when(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Query().Get("partNumber") == "2" && !away.Swap(true) {
			panic(http.ErrAbortHandler)
		}
		return false
	})
	s.add(data)
	if report := s.audit(); !report.OK || report.Events != 5 || report.Objects != 1 || !away.Load() {
		s.t.Errorf("got %+v", report)
	}
}

func breaksOff(s *site) {
	s.add(noise(1000))
	s.when(func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("Content-Length", "1000")
		w.Header().Set("Last-Modified", time.Now().UTC().Format(http.TimeFormat))
		_, _ = w.Write(noise(1000)[:500])
		return true
	})
	_, err := s.Verify(s.t.Context(), ledger.VerifyOptions{})
	wantCode(s.t, err, "unreachable")
}

func fileChanges(s *site) {
	path := filepath.Join(s.t.TempDir(), "scan")
	check(s.t, os.WriteFile(path, noise(1<<20), 0o666))
	s.when(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Query().Has("uploads") && r.Method == http.MethodPost {
			_ = os.WriteFile(path, make([]byte, 1<<20), 0o666)
		}
		return false
	})
	_, err := s.try(ledger.File{Path: path})
	if wantCode(s.t, err, "invalid"); s.traces(s.Prefix+"/objects/") != 0 {
		s.t.Error("something was left in the bucket")
	}
	_, err = s.try(ledger.File{Path: path})
	if check(s.t, err); !s.audit().OK {
		s.t.Error("the file was not stored")
	}
}

func damage(s *site) {
	ctx, backup := s.t.Context(), filepath.Join(s.t.TempDir(), "backup")
	missing, changed := s.add([]byte("small")), s.add(noise(1<<20))
	_, err := s.Copy(ctx, backup, ledger.CopyOptions{})
	check(s.t, err)
	check(s.t, s.server.Client.RemoveObject(ctx, s.Bucket, s.key(missing.Digest), minio.RemoveObjectOptions{}))
	check(s.t, s.server.Put(ctx, s.Bucket, s.key(changed.Digest), "other"))
	if faults := s.audit().Faults; len(faults) != 2 || faults[0].Code != "missing-object" || faults[1].Code != "bad-object" {
		s.t.Errorf("got %+v", faults)
	}
	_, r, err := s.OpenContent(ctx, changed.ID)
	check(s.t, err)
	_, err = io.ReadAll(r)
	wantCode(s.t, err, "bad-object")
	check(s.t, r.Close())
	if repaired, err := s.Repair(ctx, backup); err != nil || !repaired.OK || repaired.RestoredObjects != 2 {
		s.t.Errorf("got %+v, %v", repaired, err)
	}
}

func redaction(s *site) {
	ctx := s.t.Context()
	s.add([]byte("stays"))
	for _, data := range [][]byte{[]byte("secret"), noise(1 << 20)} {
		s.add(data)
		a := s.add(data)
		// A killed writer leaves an upload, and a drop leaves a delete marker.
		_, err := (*op.Handle)(s.Ledger).Place().Stage(ctx, bytes.NewReader(data))
		check(s.t, err)
		if s.Bucket == s3test.Versioned {
			check(s.t, s.server.Client.RemoveObject(ctx, s.Bucket, s.key(a.Digest), minio.RemoveObjectOptions{}))
			if n := s.traces(s.key(a.Digest)); n < 3 {
				s.t.Fatalf("the bucket keeps only %d versions", n)
			}
			var denied atomic.Bool
			denied.Store(true)
			s.when(func(w http.ResponseWriter, r *http.Request) bool {
				refuse := denied.Load() && r.Method == http.MethodDelete
				if refuse {
					w.WriteHeader(http.StatusForbidden)
				}
				return refuse
			})
			if _, err := s.Redact(ctx, ledger.RedactRequest{ID: a.ID, Reason: "leaked"}); err == nil || len(s.audit().Warnings) != 1 {
				s.t.Errorf("an erasure that failed behind a delete marker: %v, %+v", err, s.audit())
			}
			denied.Store(false)
		}
		_, err = s.Redact(ctx, ledger.RedactRequest{ID: a.ID, Reason: "leaked"})
		check(s.t, err)
		_, err = s.try(ledger.File{Reader: bytes.NewReader(data)})
		if wantCode(s.t, err, "redacted"); s.traces(s.key(a.Digest)) != 0 {
			s.t.Errorf("%d traces of %d bytes are left", s.traces(s.key(a.Digest)), len(data))
		}
	}
	if report := s.audit(); !report.OK || report.Objects != 1 || len(report.Warnings) > 0 {
		s.t.Errorf("got %+v", report)
	}
}

func owners(s *site) {
	ctx, other := s.t.Context(), filepath.Join(s.t.TempDir(), "other")
	s.add([]byte("mine"))
	initAt := func(location, objects string) error {
		_, err := ledger.Init(ctx, location, ledger.Settings{Objects: objects}, ledger.Options{Actor: "ana"})
		return err
	}
	wantCode(s.t, initAt(other, s.String()), "invalid")
	wantCode(s.t, initAt(other, "s3://absent/ledger"), "wrong-store")
	wantCode(s.t, initAt(s.Location(), s.server.Prefix(s3test.Bucket)), "invalid")

	// A prefix without the ledger's name is not written to, nor are its objects called missing.
	check(s.t, s.server.Client.RemoveObject(ctx, s.Bucket, s.Prefix+"/ledger", minio.RemoveObjectOptions{}))
	wantCode(s.t, initAt(other, s.String()), "invalid")
	if folder.HasChain(other) {
		s.t.Error("a refused init left a ledger")
	}
	again, err := ledger.Open(ctx, s.Location(), ledger.Options{Actor: "ana"})
	check(s.t, err)
	defer again.Close()
	_, err = again.Verify(ctx, ledger.VerifyOptions{})
	wantCode(s.t, err, "wrong-store")
	checks, err := again.Doctor(ctx, ledger.DoctorOptions{})
	if check(s.t, err); !slices.ContainsFunc(checks, func(c ledger.DoctorCheck) bool { return c.Name == "bucket" && c.Status == "fault" }) {
		s.t.Errorf("got %+v", checks)
	}
	wantCode(s.t, initAt(s.Location(), s.String()+"/"), "exists")
	_, err = again.Verify(ctx, ledger.VerifyOptions{})
	check(s.t, err)
}

func denial(s *site) {
	s.add([]byte("mine"))
	check(s.t, filepath.WalkDir(s.Location(), func(path string, _ os.DirEntry, err error) error {
		if text, _ := os.ReadFile(path); bytes.Contains(text, []byte(s3test.SecretKey)) || bytes.Contains(text, []byte(s3test.AccessKey)) || bytes.Contains(text, []byte("mine")) {
			s.t.Errorf("%s holds a credential or the object", path)
		}
		return err
	}))
	s.t.Setenv("AWS_SECRET_ACCESS_KEY", "mistyped")
	again, err := ledger.Open(s.t.Context(), s.Location(), ledger.Options{Actor: "ana"})
	check(s.t, err)
	defer again.Close()
	_, _, err = again.OpenContent(s.t.Context(), "a4")
	wantCode(s.t, err, "denied")
}

func move(s *site) {
	from, to := ledgertest.New(s.t), filepath.Join(s.t.TempDir(), "moved")
	from.Fulfil(from.Take(from.Post("task")), "result")
	objects := s.server.Prefix(s3test.Bucket)
	for _, options := range []ledger.CopyOptions{{Objects: objects}, {Objects: objects, Move: true}} {
		_, err := from.Copy(s.t.Context(), to, options)
		check(s.t, err)
	}
	old := s.t.TempDir()
	check(s.t, os.CopyFS(old, os.DirFS(filepath.Join(testenv.Root(), "fixtures", "format-1"))))
	frozen, err := ledger.Open(s.t.Context(), old, ledger.Options{Actor: "ana"})
	check(s.t, err)
	defer frozen.Close()
	_, err = frozen.Copy(s.t.Context(), filepath.Join(s.t.TempDir(), "new"), ledger.CopyOptions{Objects: s.server.Prefix(s3test.Bucket)})
	wantCode(s.t, err, "invalid")

	moved, err := ledger.Open(s.t.Context(), to, ledger.Options{Actor: "ana"})
	check(s.t, err)
	defer moved.Close()
	report, err := moved.Verify(s.t.Context(), ledger.VerifyOptions{})
	if check(s.t, err); !report.OK || s.traces(strings.TrimPrefix(objects, "s3://"+s3test.Bucket+"/")+"/objects/") != 1 {
		s.t.Errorf("got %+v", report)
	}
}

func TestAddresses(t *testing.T) {
	for text, want := range map[string]string{
		"s3://lab": "s3://lab", " S3://lab/a/b/" + " ": "s3://lab/a/b", "s3://lab/": "s3://lab",
		"lab/a": "", "https://lab/a": "", "s3://": "", "s3://key:hunter2@lab/a": "", "s3://lab/a?secret=hunter2": "", "s3://lab/a/../b": "", "s3://lab//a": "", "s3://lab/a\nb": "",
	} {
		a, err := s3.ParseAddress(text)
		if (err == nil) != (want != "") || (err == nil && a.String() != want) || (err != nil && strings.Contains(err.Error(), "hunter2")) {
			t.Errorf("%q gave %v, %v", text, a, err)
		}
	}
}
