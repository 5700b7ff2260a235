package manifest_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/manifest"
)

// Each benchmark runs the other tool in turn with this package, on cached files, and reports the
// ratio of their times as "x-peer". With -short the folders are a sixteenth of the size.

func BenchmarkLargeFiles(b *testing.B) {
	dir, names := randomFiles(b, 8, scaled(128<<20))
	openssl := func() *exec.Cmd {
		return exec.Command(testenv.Program(b, "openssl"), append([]string{"dgst", "-sha256"}, names...)...)
	}
	compare(b, dir, openssl, func([]byte) *exec.Cmd { return openssl() })
}

func BenchmarkSmallFiles(b *testing.B) {
	dir, names := randomFiles(b, scaled(100_000), 1024)
	sha256sum := testenv.Program(b, "sha256sum")
	compare(b, dir, func() *exec.Cmd {
		// sha256sum is handed the names, where Create has to find and sort them.
		cmd := exec.Command(testenv.Program(b, "xargs"), sha256sum)
		cmd.Stdin = strings.NewReader(strings.Join(names, "\n"))
		return cmd
	}, func(text []byte) *exec.Cmd {
		cmd := exec.Command(sha256sum, "--check", "--quiet")
		cmd.Stdin = bytes.NewReader(text)
		return cmd
	})
}

func scaled(n int) int {
	if testing.Short() {
		return n / 16
	}
	return n
}

func randomFiles(b *testing.B, count, size int) (dir string, names []string) {
	dir = b.TempDir()
	random, data := rand.NewChaCha8([32]byte{}), make([]byte, size)
	for i := range count {
		names = append(names, fmt.Sprintf("%03d/%06d.dat", i/1000, i))
		path := filepath.Join(dir, names[i])
		_, _ = random.Read(data)
		noError(b, os.MkdirAll(filepath.Dir(path), 0o777))
		noError(b, os.WriteFile(path, data, 0o666))
	}
	return dir, names
}

func compare(b *testing.B, dir string, peerCreate func() *exec.Cmd, peerCheck func(text []byte) *exec.Cmd) {
	create := func() []byte {
		m, _, err := manifest.Create(b.Context(), dir, manifest.CreateOptions{})
		noError(b, err)
		return m.Format()
	}
	text := create()
	race := func(ours func(), peer func() *exec.Cmd) func(*testing.B) {
		return func(b *testing.B) {
			var peerTime time.Duration
			for b.Loop() {
				b.StopTimer()
				cmd, start := peer(), time.Now()
				cmd.Dir = dir
				noError(b, cmd.Run())
				peerTime += time.Since(start)
				b.StartTimer()
				ours()
			}
			b.ReportMetric(float64(peerTime)/float64(b.N), "peer-ns/op")
			b.ReportMetric(float64(b.Elapsed())/float64(peerTime), "x-peer")
		}
	}
	b.Run("create", race(func() { create() }, peerCreate))
	b.Run("check", race(func() {
		m, err := manifest.Read(bytes.NewReader(text), "SHA256SUMS")
		noError(b, err)
		if report, err := m.Check(b.Context(), dir, manifest.CheckOptions{}); err != nil || !report.OK() {
			b.Error("the check failed:", err)
		}
	}, func() *exec.Cmd { return peerCheck(text) }))
}
