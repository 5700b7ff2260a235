package release

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/record/record/chain"
	"github.com/record/record/internal/storage/folder"
)

func TestCopyChainStopsAtTheReleaseAndKeepsChangesWhole(t *testing.T) {
	defer func(size int) { segmentSize = size }(segmentSize)
	segmentSize = 1
	source := t.TempDir()
	var lines []byte
	var head chain.Head
	var tree chain.Tree
	for seq := uint64(1); seq <= 6; seq++ {
		e := chain.Event{Time: time.Unix(0, 0).UTC(), Actor: "ana", Type: "test", More: seq == 2 || seq == 3, Body: []byte("{}")}
		e.Seq, e.Prev = seq, head.Hash
		line, err := chain.FormatLine(&e)
		if err != nil {
			t.Fatal(err)
		}
		if lines, head = append(lines, line...), e.Head; seq <= 5 {
			tree.Add(head.Hash)
		}
	}
	if err := (&Draft{temp: source}).Write("chain/000000000001.jsonl", lines); err != nil {
		t.Fatal(err)
	}
	copyTo := func(dir string, head chain.Head) ([32]byte, error) {
		return (&Draft{temp: dir}).CopyChain(t.Context(), folder.NewLog(source, folder.Options{}), 5, head, func(int64, int64) {})
	}

	dir := t.TempDir()
	root, err := copyTo(dir, head)
	entries, _ := os.ReadDir(filepath.Join(dir, folder.ChainDir))
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if err != nil || root != tree.Root() || !slices.Equal(names, []string{"000000000001.jsonl", "000000000002.jsonl", "000000000005.jsonl"}) {
		t.Errorf("got %v, %v", names, err)
	}
	if _, err := copyTo(t.TempDir(), chain.Head{Seq: 6}); !errors.Is(err, chain.ErrDamaged) {
		t.Errorf("a chain that leads to another head was copied: %v", err)
	}
}
