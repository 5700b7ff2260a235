package cli_test

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/record/record/internal/dev/witnesstest"
)

// TestWitnessScripts runs litewitness at $URL with the key $WITNESS. It has the commands
// "register ORIGIN KEY" and "stop-witness".
func TestWitnessScripts(t *testing.T) {
	w, params := witnesstest.Start(t, "example.org/witness"), scriptParams(t)
	params.Dir = filepath.Join("testdata", "witness")
	setUp := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("URL", w.URL)
		env.Setenv("WITNESS", w.Key)
		return setUp(env)
	}
	params.Cmds["register"] = func(_ *testscript.TestScript, _ bool, args []string) { w.Register(args[0], args[1]) }
	params.Cmds["stop-witness"] = func(*testscript.TestScript, bool, []string) { w.Stop() }
	testscript.Run(t, params)
}
