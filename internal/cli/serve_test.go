package cli_test

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/ledger"
)

type serverKey struct{}

type announcement struct {
	URL  string `json:"url"`
	Link string `json:"link"`
}

// startServe runs record serve on a free port. stop interrupts it, and wants it to end well.
func startServe(dir string, args ...string) (served announcement, stop func() error, err error) {
	command := exec.Command("record", append([]string{"serve", "--listen", "0", "--json", "--as", "ana"}, args...)...)
	command.Dir, command.Env = dir, append(os.Environ(), "RECORD_LEDGER=")
	stdout, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return served, nil, err
	}
	line, _ := bufio.NewReader(stdout).ReadBytes('\n')
	return served, func() error {
		if runtime.GOOS == "windows" {
			defer command.Wait() //nolint:errcheck // Windows has no interrupt to send
			return command.Process.Kill()
		}
		_ = command.Process.Signal(os.Interrupt)
		return command.Wait()
	}, json.Unmarshal(line, &served)
}

// TestServeScripts has the command "serve ARGS...", which starts a server in place of the last one
// and sets $URL and $LINK.
func TestServeScripts(t *testing.T) {
	params := scriptParams(t)
	params.Dir = filepath.Join("testdata", "serve")
	type running struct{ stop func() error }
	setUp := params.Setup
	params.Setup = func(env *testscript.Env) error {
		last := &running{func() error { return nil }}
		env.Values[serverKey{}] = last
		env.Defer(func() { _ = last.stop() })
		return setUp(env)
	}
	params.Cmds["serve"] = func(ts *testscript.TestScript, _ bool, args []string) {
		last := ts.Value(serverKey{}).(*running)
		ts.Check(last.stop())
		served, stop, err := startServe(ts.Getenv("WORK"), args...)
		if stop != nil {
			last.stop = stop
		}
		ts.Check(err)
		ts.Setenv("URL", served.URL)
		ts.Setenv("LINK", served.Link)
	}
	testscript.Run(t, params)
}

func TestTheWalkThroughWithCurl(t *testing.T) {
	testenv.Program(t, "curl")
	l, dir := ledgertest.New(t), t.TempDir()
	key, err := l.AddKey(t.Context(), ledger.AddKeyRequest{Actor: "ben"})
	ledgertest.Check(t, err)
	served, stop, err := startServe(dir, "--ledger", l.Location())
	if stop != nil {
		defer func() { ledgertest.Check(t, stop()) }()
	}
	ledgertest.Check(t, err)
	out, err := runPage(t, "docs/reference/server.md", dir, "URL="+served.URL, "RECORD_KEY="+key.Secret)
	if err != nil || !strings.Contains(out, "\n4212\n") || !strings.Contains(out, `{"items":[{"id":"n5",`) || l.Need("n2").Status != "fulfilled" || l.Need("n2").Actor != "ben" {
		t.Errorf("%v\n%s", err, out)
	}
}
