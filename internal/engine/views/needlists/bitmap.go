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

// A lane is a folded kind.
const anyKind = ""

func (b bitmap) add(s *state.State, lane string, seq uint64) {
	key := append(append(append(make([]byte, 0, 64), lane...), 0), state.Num(seq/64)...)
	*b.words.Edit(s, state.KeyOf(key)) |= 1 << (seq % 64)
}

// addTwice adds a seq to its own lane and to that of any kind.
func (b bitmap) addTwice(s *state.State, lane string, seq uint64) {
	b.add(s, lane, seq)
	b.add(s, anyKind, seq)
}

func (b bitmap) of(v *rules.View, kinds []string) Set {
	if len(kinds) == 0 {
		return b.in(v, anyKind)
	}
	var sets []Set
	seen := map[string]bool{}
	for _, kind := range kinds {
		if lane := work.Fold(kind); !seen[lane] {
			seen[lane], sets = true, append(sets, b.in(v, lane))
		}
	}
	return Union(sets...)
}

func (b bitmap) in(v *rules.View, lane string) Set {
	return func(from uint64) iter.Seq[uint64] {
		return func(yield func(uint64) bool) {
			for key, word := range b.words.From(v.State, state.Text(lane), state.Num(from/64)) {
				for ; word != 0; word &= word - 1 {
					if seq := key.Num(0)*64 + uint64(bits.TrailingZeros64(word)); seq >= from && !yield(seq) {
						return
					}
				}
			}
		}
	}
}
