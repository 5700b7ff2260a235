//go:build unix

package server_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/servertest"
	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/internal/server"
	"github.com/record/record/ledger"
)

// behindNginx starts nginx with a location block, and returns its URL.
func behindNginx(t *testing.T, location string) string {
	dir, port := t.TempDir(), testenv.FreePort(t)
	config := fmt.Sprintf("daemon off; master_process off; pid pid; events {} http { access_log off; server { listen 127.0.0.1:%d; %s }", port, location)
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		config += fmt.Sprintf(" %s_temp_path %[1]s;", kind)
	}
	ledgertest.Check(t, os.WriteFile(filepath.Join(dir, "nginx.conf"), []byte(config+" }"), 0o666))
	testenv.Serve(t, exec.Command(testenv.Daemon(t, "nginx"), "-p", dir, "-c", "nginx.conf", "-e", "stderr"), port)
	return fmt.Sprint("http://127.0.0.1:", port)
}

func TestThroughNginx(t *testing.T) {
	l := ledgertest.New(t)
	s := servertest.Start(t, l.Ledger, server.Config{})
	key, large := s.Key("ana", ledger.WriteAccess), bytes.Repeat([]byte("x"), 3<<20)
	add := func(url string) (ledger.Submission, error) {
		client, err := ledger.Open(t.Context(), url, ledger.Options{Key: key, Actor: "ana"})
		ledgertest.Check(t, err)
		defer client.Close()
		return client.Add(t.Context(), ledger.AddRequest{Subject: "large", Files: []ledger.File{{Reader: bytes.NewReader(large)}}})
	}
	plain := behindNginx(t, "location / { proxy_pass "+s.URL+"; }")
	if _, err := add(plain); ledger.Code(err) != "too-large" || !strings.Contains(err.Error(), "client_max_body_size") {
		t.Errorf("over the proxy's limit: %v", err)
	}
	documented := regexp.MustCompile("(?s)```nginx\n(.*?)```").FindStringSubmatch(testenv.Manual(t)["docs/reference/server.md"])[1]
	added, err := add(behindNginx(t, strings.ReplaceAll(documented, "http://127.0.0.1:7411", s.URL)) + "/survey")
	ledgertest.Check(t, err)

	download := func() ([]byte, error) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, plain+"/v1/content/"+added.Artifacts[0].ID, nil)
		ledgertest.Check(t, err)
		request.Header.Set("Authorization", "Bearer "+key)
		answer, err := http.DefaultClient.Do(request)
		ledgertest.Check(t, err)
		defer answer.Body.Close()
		return io.ReadAll(answer.Body)
	}
	if got, err := download(); err != nil || !bytes.Equal(got, large) {
		t.Fatalf("got %d bytes, %v", len(got), err)
	}
	digest := added.Artifacts[0].Digest.String()
	object := filepath.Join(l.Location(), "objects", digest[:2], digest[2:])
	for name, damaged := range map[string][]byte{"changed": append([]byte("four"), large[4:]...), "longer": append(large, 'x'), "shorter": large[1:]} {
		ledgertest.Check(t, os.Remove(object))
		ledgertest.Check(t, os.WriteFile(object, damaged, 0o444))
		if got, err := download(); err == nil {
			t.Errorf("%d bytes of a %s object came with no error", len(got), name)
		}
	}
}
