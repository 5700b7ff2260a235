package cli_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/record/record/internal/dev/conformance"
	"github.com/record/record/internal/dev/ledgertest"
)

type placeKey struct{}

// This script is about where a folder is made and found.
const aboutFolders = "find.txtar"

// TestScriptsElsewhere runs the scripts of TestScripts on every back end that is no folder.
func TestScriptsElsewhere(t *testing.T) {
	for name, kind := range conformance.BackEnds {
		if name == conformance.Folder {
			continue
		}
		t.Run(name, func(t *testing.T) {
			newPlace, params := kind.Start(t), scriptParams(t)
			setUp := params.Setup
			params.Dir, params.Cmds["become"] = rewriteScripts(t, params.Dir, kind), become
			params.Setup = func(env *testscript.Env) error {
				script := env.T().(testing.TB)
				place := newPlace(script)
				env.Setenv("RECORD_CACHE", script.TempDir())
				env.Values[placeKey{}] = place
				env.Setenv("RECORD_LEDGER", place.Location)
				env.Setenv("RECORD_WORKSPACE", env.WorkDir)
				return setUp(env)
			}
			testscript.Run(t, params)
		})
	}
}

func rewriteScripts(t *testing.T, from string, kind conformance.BackEnd) string {
	to := t.TempDir()
	paths, err := filepath.Glob(filepath.Join(from, "*.txtar"))
	ledgertest.Check(t, err)
	for _, path := range paths {
		script, err := txtar.ParseFile(path)
		ledgertest.Check(t, err)
		name := filepath.Base(path)
		script.Comment = []byte(conformance.Elsewhere(string(script.Comment)))
		if len(script.Comment) > 0 && name != aboutFolders && kind.Unfit[name] == "" {
			ledgertest.Check(t, os.WriteFile(filepath.Join(to, name), txtar.Format(script), 0o666))
		}
	}
	return to
}

// become [ACTOR] sets what the next command needs to act as ACTOR, or else as RECORD_ACTOR.
func become(ts *testscript.TestScript, _ bool, args []string) {
	if env := ts.Value(placeKey{}).(conformance.Place).Env; env != nil {
		for name, value := range env(append(args, ts.Getenv("RECORD_ACTOR"))[0]) {
			ts.Setenv(name, value)
		}
	}
}
