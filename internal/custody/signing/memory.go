package signing

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/record/record/chain"
	"github.com/record/record/internal/engine/excerpt"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage/userconfig"
)

// memoryOf returns the file that keeps the last checkpoint of one ledger by one key.
func memoryOf(origin string, key Key) (string, error) {
	return userconfig.Path(filepath.Join("signed", fmt.Sprintf("%.32s", chain.Sum([]byte(origin+"\n"+key.Public)))))
}

// checkPlace refuses a ledger that has taken the place of one that the key signed, since a rewrite
// under a new id would otherwise pass for a first signing. If the key has signed nothing here yet, it
// returns the file in which to note the origin.
func checkPlace(l *op.Handle, origin string, key Key) (string, error) {
	path, err := memoryOf("at "+l.Location(), Key{Public: key.general})
	if err != nil {
		return "", err
	}
	signed, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return path, nil
	}
	if err == nil && string(signed) != origin {
		err = rules.Refuse("diverged", "this key last signed the ledger %.80s at %s, and now %s is there: it was replaced or rewritten, and nothing was signed. If you started it anew yourself, delete %s", signed, l.Location(), origin, path)
	}
	return "", err
}

func lastSigned(path string, key Key) (chain.Checkpoint, error) {
	signed, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return chain.Checkpoint{}, nil
	}
	var last chain.Checkpoint
	if err == nil {
		last, err = chain.OpenCheckpoint(signed, key.Public)
	}
	if err != nil {
		return last, fmt.Errorf("reading %s, which should be the last checkpoint signed: %w; put a copy of that one in its place", path, err)
	}
	return last, nil
}

// OwnCheckpoint returns the last checkpoint that the user's key signed for this ledger, if any.
func OwnCheckpoint(ctx context.Context, l *op.Handle) (last chain.Checkpoint) {
	path, _ := userconfig.Path(keyFile)
	if _, err := os.Stat(path); err != nil {
		return last
	}
	key, _ := LoadKey(ctx, l, path)
	if memory, err := memoryOf(key.Origin, key); err == nil {
		last, _ = lastSigned(memory, key)
	}
	return last
}

const tilesSuffix = ".tiles"

// keptTiles returns the kept tiles that end before the last checkpoint does. Growing them to its root
// then checks them all, so a file that is wrong costs only time.
func keptTiles(memory string, last chain.Checkpoint) *excerpt.Tiles {
	kept, _ := os.ReadFile(memory + tilesSuffix)
	tiles := new(excerpt.Tiles)
	for ; len(kept) >= sha256.Size && tiles.Size()+excerpt.TileSize < last.Size; kept = kept[sha256.Size:] {
		tiles.Whole = append(tiles.Whole, [32]byte(kept))
	}
	return tiles
}

func keepTiles(memory string, tiles *excerpt.Tiles) {
	var kept []byte
	for _, root := range tiles.Whole {
		kept = append(kept, root[:]...)
	}
	if len(kept) > 0 {
		_ = os.WriteFile(memory+tilesSuffix, kept, 0o666) // they are disposable
	}
}
