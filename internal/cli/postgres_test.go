package cli_test

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/record/record/internal/dev/pgtest"
)

// TestPostgresScripts gives each script a database of its own as $DB, which ends in a query string,
// the superuser's password as $PASSWORD, and the server's programs.
func TestPostgresScripts(t *testing.T) {
	server, params := pgtest.Start(t), scriptParams(t)
	setUp := params.Setup
	params.Dir = filepath.Join("testdata", "postgres")
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("DB", server.NewDatabase())
		env.Setenv("PASSWORD", server.Password)
		env.Setenv("PATH", server.Program("")+string(filepath.ListSeparator)+env.Getenv("PATH"))
		return setUp(env)
	}
	testscript.Run(t, params)
}
