package released

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/record/record/internal/cli"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/pgtest"
	"github.com/record/record/internal/dev/testenv"
)

// TestMain puts today's record on the PATH.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"record": func() { os.Exit(cli.Main()) }})
}

func TestPages(t *testing.T) {
	eachManual(t, func(t *testing.T, manual string) {
		eachScript(t, manual, "pages", func(t *testing.T, name, script string) {
			var env []string
			switch name {
			case "format":
				testenv.Program(t, "b3sum")
			case "server":
				testenv.Program(t, "curl")
			case "postgres":
				script, env = onOwnDatabase(t, script)
			}
			out := bash(t, manual, t.TempDir(), script, env...)
			shown, err := os.ReadFile(filepath.Join(manual, "pages", name+".out"))
			if !errors.Is(err, fs.ErrNotExist) {
				ledgertest.Check(t, err)
			}
			for text := range strings.SplitSeq(strings.TrimSuffix(string(shown), "\n"), "\n---\n") {
				if !regexp.MustCompile(varying.ReplaceAllString(regexp.QuoteMeta(text), `\S+`)).MatchString(out) {
					t.Errorf("want:\n%s\nin:\n%s", text, out)
				}
			}
		})
	})
}

// varying matches a time, and a hash that the page cuts short. Ids must be as the page has them.
var varying = regexp.MustCompile(`[\d-]{10}T[\d:]{8}Z|\w*…`)

func TestCommands(t *testing.T) {
	eachManual(t, func(t *testing.T, manual string) {
		scene := t.TempDir()
		bash(t, manual, scene, "scene")
		eachScript(t, manual, "commands", func(t *testing.T, _, script string) {
			dir := t.TempDir()
			ledgertest.Check(t, os.CopyFS(dir, os.DirFS(scene)))
			bash(t, manual, dir, script)
		})
	})
}

// The files lie outside the module, so they can import only its public packages.
func TestGo(t *testing.T) {
	eachManual(t, func(t *testing.T, manual string) {
		run := exec.Command(testenv.Program(t, "go"), append(append([]string{"run"}, glob(t, manual, "go/*.go")...), filepath.Join(t.TempDir(), "ledger"))...)
		var stderr strings.Builder
		run.Dir, run.Stderr = testenv.Root(), &stderr
		run.Env = append(os.Environ(), "RECORD_CONFIG="+t.TempDir())
		got, runErr := run.Output()
		want, err := os.ReadFile(filepath.Join(manual, "go", "main.out"))
		ledgertest.Check(t, err)
		if runErr != nil || string(got) != string(want) {
			t.Errorf("%v\n%sgot:\n%swant:\n%s", runErr, &stderr, got, want)
		}
	})
}

func glob(t *testing.T, dir, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, pattern))
	if len(paths) == 0 {
		t.Fatalf("the manual has no %s: %v", pattern, err)
	}
	return paths
}

func eachScript(t *testing.T, manual, folder string, test func(t *testing.T, name, script string)) {
	for _, path := range glob(t, manual, folder+"/*.sh") {
		script, err := os.ReadFile(path)
		ledgertest.Check(t, err)
		name := strings.TrimSuffix(filepath.Base(path), ".sh")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, name, string(script))
		})
	}
}

// bash runs a script after the manual's set-up, as ana, with her home and her work both below dir.
func bash(t *testing.T, manual, dir, script string, env ...string) string {
	t.Helper()
	testenv.Program(t, "git")
	testenv.Program(t, "jq")
	const enter = `mkdir -p home work; cd work; . "$MANUAL/setup/examples.sh"`
	shell := exec.Command(testenv.Program(t, "bash"), "-euo", "pipefail", "-c", enter+"\n"+script)
	shell.Dir, shell.Env = dir, append(os.Environ(), "MANUAL="+manual, "RECORD_LEDGER=", "RECORD_ACTOR=ana")
	for _, name := range []string{"HOME", "RECORD_CONFIG", "RECORD_CACHE"} {
		shell.Env = append(shell.Env, name+"="+filepath.Join(dir, "home"))
	}
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		shell.Env = append(shell.Env, role+"_NAME=ana", role+"_EMAIL=ana@example.org")
	}
	shell.Env = append(shell.Env, env...)
	out, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%s\n%v\n%s", script, err, out)
	}
	return string(out)
}

// onOwnDatabase points a script at a throwaway server, in place of the manual's sample host.
func onOwnDatabase(t *testing.T, script string) (string, []string) {
	server := pgtest.Start(t)
	address, err := url.Parse(server.DatabaseURL())
	ledgertest.Check(t, err)
	return regexp.MustCompile(`(ana@)?db\.example\.org`).ReplaceAllString(script, address.Hostname()), []string{
		"PGHOST=" + address.Hostname(), "PGPORT=" + address.Port(), "PGUSER=" + address.User.Username(), "PGPASSWORD=" + server.Password,
		"PATH=" + server.Program("") + string(filepath.ListSeparator) + os.Getenv("PATH"),
	}
}
