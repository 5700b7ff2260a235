package release

import (
	"context"
	"io"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage"
)

// ReadOnly returns a release's log and store with every write refused, since a write would break
// its signature.
func ReadOnly(log storage.Log, store storage.Store) (storage.Log, storage.Store) {
	return readOnlyLog{log}, readOnlyStore{store}
}

// RefuseWrite is the answer to anything that would change a release.
func RefuseWrite() error {
	return rules.Refuse("released", "this folder is a release, which can be read but takes no writes; write to the ledger that it came from")
}

type readOnlyLog struct{ storage.Log }

func (readOnlyLog) Begin(context.Context) (storage.Turn, error) { return nil, RefuseWrite() }

type readOnlyStore struct{ storage.Store }

func (readOnlyStore) Stage(context.Context, io.Reader) (storage.Staged, error) {
	return nil, RefuseWrite()
}

func (readOnlyStore) Erase(context.Context, artifact.Digest) error { return RefuseWrite() }
