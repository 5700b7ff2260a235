package cli_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/record/record/internal/cli"
	"github.com/record/record/internal/dev/testenv"
)

// TestMain puts record on the PATH of every test in this package, as a real process.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"record": func() { os.Exit(cli.Main()) }})
}

func TestScripts(t *testing.T) { testscript.Run(t, scriptParams(t)) }

func scriptParams(t *testing.T) testscript.Params {
	return testscript.Params{
		Dir: filepath.Join("testdata", "script"),
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
			env.Setenv("RECORD_CONFIG", filepath.Join(env.WorkDir, ".home", ".config", "record"))
			env.Setenv("RECORD_ACTOR", "ana")
			env.Values[scriptKey{}] = env.T()
			env.Setenv("REPO", testenv.Root())
			for _, role := range []string{"AUTHOR", "COMMITTER"} {
				env.Setenv("GIT_"+role+"_NAME", "ana")
				env.Setenv("GIT_"+role+"_EMAIL", "ana@example.org")
			}
			return os.Mkdir(env.Getenv("HOME"), 0o777)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "json": jsonIs, "keep": keep, "sleep": sleep,
			"needs": func(ts *testscript.TestScript, _ bool, programs []string) { needs(t, ts, programs) },
			"data":  func(ts *testscript.TestScript, _ bool, _ []string) { data(t, ts) },
		},
	}
}

// exits CODE PROGRAM ARGS... runs a program that must end with that exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// json PATH VALUE... compares members of the last stdout. A path is like 0.terms.age, and len in it
// stands for a list's length.
func jsonIs(ts *testscript.TestScript, negated bool, args []string) {
	for i := 0; i+1 < len(args); i += 2 {
		if got := member(ts, args[i]); (got == args[i+1]) == negated {
			ts.Fatalf("%s is %q; the script has %q", args[i], got, args[i+1])
		}
	}
	if len(args) == 0 || len(args)%2 != 0 {
		ts.Fatalf("usage: json PATH VALUE...")
	}
}

// keep NAME PATH... puts members of the last stdout into variables.
func keep(ts *testscript.TestScript, _ bool, args []string) {
	for i := 0; i < len(args); i += 2 {
		ts.Setenv(args[i], member(ts, args[i+1]))
	}
}

func member(ts *testscript.TestScript, path string) string {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for step := range strings.SplitSeq(path, ".") {
		list, isList := value.([]any)
		object, _ := value.(map[string]any)
		at, err := strconv.Atoi(step)
		switch {
		case isList && step == "len":
			value = len(list)
		case isList && err == nil && at < len(list):
			value = list[at]
		default:
			value = object[step]
		}
	}
	if text, ok := value.(string); ok {
		return text
	}
	encoded, err := json.Marshal(value, json.Deterministic(true))
	ts.Check(err)
	return string(encoded)
}

func sleep(ts *testscript.TestScript, _ bool, args []string) {
	d, err := time.ParseDuration(args[0])
	ts.Check(err)
	time.Sleep(d)
}

// needs PROGRAM... ends a script that lacks a program.
func needs(t *testing.T, ts *testscript.TestScript, programs []string) {
	for _, program := range programs {
		testenv.Program(scriptTB{t, ts}, program)
	}
}

// data sets $DATA to the public test data.
func data(t *testing.T, ts *testscript.TestScript) { ts.Setenv("DATA", testenv.Data(scriptTB{t, ts})) }

// scriptTB ends one script, and not the test that runs them all.
type scriptTB struct {
	testing.TB
	ts *testscript.TestScript
}

func (s scriptTB) Fatalf(format string, args ...any) { s.ts.Fatalf(format, args...) }
func (s scriptTB) Skipf(format string, args ...any) {
	s.ts.Logf(format, args...)
	s.ts.Value(scriptKey{}).(testscript.T).Skip()
}

type scriptKey struct{}
