package bench

import (
	"context"
	"crypto/rand"
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/transparency-dev/merkle/rfc6962"
	"github.com/transparency-dev/tessera"
	"github.com/transparency-dev/tessera/api"
	"github.com/transparency-dev/tessera/client"
	"github.com/transparency-dev/tessera/fsck"
	"github.com/transparency-dev/tessera/storage/posix"
	"golang.org/x/mod/sumdb/note"
)

// entrySize is also about the size of the events that record is given.
const entrySize = 400

// A tesseraLog is Tessera with its POSIX driver.
type tesseraLog struct {
	t        testing.TB
	dir      string
	verifier note.Verifier
	appender *tessera.Appender
	close    func()
}

func newTessera(t testing.TB, batch int) *tesseraLog {
	private, public, err := note.GenerateKey(rand.Reader, "bench")
	check(t, err)
	signer, err := note.NewSigner(private)
	check(t, err)
	l := &tesseraLog{t: t, dir: t.TempDir()}
	l.verifier, err = note.NewVerifier(public)
	check(t, err)

	ctx, cancel := context.WithCancel(t.Context())
	driver, err := posix.New(ctx, posix.Config{Path: l.dir})
	check(t, err)
	options := tessera.NewAppendOptions().WithCheckpointSigner(signer).WithCheckpointInterval(time.Second).WithBatching(uint(batch), 5*time.Millisecond)
	appender, shutdown, _, err := tessera.NewAppender(ctx, driver, options)
	check(t, err)
	l.appender, l.close = appender, func() {
		defer cancel()
		check(t, shutdown(ctx))
	}
	return l
}

// add returns once the entry is durable. It does not wait for a checkpoint.
func (l *tesseraLog) add(i int) error {
	_, err := l.appender.Add(l.t.Context(), tessera.NewEntry(fmt.Appendf(nil, "%0*d", entrySize, i)))()
	return err
}

func (l *tesseraLog) fsck() error {
	options := fsck.Opts{N: uint(2 * runtime.GOMAXPROCS(0))}
	return fsck.New(l.verifier.Name(), l.verifier, client.FileFetcher{Root: l.dir}, hashLeaves, options).Check(l.t.Context())
}

func hashLeaves(data []byte) (hashes [][]byte, err error) {
	var bundle api.EntryBundle
	err = bundle.UnmarshalText(data)
	hashes = make([][]byte, len(bundle.Entries))
	for i, entry := range bundle.Entries {
		hashes[i] = rfc6962.DefaultHasher.HashLeaf(entry)
	}
	return hashes, err
}
