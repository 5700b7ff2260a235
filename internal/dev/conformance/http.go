package conformance

import (
	"cmp"
	"os"
	"sync"
	"testing"

	"github.com/record/record/internal/dev/servertest"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/server"
	"github.com/record/record/ledger"
)

// Served puts a server before a place. Each actor has an admin's key of its own.
func Served(t testing.TB, behind Place) Place {
	s := servertest.Start(t, behind.Open(t, "ana"), server.Config{})
	var keys sync.Map
	keyOf := func(actor string) string {
		// A script that names no actor acts under the login name, and its worktrees below that.
		actor = cmp.Or(actor, op.DefaultActor(os.TempDir()))
		key, _ := keys.LoadOrStore(actor, sync.OnceValue(func() string { return s.Key(actor, ledger.AdminAccess) }))
		return key.(func() string)()
	}
	return Place{
		Location: s.URL,
		Options:  func(actor string) ledger.Options { return ledger.Options{Actor: actor, Key: keyOf(actor)} },
		Env:      func(actor string) map[string]string { return map[string]string{"RECORD_KEY": keyOf(actor)} },
	}
}
