package search

import (
	"encoding/binary"
	"iter"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/record/record/internal/rules/state"
)

// A posting says that an event's text has a term: three bytes of the term's hash, and five of seq.
//
// A row for each would be most of the index. So postings gather in the order of the chain, in one
// short row and then in chunks. When a batch of chunks is full they are dealt into buckets by hash,
// and the chunks' rows are used again. An event then changes about one row whatever its text, and
// a search reads one row of each batch for a term.
const (
	postingSize = 8
	seqBits     = 40
	chunkSize   = 128 * postingSize
	batchSize   = 128 * chunkSize
	buckets     = 128
)

type gathering struct {
	Batches int // that were dealt
	Chunks  int
	Size    int // of those chunks
	Rest    []byte
}

var (
	gatheringRow = state.NewTable[gathering]("words")
	chunks       = state.NewTable[[]byte]("wordc") // place in the batch
	dealt        = state.NewTable[[]byte]("wordb") // bucket, batch
)

func hashOf(term string) uint64 { return xxhash.Sum64String(term) >> seqBits }

func bucketKey(hash uint64, batch int) state.Key {
	return state.Num(hash%buckets<<seqBits | uint64(batch))
}

func postingsIn(row []byte) iter.Seq2[uint64, uint64] {
	return func(yield func(hash, seq uint64) bool) {
		for ; len(row) >= postingSize; row = row[postingSize:] {
			if posting := binary.BigEndian.Uint64(row); !yield(posting>>seqBits, posting&(1<<seqBits-1)) {
				return
			}
		}
	}
}

func appendPosting(row []byte, hash, seq uint64) []byte {
	return binary.BigEndian.AppendUint64(row, hash<<seqBits|seq)
}

// post indexes the texts of the event at seq. Its postings all go into one batch.
func post(s *state.State, seq uint64, texts ...string) {
	hashes := make([]uint64, 0, 32)
	for _, text := range texts {
		eachTerm(text, func(term string) { hashes = append(hashes, hashOf(term)) })
	}
	if len(hashes) == 0 {
		return
	}
	slices.Sort(hashes)
	g := gatheringRow.Edit(s, "")
	// Appending in place is safe: the row as it was has the shorter length, and gets it back if this is undone.
	if g.Rest == nil {
		g.Rest = make([]byte, 0, chunkSize+chunkSize/8)
	}
	for _, hash := range slices.Compact(hashes) {
		g.Rest = appendPosting(g.Rest, hash, seq)
	}
	if len(g.Rest) >= chunkSize {
		chunks.Put(s, state.Num(uint64(g.Chunks)), g.Rest)
		g.Chunks, g.Size, g.Rest = g.Chunks+1, g.Size+len(g.Rest), nil
	}
	if g.Size >= batchSize {
		deal(s, *g)
		*g = gathering{Batches: g.Batches + 1}
	}
}

func (g gathering) postings(s *state.State) []byte {
	all := make([]byte, 0, g.Size+len(g.Rest))
	for i := range g.Chunks {
		chunk, _ := chunks.Get(s, state.Num(uint64(i)))
		all = append(all, chunk...)
	}
	return append(all, g.Rest...)
}

func deal(s *state.State, g gathering) {
	var rows [buckets][]byte
	var sizes [buckets]int
	all := g.postings(s)
	for hash := range postingsIn(all) {
		sizes[hash%buckets] += postingSize
	}
	for bucket, size := range sizes {
		rows[bucket] = slices.Grow(rows[bucket], size)
	}
	for hash, seq := range postingsIn(all) {
		rows[hash%buckets] = appendPosting(rows[hash%buckets], hash, seq)
	}
	for bucket, row := range rows {
		if row != nil {
			dealt.Put(s, bucketKey(uint64(bucket), g.Batches), row)
		}
	}
}

// candidates yields, newest first, the seq of each event that has the hashes of all the terms.
func candidates(s *state.State, terms []string) iter.Seq[uint64] {
	hashes := make([]uint64, len(terms))
	for i, term := range terms {
		hashes[i] = hashOf(term)
	}
	return func(yield func(uint64) bool) {
		g, _ := gatheringRow.Get(s, "")
		recent := g.postings(s)
		for batch := g.Batches; batch >= 0; batch-- {
			found := intersect(hashes, func(hash uint64) []byte {
				if batch == g.Batches {
					return recent
				}
				row, _ := dealt.Get(s, bucketKey(hash, batch))
				return row
			})
			for _, seq := range slices.Backward(found) {
				if !yield(seq) {
					return
				}
			}
		}
	}
}

// intersect returns the events of one batch that have all the hashes. The hash that rules out the
// last of them moves to the front, as it is likely to be the rarest in the next batch too.
func intersect(hashes []uint64, rowOf func(hash uint64) []byte) (found []uint64) {
	for i, wanted := range hashes {
		var kept []uint64
		for hash, seq := range postingsIn(rowOf(wanted)) {
			if hash != wanted {
				continue
			}
			if _, inAll := slices.BinarySearch(found, seq); inAll || i == 0 {
				kept = append(kept, seq)
			}
		}
		if found = kept; len(found) == 0 {
			hashes[0], hashes[i] = hashes[i], hashes[0]
			break
		}
	}
	return found
}
