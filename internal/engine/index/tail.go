package index

import (
	"encoding/binary"
	"hash/crc32"
	"os"
	"path/filepath"

	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
)

// The file tail holds the rows that have changed since the last fold, so that the next process need not replay
// their events. It is overwritten in place with no lock and no fsync, and whoever finds it torn passes over it.
//
// It is a CRC-32C and the length of the rest, a hash of the stamp that it builds on, the head that it leads to,
// and the rows.
const (
	tailFile    = "tail"
	tailStampAt = 8
	tailHeadAt  = tailStampAt + 32
	tailRowsAt  = tailHeadAt + 8 + 32
	largestTail = 4 << 20
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A KeptTail is the rows that lead from the stored state to a later head.
type KeptTail struct {
	Head chain.Head
	rows []byte
}

func (s Stamp) hash() chain.Hash {
	return chain.Sum(append([]byte(s.Version+"\n"+s.Ledger+"\n"), s.Head.Hash[:]...))
}

// KeepTail leaves the changes in memory for the next process, and reports whether it could. They must end with a
// whole, durable change.
func (x *Index) KeepTail() bool {
	if x.next.from != x.Stored() || len(x.next.rows) > 0 || x.Err() != nil {
		return false
	}
	stamp, head := x.Stored().hash(), rules.Head(x.State)
	text := append(make([]byte, tailStampAt, 64<<10), stamp[:]...)
	text = x.AppendChanges(append(binary.BigEndian.AppendUint64(text, head.Seq), head.Hash[:]...))
	if len(text) > largestTail {
		return false
	}
	binary.BigEndian.PutUint32(text[4:], uint32(len(text)))
	binary.BigEndian.PutUint32(text, crc32.Checksum(text[4:], castagnoli))
	f, err := os.OpenFile(filepath.Join(x.dir, tailFile), os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return false
	}
	_, err = f.Write(text)
	return f.Close() == nil && err == nil
}

// KeptTail returns what an earlier process left, if that builds on the stored state.
func (x *Index) KeptTail() (tail KeptTail, ok bool) {
	path := filepath.Join(x.dir, tailFile)
	if x.scratch || x.base == nil {
		return tail, false
	}
	text := readTail(path)
	if len(text) < tailRowsAt || binary.BigEndian.Uint32(text) != crc32.Checksum(text[4:], castagnoli) {
		return tail, false
	}
	tail.Head = chain.Head{Seq: binary.BigEndian.Uint64(text[tailHeadAt:]), Hash: chain.Hash(text[tailHeadAt+8:])}
	tail.rows = text[tailRowsAt:]
	return tail, chain.Hash(text[tailStampAt:]) == x.Stored().hash()
}

// readTail leaves out what an earlier, longer tail left behind.
func readTail(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	var start [tailStampAt]byte
	_, _ = f.ReadAt(start[:], 0)
	text := make([]byte, min(binary.BigEndian.Uint32(start[4:]), largestTail))
	n, _ := f.ReadAt(text, 0)
	return text[:n]
}

// Take moves a state that has no changes yet to the tail's head, and reports whether it could.
func (x *Index) Take(tail KeptTail) bool {
	if x.LoadChanges(tail.rows) && rules.Head(x.State) == tail.Head {
		return true
	}
	x.Rebase(x.base)
	return false
}

// TailDifferences counts the rows in which a tail departs from x, which has replayed the same events. A tail that
// no command would take has none.
func (x *Index) TailDifferences(tail KeptTail) (rows int) {
	kept := &Index{State: state.New(x.base), base: x.base}
	if !kept.Take(tail) {
		return 0
	}
	var replayed, taken state.Fingerprint
	replayed.AddChanges(x.State)
	taken.AddChanges(kept.State)
	return replayed.Differences(&taken)
}
