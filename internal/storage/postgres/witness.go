package postgres

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/record/record/chain"
)

// A witness is the last event that this host wrote, kept between processes. The stored index may lag
// far behind that event, so by itself it would not miss a short tail that was deleted.
type witness struct {
	path    string
	earlier atomic.Pointer[chain.Head] // from the file, until the chain is found to hold it
	latest  atomic.Pointer[chain.Head] // by this handle
}

func (w *witness) load(path string) {
	w.path = path
	text, _ := os.ReadFile(path)
	var head chain.Head
	var hash string
	if _, err := fmt.Sscanf(string(text), "%d %s\n", &head.Seq, &hash); err == nil && head.Hash.UnmarshalText([]byte(hash)) == nil {
		w.earlier.Store(&head)
	}
}

// save neither syncs nor reports failure: a file that lags or is torn only notices less. It is replaced
// whole, so that no reader pairs one event's seq with another's hash.
func (w *witness) save() {
	head := w.latest.Load()
	if earlier := w.earlier.Load(); w.path == "" || head == nil || (earlier != nil && head.Seq < earlier.Seq) {
		return
	}
	temp, err := os.CreateTemp(filepath.Dir(w.path), "written-")
	if err != nil {
		return
	}
	_, err = fmt.Fprintf(temp, "%d %s\n", head.Seq, head.Hash)
	if errors.Join(err, temp.Close()) != nil || os.Rename(temp.Name(), w.path) != nil {
		_ = os.Remove(temp.Name())
	}
}

// lostWrite returns the event that this host wrote before and that the chain lacks, with an error
// that wraps [chain.ErrDamaged]. A failover excuses the loss, as it does for the index.
func (db *DB) lostWrite(ctx context.Context, head chain.Head) (chain.Head, error) {
	written := db.witness.earlier.Load()
	if written == nil {
		return chain.Head{}, nil
	}
	held := *written == head
	if written.Seq < head.Seq {
		row, err := db.readText(ctx, fmt.Sprintf(`SELECT encode(hash, 'hex') FROM @.events WHERE seq = %d`, written.Seq))
		if err != nil {
			return chain.Head{}, err
		}
		held = row != nil && string(row[0]) == written.Hash.String()
	}
	if !held {
		if !db.Rewound(ctx) {
			return *written, fmt.Errorf("%w: it lacks event %d as this host wrote it, so events were lost or rewritten; "+
				"restore them with record repair --from COPY, or give them up by deleting %s", chain.ErrDamaged, written.Seq, filepath.Dir(db.witness.path))
		}
		_ = os.Remove(db.witness.path)
	}
	db.witness.earlier.Store(nil)
	return chain.Head{}, nil
}
