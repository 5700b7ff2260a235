package release

import (
	"context"
	"io"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
)

// ReadOnly returns a release's log and store with every write refused, since a write would break
// its signature.
func ReadOnly(log chain.Log, store artifact.Store) (chain.Log, artifact.Store) {
	return readOnlyLog{log}, readOnlyStore{store}
}

// RefuseWrite is the answer to anything that would change a release.
func RefuseWrite() error {
	return rules.Refuse("released", "this folder is a release, which can be read but takes no writes; write to the ledger that it came from")
}

type readOnlyLog struct{ chain.Log }

func (readOnlyLog) Begin(context.Context) (chain.Turn, error) { return nil, RefuseWrite() }

type readOnlyStore struct{ artifact.Store }

func (readOnlyStore) Stage(context.Context, io.Reader) (artifact.Staged, error) {
	return nil, RefuseWrite()
}

func (readOnlyStore) Erase(context.Context, artifact.Digest) error { return RefuseWrite() }
