package witnessed

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/record/record/chain"
	"github.com/record/record/internal/storage/folder"
	"github.com/record/record/internal/text/address"
	"github.com/record/record/internal/text/textfile"
)

const checkpointSuffix = ".checkpoint"

// A Shelf holds a ledger's cosigned checkpoints, since witnesses need not give them out again. One folder
// is the user's own, which the ledger's writers cannot empty. A ledger in a folder has a second, for its
// other readers. Nothing on a shelf is believed until its signatures are checked.
type Shelf struct {
	origin string
	dirs   []string
	// readOnly is the one of dirs that is in a ledger which this user must leave as it is.
	readOnly string
}

// ShelfOf returns the shelf of the ledger with an origin, at a location.
func ShelfOf(origin, location string) Shelf {
	s := Shelf{origin: origin}
	if own, err := ownDir(origin); err == nil {
		s.dirs = append(s.dirs, filepath.Join(own, "witnessed"))
	}
	if address.Scheme(location) == "" && !folder.IsRelease(location) {
		s.dirs = append(s.dirs, filepath.Join(location, "witnessed"))
		if folder.RefuseRoot(location) != nil {
			s.readOnly = s.dirs[len(s.dirs)-1]
		}
	}
	return s
}

// A Kept is a checkpoint from a shelf.
type Kept struct {
	chain.Checkpoint
	Text []byte
}

// The name tells apart the keys that signed one size, and the sets of witnesses that cosigned it.
func nameOf(size uint64, signers string) string {
	return fmt.Sprintf("%012d-%.8s%s", size, chain.Sum([]byte(signers)), checkpointSuffix)
}

// Keep stores a checkpoint, unless an earlier one has its size and its signers. Only the first folder must
// take it, as the ledger's may be read-only.
func (s Shelf) Keep(size uint64, signers string, text []byte) error {
	for i, dir := range s.dirs {
		path := filepath.Join(dir, nameOf(size, signers))
		if _, err := os.Stat(path); err == nil || dir == s.readOnly {
			continue
		}
		if err := write(path, text); err != nil && i == 0 {
			return err
		}
	}
	return nil
}

// Drop deletes a checkpoint that a later one has made of little use.
func (s Shelf) Drop(size uint64, signers string) {
	for _, dir := range s.dirs {
		if dir != s.readOnly {
			_ = os.Remove(filepath.Join(dir, nameOf(size, signers)))
		}
	}
}

// Latest returns the largest checkpoint that fits, or the zero Kept.
func (s Shelf) Latest(fits func(Kept) bool) (best Kept) {
	for _, dir := range s.dirs {
		names := namesIn(dir)
		slices.Reverse(names)
		for k := range s.read(dir, names) {
			if k.Size <= best.Size {
				break
			}
			if fits(k) {
				best = k
			}
		}
	}
	return best
}

// First returns the smallest checkpoint that covers an event and fits, or the zero Kept.
func (s Shelf) First(seq uint64, fits func(Kept) bool) (best Kept) {
	for _, dir := range s.dirs {
		names := namesIn(dir)
		from, _ := slices.BinarySearch(names, fmt.Sprintf("%012d", seq))
		for k := range s.read(dir, names[from:]) {
			if best.Size > 0 && k.Size >= best.Size {
				break
			}
			if k.Size >= seq && fits(k) {
				best = k
			}
		}
	}
	return best
}

func namesIn(dir string) (names []string) {
	files, _ := os.ReadDir(dir) // a folder that cannot be read has nothing to offer
	for _, file := range files {
		if file.Type().IsRegular() && filepath.Ext(file.Name()) == checkpointSuffix {
			names = append(names, file.Name())
		}
	}
	return names
}

func (s Shelf) read(dir string, names []string) iter.Seq[Kept] {
	return func(yield func(Kept) bool) {
		for _, name := range names {
			text, _ := textfile.Read(filepath.Join(dir, name), largestFile)
			if c, err := chain.ParseCheckpoint(text); err == nil && c.Origin == s.origin && !yield(Kept{c, text}) {
				return
			}
		}
	}
}
