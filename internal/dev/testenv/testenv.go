// Package testenv finds what tests need from outside the repository. A test that lacks something
// skips with a message, and fails instead when CI=true.
package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// go test starts a test in its package's folder, which the test may then leave.
var packageDir, _ = os.Getwd()

// Root returns the repository's top folder.
func Root() string {
	dir := packageDir
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "fixtures", "format-1-rules")); err == nil {
			break
		}
	}
	return dir
}

// Data returns a path in the public test data that is kept beside the repository.
func Data(t testing.TB, elem ...string) string {
	t.Helper()
	path := filepath.Join(append([]string{Root(), "..", "shared", "data"}, elem...)...)
	if _, err := os.Stat(path); err != nil {
		Missing(t, "test data "+path)
	}
	return path
}

// Program returns the path of an installed program.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "the program "+name)
	}
	return path
}

// Missing ends a test that cannot run without what.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is missing", what)
	}
	if notes, err := os.OpenFile(os.Getenv("RECORD_TEST_MISSING"), os.O_WRONLY|os.O_APPEND, 0); err == nil {
		fmt.Fprintln(notes, what)
		_ = notes.Close()
	}
	t.Skipf("%s is missing", what)
}
