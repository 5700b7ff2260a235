package cli_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/testenv"
)

// TestThePythonClient runs the client's own tests, against the record that is on this package's PATH.
func TestThePythonClient(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(testenv.Root(), "clients", "python")
	// go test keeps a result until a file that the test has opened changes.
	sources := os.DirFS(dir)
	files, err := fs.Glob(sources, "*/*.py")
	ledgertest.Check(t, err)
	more, _ := fs.Glob(sources, "src/*/*.py")
	for _, name := range append(append(files, more...), "../../docs/python.md") {
		_, err := os.ReadFile(filepath.Join(dir, name))
		ledgertest.Check(t, err)
	}
	tests := exec.Command(testenv.Program(t, "python3"), "-B", "-m", "unittest", "discover", "-s", "tests")
	tests.Dir, tests.Env = dir, append(os.Environ(), "PYTHONPATH="+filepath.Join(dir, "src"))
	if out, err := tests.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
