package needlists

import (
	"iter"
	"math/bits"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// A bitmap keeps a set of seqs in each of its lanes, 64 to a row. Most events therefore change a row
// that is in memory already, and add none.
type bitmap struct{ words state.List[uint64] }

func newBitmap(name string) bitmap { return bitmap{state.NewList[uint64](name)} }

const anyKind state.Key = "\x00"

func laneOf(kind string) state.Key { return state.Text(work.Fold(kind)) }

func (b bitmap) add(s *state.State, lane state.Key, seq uint64) {
	key := lane + state.Num(seq/64)
	word, _ := b.words.Get(s, key)
	b.words.Put(s, key, word|1<<(seq%64))
}

// addTwice adds a seq to its own lane and to that of any kind.
func (b bitmap) addTwice(s *state.State, lane state.Key, seq uint64) {
	b.add(s, lane, seq)
	b.add(s, anyKind, seq)
}

func (b bitmap) of(v *rules.View, kinds []string) Set {
	if len(kinds) == 0 {
		return b.in(v, anyKind)
	}
	var sets []Set
	seen := map[state.Key]bool{}
	for _, kind := range kinds {
		if lane := laneOf(kind); !seen[lane] {
			seen[lane], sets = true, append(sets, b.in(v, lane))
		}
	}
	return Union(sets...)
}

func (b bitmap) in(v *rules.View, lane state.Key) Set {
	return func(from uint64) iter.Seq[uint64] {
		return func(yield func(uint64) bool) {
			for key, word := range b.words.From(v.State, lane, state.Num(from/64)) {
				for ; word != 0; word &= word - 1 {
					if seq := key.Num(0)*64 + uint64(bits.TrailingZeros64(word)); seq >= from && !yield(seq) {
						return
					}
				}
			}
		}
	}
}
