package excerpt_test

import (
	"bytes"
	"context"
	"errors"
	"iter"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/record/record/chain"
	"github.com/record/record/internal/engine/excerpt"
	"github.com/record/record/internal/storage"
)

// A memoryLog counts the lines that are read from it.
type memoryLog struct {
	storage.Log
	lines [][]byte
	read  int
}

func (l *memoryLog) Read(_ context.Context, from, through uint64) iter.Seq2[storage.Block, error] {
	return func(yield func(storage.Block, error) bool) {
		lines := l.lines[min(from-1, uint64(len(l.lines))):min(through, uint64(len(l.lines)))]
		l.read += len(lines)
		yield(storage.Block{Data: bytes.Join(lines, nil)}, nil)
	}
}

func newLog(t *testing.T, size int, actor string) (*memoryLog, *excerpt.Tiles, []chain.Hash) {
	log, tiles := new(memoryLog), new(excerpt.Tiles)
	var hashes []chain.Hash
	var head chain.Head
	for range size {
		e := chain.Event{Time: time.Unix(0, 0), Actor: actor, Type: "actor.seen", Body: []byte("{}")}
		e.Seq, e.Prev = head.Seq+1, head.Hash
		line, err := chain.FormatLine(&e)
		if err != nil {
			t.Fatal(err)
		}
		log.lines, hashes, head = append(log.lines, line), append(hashes, e.Hash), e.Head
		tiles.Add(e.Hash)
	}
	return log, tiles, hashes
}

func prove(t *testing.T, log *memoryLog, tiles *excerpt.Tiles, seqs []uint64, size uint64) ([][]byte, excerpt.Proof, chain.Checkpoint) {
	t.Helper()
	lines, err := excerpt.Fetch(t.Context(), log, seqs)
	if err != nil {
		t.Fatal(err)
	}
	proof, root, err := excerpt.Prove(t.Context(), log, tiles, lines, size)
	if err != nil {
		t.Fatal(err)
	}
	return lines, proof, chain.Checkpoint{Size: size, Root: root}
}

func TestProofsAgreeWithTheWholeTreeAndEachPartCounts(t *testing.T) {
	log, tiles, hashes := newLog(t, 1100, "ana")
	other, _, _ := newLog(t, 1100, "bo")
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []uint64{1, 2, 3, 7, 255, 256, 257, 512, 777, 1024, 1025, 1100} {
		var seqs []uint64
		for range 1 + random.IntN(5) {
			seqs = append(seqs, 1+random.Uint64N(size))
		}
		slices.Sort(seqs)
		lines, proof, c := prove(t, log, tiles, slices.Compact(seqs), size)
		var whole chain.Tree
		for _, hash := range hashes[:size] {
			whole.Add(hash)
		}
		parsed, err := excerpt.ParseProof(bytes.ReplaceAll(proof.Format(), []byte("\n"), []byte("\r\n")))
		if events, checkErr := excerpt.Check(lines, parsed, c); err != nil || checkErr != nil || c.Root != whole.Root() || len(events) != len(lines) {
			t.Fatalf("%v of %d: %v, %v", seqs, size, err, checkErr)
		}

		refuses := func(what string, lines [][]byte, proof excerpt.Proof) {
			if _, err := excerpt.Check(lines, proof, c); !errors.Is(err, excerpt.ErrUnproved) {
				t.Errorf("%v of %d with %s: %v", seqs, size, what, err)
			}
		}
		for i := range proof {
			flipped := slices.Clone(proof)
			flipped[i][0] ^= 1
			refuses("a flipped hash", lines, flipped)
			refuses("a hash less", lines, slices.Delete(slices.Clone(proof), i, i+1))
		}
		refuses("a hash more", lines, append(slices.Clone(proof), [32]byte{}))
		refuses("a line less", lines[1:], proof)
		refuses("a line twice", append(slices.Clone(lines), lines[len(lines)-1]), proof)
		refuses("another chain's line", append([][]byte{other.lines[seqs[0]-1]}, lines[1:]...), proof)
	}
}

func TestProvingReadsOnlyTheTilesOfItsEvents(t *testing.T) {
	log, tiles, _ := newLog(t, 20*excerpt.TileSize+9, "ana")
	prove(t, log, tiles, []uint64{1, 3000, tiles.Size()}, tiles.Size())
	if log.read > 3*excerpt.TileSize {
		t.Errorf("read %d lines", log.read)
	}
}

func TestProvingRefusesALogThatIsNotThatOfTheTiles(t *testing.T) {
	log, _, _ := newLog(t, 300, "ana")
	_, tiles, _ := newLog(t, 300, "bo")
	for _, seq := range []int{1, 300} {
		if _, _, err := excerpt.Prove(t.Context(), log, tiles, log.lines[seq-1:seq], 300); !errors.Is(err, chain.ErrDamaged) {
			t.Errorf("event %d: %v", seq, err)
		}
	}
	if _, err := excerpt.Fetch(t.Context(), log, []uint64{2, 301}); !errors.Is(err, chain.ErrDamaged) {
		t.Errorf("an event past the end: %v", err)
	}
}
