package graphviz

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

func standIn(t *testing.T, dir, script string) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in is a shell script")
	}
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	path := filepath.Join(dir, Program)
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.Remove(path) })
}

func TestTheProgramBesideUsComesBeforePATH(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", t.TempDir())
	for _, c := range [][2]string{{os.Getenv("PATH"), "on PATH"}, {filepath.Dir(self), "beside"}} {
		standIn(t, c[0], "echo "+c[1])
		if got, err := Layout(t.Context(), nil, time.Hour); err != nil || string(got) != c[1]+"\n" {
			t.Errorf("got %q, %v; want %q", got, err, c[1])
		}
	}
}

func TestTheTimeLimitEndsTheProgram(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	standIn(t, os.Getenv("PATH"), "exec /bin/sleep 600")
	if _, err := Layout(t.Context(), nil, 50*time.Millisecond); err == nil || !strings.Contains(err.Error(), "did not finish in 50ms") {
		t.Errorf("got %v", err)
	}
}
