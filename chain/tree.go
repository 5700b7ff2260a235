package chain

import (
	"slices"

	"golang.org/x/mod/sumdb/tlog"
)

// A Tree computes the RFC 6962 Merkle tree of a chain in one pass, in memory that grows with the
// logarithm of its size. A leaf's data is the 32 bytes of an event's hash. The zero Tree is empty.
type Tree struct {
	// Watch is the seq of the event whose [Tree.Path] is wanted. Set it before that event is added.
	Watch uint64

	size  uint64
	peaks []subtree // the whole subtrees so far, largest first
}

type subtree struct {
	hash    tlog.Hash
	watched bool
	path    [][32]byte
}

func join(left, right subtree) subtree {
	parent := subtree{hash: tlog.NodeHash(left.hash, right.hash), watched: left.watched || right.watched}
	if left.watched {
		parent.path = append(slices.Clip(left.path), right.hash)
	} else if right.watched {
		parent.path = append(slices.Clip(right.path), left.hash)
	}
	return parent
}

// Add appends the next event.
func (t *Tree) Add(event Hash) {
	t.add(subtree{hash: tlog.RecordHash(event[:]), watched: t.size+1 == t.Watch}, 1)
}

// AddSubtree appends a run of events by the root of their own tree. Their count must be a power of two
// that divides [Tree.Size], and none of them may be watched.
func (t *Tree) AddSubtree(root [32]byte, events uint64) { t.add(subtree{hash: root}, events) }

func (t *Tree) add(next subtree, events uint64) {
	t.size += events
	for n := t.size / events; n%2 == 0; n /= 2 {
		last := len(t.peaks) - 1
		next, t.peaks = join(t.peaks[last], next), t.peaks[:last]
	}
	t.peaks = append(t.peaks, next)
}

// Size counts the events added.
func (t *Tree) Size() uint64 { return t.size }

// Root returns the tree's hash.
func (t *Tree) Root() [32]byte { return t.top().hash }

// Path returns the hashes that lead from the watched event to the root, its sibling first.
func (t *Tree) Path() [][32]byte { return t.top().path }

func (t *Tree) top() subtree {
	if t.size == 0 {
		empty, _ := tlog.TreeHash(0, nil)
		return subtree{hash: empty}
	}
	top := t.peaks[len(t.peaks)-1]
	for _, peak := range slices.Backward(t.peaks[:len(t.peaks)-1]) {
		top = join(peak, top)
	}
	return top
}
