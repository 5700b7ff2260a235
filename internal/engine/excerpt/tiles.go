package excerpt

import (
	"slices"

	"github.com/record/record/chain"
)

// TileSize is the number of events in a tile.
const TileSize = 256

// Tiles hold a chain's tree down to runs of TileSize events. With them, a proof takes only the events
// that share a tile with a proved one. The zero value is an empty chain.
type Tiles struct {
	Whole [][32]byte   // the root of each complete tile
	rest  []chain.Hash // the events after those
}

// Add appends the next event.
func (t *Tiles) Add(event chain.Hash) {
	if t.rest = append(t.rest, event); len(t.rest) == TileSize {
		t.Whole, t.rest = append(t.Whole, rootOfEvents(t.rest)), t.rest[:0]
	}
}

// Size counts the events.
func (t *Tiles) Size() uint64 { return uint64(len(t.Whole))*TileSize + uint64(len(t.rest)) }

// Root returns the hash of the whole tree.
func (t *Tiles) Root() [32]byte { return rootOf(t.Whole, t.rest) }

// holds reports whether events are those of a tile.
func (t *Tiles) holds(tile uint64, events []chain.Hash) bool {
	if tile == uint64(len(t.Whole)) {
		return slices.Equal(events, t.rest)
	}
	return len(events) == TileSize && rootOfEvents(events) == t.Whole[tile]
}

func rootOfEvents(events []chain.Hash) [32]byte { return rootOf(nil, events) }

func rootOf(tiles [][32]byte, events []chain.Hash) [32]byte {
	var tree chain.Tree
	for _, tile := range tiles {
		tree.AddSubtree(tile, TileSize)
	}
	for _, event := range events {
		tree.Add(event)
	}
	return tree.Root()
}
