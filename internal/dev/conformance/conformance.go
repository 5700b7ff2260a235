// Package conformance lists the kinds of place that a ledger can be in. Its tests run the declared
// operations on each kind, and internal/cli runs the commands' scripts on each. A new kind joins
// both by a line in BackEnds.
package conformance

import (
	"path/filepath"
	"testing"

	"github.com/record/record/internal/dev/pgtest"
	"github.com/record/record/internal/dev/s3test"
	"github.com/record/record/ledger"
)

// A BackEnd is one kind of place.
type BackEnd struct {
	// Start starts what the places share, and returns the function that gives a new one.
	Start func(t testing.TB) func(testing.TB) Place
	// Unfit gives the reason for each script that cannot run on this kind, by its file's name.
	Unfit map[string]string
}

// A Place is where one test keeps its ledger.
type Place struct {
	// Location holds no ledger, or one with only its first event.
	Location string
	// Options and Env, if set, give what a handle and a command need to act as someone.
	Options func(actor string) ledger.Options
	Env     func(actor string) map[string]string
}

// Folder names the back end that the others are compared with.
const Folder = "folder"

// BackEnds holds every back end by name.
var BackEnds = map[string]BackEnd{
	Folder: {Start: func(testing.TB) func(testing.TB) Place { return inFolder }},
	"postgres": {Start: func(t testing.TB) func(testing.TB) Place {
		server := pgtest.Start(t)
		return func(testing.TB) Place { return Place{Location: server.URL()} }
	}},
	"s3": {Start: func(t testing.TB) func(testing.TB) Place {
		database, store := pgtest.Start(t), s3test.Start(t)
		return func(t testing.TB) Place {
			place := Place{Location: database.URL(), Env: func(string) map[string]string { return store.Env() }}
			l, err := ledger.Init(t.Context(), place.Location, ledger.Settings{Objects: store.Prefix(s3test.Bucket)}, ledger.Options{Actor: "ana"})
			if err == nil {
				err = l.Close()
			}
			if err != nil {
				t.Fatal(err)
			}
			return place
		}
	}},
	"http": {Start: func(testing.TB) func(testing.TB) Place {
		return func(t testing.TB) Place { return Served(t, inFolder(t)) }
	}, Unfit: map[string]string{"trust.txtar": "each writer signs for itself, which a server's clients do not"}},
}

func inFolder(t testing.TB) Place { return Place{Location: filepath.Join(t.TempDir(), "ledger")} }

// Open returns a handle of its own, which is closed when the test ends. It makes the ledger if
// there is none.
func (p Place) Open(t testing.TB, actor string) *ledger.Ledger {
	t.Helper()
	options := ledger.Options{Actor: actor}
	if p.Options != nil {
		options = p.Options(actor)
	}
	l, err := ledger.Open(t.Context(), p.Location, options)
	if ledger.Code(err) == "no-ledger" {
		l, err = ledger.Init(t.Context(), p.Location, ledger.Settings{}, options)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := l.Close(); err != nil {
			t.Error(err)
		}
	})
	return l
}
