package manifest_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/record/record/manifest"
)

type files = map[string]string

func folderOf(t testing.TB, contents files) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range contents {
		path := filepath.Join(dir, name)
		noError(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)))
	}
	return dir
}

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func digestOf(text string) manifest.Digest { return sha256.Sum256([]byte(text)) }

// listing makes a manifest from names and contents in turn.
func listing(namesAndContents ...string) *manifest.Manifest {
	m := &manifest.Manifest{}
	for i := 0; i < len(namesAndContents); i += 2 {
		m.Entries = append(m.Entries, manifest.Entry{Name: namesAndContents[i], Digest: digestOf(namesAndContents[i+1])})
	}
	return m
}

func namesOf(m *manifest.Manifest) []string {
	var names []string
	for _, e := range m.Entries {
		names = append(names, e.Name)
	}
	return names
}

// expect checks a folder and compares "name:status" of every result with want.
func expect(t *testing.T, m *manifest.Manifest, dir string, opt manifest.CheckOptions, want string) *manifest.Report {
	t.Helper()
	report, err := m.Check(t.Context(), dir, opt)
	noError(t, err)
	var got []string
	for _, r := range report.Results {
		got = append(got, fmt.Sprintf("%s:%s", r.Name, r.Status))
	}
	if strings.Join(got, " ") != want {
		t.Errorf("got  %s\nwant %s", strings.Join(got, " "), want)
	}
	return report
}
