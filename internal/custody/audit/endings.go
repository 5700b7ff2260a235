package audit

import (
	"bufio"
	"bytes"
	"context"
	"errors"

	"github.com/zeebo/blake3"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/storage"
)

// endingsConverted reports whether a stored object of another size would be the wanted one if its
// line endings were turned back.
func endingsConverted(ctx context.Context, store storage.Store, want artifact.Content, size int64) bool {
	if size == want.Size {
		return false
	}
	stored, err := store.Open(ctx, want.Digest)
	if err != nil {
		return false
	}
	defer stored.Close()
	ending := []byte("\n")
	if size < want.Size {
		ending = []byte("\r\n")
	}
	hash, lines := blake3.New(), bufio.NewReaderSize(stored, 1<<20)
	for err = bufio.ErrBufferFull; ctx.Err() == nil && (err == nil || errors.Is(err, bufio.ErrBufferFull)); {
		var line []byte
		if line, err = lines.ReadSlice('\n'); err != nil {
			_, _ = hash.Write(line)
			continue
		}
		_, _ = hash.Write(bytes.TrimSuffix(line[:len(line)-1], []byte("\r")))
		_, _ = hash.Write(ending)
	}
	return artifact.Digest(hash.Sum(nil)) == want.Digest
}
