// Package excerpt is how work leaves a ledger without the rest of its chain. An excerpt is some of the
// chain's lines, each under its own seq, and the hashes that prove them against a checkpoint.
//
// [Select] names the events that tell where some artifacts came from, and [Fetch] reads their lines.
// [Prove] ties lines to the chain's tree, and [Check] is its inverse. An excerpt is proved and never
// replayed, as its ids may lead to events that it lacks. So [Recall] turns it into a state with no rules,
// on which the operations that read work as they do on a ledger. [ReadFolder] and [Place] deal with the
// excerpt in a release.
package excerpt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math/bits"

	"github.com/record/record/chain"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/rulebook"
	"github.com/record/record/internal/storage"
)

// A Proof holds the root of each subtree that has none of an excerpt's events, from left to right. Each
// gap between two events is covered by the fewest whole subtrees, so the seqs say where each root goes.
type Proof [][32]byte

// ErrUnproved reports lines that are not those of a checkpoint's chain.
var ErrUnproved = errors.New("the proof does not lead from the excerpt's events to the signed root")

// A subtree is the events after one seq, through after+size.
type subtree struct{ after, size uint64 }

// gap yields the subtrees that cover the events after one seq, through another.
func gap(after, through uint64) iter.Seq[subtree] {
	return func(yield func(subtree) bool) {
		for after < through {
			size := uint64(1) << min(bits.Len64(through-after)-1, bits.TrailingZeros64(after))
			if !yield(subtree{after, size}) {
				return
			}
			after += size
		}
	}
}

// Fetch reads the lines with some seqs, which must rise. It costs what they hold.
func Fetch(ctx context.Context, log storage.Log, seqs []uint64) ([][]byte, error) {
	lines := make([][]byte, 0, len(seqs))
	for len(lines) < len(seqs) {
		// Reading a few lines too many is cheaper than finding a place twice.
		last := len(lines)
		for last+1 < len(seqs) && seqs[last+1]-seqs[last] <= TileSize {
			last++
		}
		for line, err := range replay.Lines(ctx, log, seqs[len(lines)], seqs[last], replay.Links) {
			if err != nil {
				return nil, err
			}
			if len(lines) <= last && line.Broken == nil && line.Seq == seqs[len(lines)] {
				lines = append(lines, append([]byte(nil), line.Text...))
			}
		}
		if len(lines) <= last {
			return nil, fmt.Errorf("%w at event %d", chain.ErrDamaged, seqs[len(lines)])
		}
	}
	return lines, nil
}

// Prove ties lines to the tree of a chain's first size events, and returns that tree's root. The tiles
// must reach that far. All that is read from the log is held against them.
func Prove(ctx context.Context, log storage.Log, tiles *Tiles, lines [][]byte, size uint64) (proof Proof, root [32]byte, err error) {
	r := tileReader{log: log, tiles: tiles}
	var tree chain.Tree
	skipTo := func(through uint64) error {
		for s := range gap(tree.Size(), through) {
			hash, err := r.root(ctx, s)
			if err != nil {
				return err
			}
			tree.AddSubtree(hash, s.size)
			proof = append(proof, hash)
		}
		return nil
	}
	if size > tiles.Size() {
		return nil, root, fmt.Errorf("%w: it ends before event %d", chain.ErrDamaged, size)
	}
	for _, line := range lines {
		link, err := chain.CheckLine(line)
		if err != nil || link.Seq <= tree.Size() || link.Seq > size {
			return nil, root, fmt.Errorf("%w: event %d is out of place", chain.ErrDamaged, link.Seq)
		}
		if err := skipTo(link.Seq - 1); err != nil {
			return nil, root, err
		}
		stored, err := r.events(ctx, subtree{link.Seq - 1, 1})
		if err != nil {
			return nil, root, err
		}
		if stored[0] != link.Hash {
			return nil, root, fmt.Errorf("%w: event %d changed while it was read", chain.ErrDamaged, link.Seq)
		}
		tree.Add(link.Hash)
	}
	err = skipTo(size)
	return proof, tree.Root(), err
}

// Path returns one event's line, and its proof in the tree of a size, in the order of [chain.Tree.Path].
func (t *Tiles) Path(ctx context.Context, log storage.Log, seq, size uint64) (line []byte, path [][32]byte, err error) {
	lines, err := Fetch(ctx, log, []uint64{seq})
	if err != nil {
		return nil, nil, err
	}
	proof, _, err := Prove(ctx, log, t, lines, size)
	if err != nil {
		return nil, nil, err
	}
	tree := chain.Tree{Watch: seq}
	err = proof.grow(&tree, lines, size)
	return lines[0], tree.Path(), err
}

// A tileReader keeps the last tile that it read, as a proof goes through them in order.
type tileReader struct {
	log    storage.Log
	tiles  *Tiles
	tile   uint64
	hashes []chain.Hash
}

func (r *tileReader) root(ctx context.Context, s subtree) ([32]byte, error) {
	if s.size >= TileSize {
		return rootOf(r.tiles.Whole[s.after/TileSize:][:s.size/TileSize], nil), nil
	}
	events, err := r.events(ctx, s)
	return rootOfEvents(events), err
}

// events returns the hashes in a subtree that is smaller than a tile.
func (r *tileReader) events(ctx context.Context, s subtree) ([]chain.Hash, error) {
	if tile := s.after / TileSize; r.hashes == nil || tile != r.tile {
		r.tile, r.hashes = tile, nil
		from, through := tile*TileSize+1, min((tile+1)*TileSize, r.tiles.Size())
		for line, err := range replay.Lines(ctx, r.log, from, through, replay.Links) {
			if err != nil {
				return nil, err
			}
			r.hashes = append(r.hashes, line.Hash)
		}
		if !r.tiles.holds(tile, r.hashes) {
			return nil, fmt.Errorf("%w between events %d and %d", chain.ErrDamaged, from, through)
		}
	}
	return r.hashes[s.after%TileSize:][:s.size], nil
}

// Check holds lines against their own hashes, and those against a checkpoint whose signature the caller
// has dealt with. It returns the events.
func Check(lines [][]byte, proof Proof, c chain.Checkpoint) ([]rules.Event, error) {
	var tree chain.Tree
	if err := proof.grow(&tree, lines, c.Size); err != nil {
		return nil, err
	}
	if tree.Root() != c.Root {
		return nil, ErrUnproved
	}
	return Decode(lines)
}

// grow builds a tree of a size from lines and the proof, which must leave nothing over.
func (p Proof) grow(tree *chain.Tree, lines [][]byte, size uint64) error {
	skipTo := func(through uint64) bool {
		for s := range gap(tree.Size(), through) {
			if len(p) == 0 {
				return false
			}
			tree.AddSubtree(p[0], s.size)
			p = p[1:]
		}
		return true
	}
	for _, line := range lines {
		link, err := chain.CheckLine(line)
		if err != nil {
			return fmt.Errorf("event %d: %w", cmp.Or(link.Seq, tree.Size()+1), err)
		}
		if link.Seq <= tree.Size() || link.Seq > size || !skipTo(link.Seq-1) {
			return ErrUnproved
		}
		tree.Add(link.Hash)
	}
	if !skipTo(size) || len(p) > 0 {
		return ErrUnproved
	}
	return nil
}

// Decode reads lines as events, and checks nothing about them.
func Decode(lines [][]byte) ([]rules.Event, error) {
	events := make([]rules.Event, len(lines))
	for i, line := range lines {
		parsed, err := chain.ParseLine(line)
		if err == nil {
			events[i], err = rulebook.Decode(parsed)
		}
		if err != nil {
			return nil, fmt.Errorf("event %d: %w", parsed.Seq, err)
		}
	}
	return events, nil
}
