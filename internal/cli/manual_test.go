package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/record/record/internal/testenv"
)

var shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")

// runPage runs a page's shell blocks, in order, as one script that must not fail.
func runPage(t *testing.T, page, dir string) (string, error) {
	t.Helper()
	testenv.Program(t, "jq")
	text, err := os.ReadFile(filepath.Join(testenv.Root(), page))
	if err != nil {
		t.Fatal(err)
	}
	var script strings.Builder
	for _, block := range shellBlock.FindAllSubmatch(text, -1) {
		script.Write(block[1])
	}
	if script.Len() == 0 {
		t.Fatalf("%s has no example", page)
	}
	command := exec.Command(testenv.Program(t, "bash"), "-euxo", "pipefail", "-c", script.String())
	command.Dir, command.Env = dir, append(os.Environ(), "RECORD_LEDGER=", "RECORD_CONFIG="+t.TempDir())
	out, err := command.CombinedOutput()
	return string(out), err
}

func TestTheManualsExamplesRun(t *testing.T) {
	for _, page := range []string{"README.md", "docs/work.md"} {
		t.Run(page, func(t *testing.T) {
			if out, err := runPage(t, page, t.TempDir()); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}

func TestTheChecksByHandPassTheFrozenLedgerAndFailAChangedOne(t *testing.T) {
	testenv.Program(t, "b3sum")
	dir := frozenLedger(t, "format-1")
	if out, err := runPage(t, "docs/format.md", dir); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	segment := filepath.Join(dir, "chain", "000000000001.jsonl")
	lines, err := os.ReadFile(segment)
	if err == nil {
		err = os.WriteFile(segment, []byte(strings.Replace(string(lines), `"ben"`, `"bob"`, 1)), 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	if _, err := runPage(t, "docs/format.md", dir); err == nil {
		t.Error("a changed actor went unnoticed")
	}
}

func frozenLedger(t *testing.T, name string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(), "fixtures", name))); err != nil {
		t.Fatal(err)
	}
	return dir
}
