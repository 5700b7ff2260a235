package lasthead

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/record/record/chain"
	"github.com/record/record/internal/storage/durable"
)

const (
	// A handle that stays open looks at the note, and saves it, only this often. The writes between pay nothing.
	lookEvery = time.Second
	saveEvery = 100 * time.Millisecond

	fileWidth = 256
)

// A Memory keeps the note of one location in a file, which all the user's processes share. The file is never
// synced, and a failure to read or write it is no error: a note that lags or is gone only notices less.
type Memory struct {
	path    string // or "", for a user with no folder
	machine string

	mu                sync.Mutex
	ledger            chain.Hash // zero until it is known
	latest            Note       // by this handle
	saving            *time.Timer
	lookedAt, savedAt time.Time
}

// New returns the memory in a file. Machines that share a home may each have a copy of their own at one
// location, so a note counts only on the machine that made it. With "" for machine, it counts on all.
func New(path, machine string) *Memory { return &Memory{path: path, machine: machine} }

// Due returns the note, if it is time to hold the ledger against it. It stays due until [Memory.Confirm].
func (m *Memory) Due() (n Note, due bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if time.Since(m.lookedAt) < lookEvery {
		return Note{}, false
	}
	m.save()
	f, err := durable.OpenFile(m.path, os.O_RDONLY, 0)
	if err != nil {
		return Note{}, true
	}
	defer f.Close()
	return m.read(f), true
}

// Confirm says that the ledger has not lost the note that was due. ledger is zero unless that note was of it.
func (m *Memory) Confirm(ledger chain.Hash) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lookedAt, m.ledger = time.Now(), ledger
}

// Doubt makes the note due at once.
func (m *Memory) Doubt() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lookedAt = time.Time{}
}

// Wrote notes a head that is durable. The file follows in the background.
func (m *Memory) Wrote(n Note) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if n.Head.Seq == 0 || (m.saving != nil && m.latest.covers(n)) {
		return
	}
	if m.latest, m.ledger = n, n.Ledger; m.saving == nil && m.path != "" {
		m.saving = time.AfterFunc(saveEvery-time.Since(m.savedAt), m.Flush)
	}
}

func (n Note) covers(other Note) bool {
	return n.Ledger == other.Ledger && n.Head.Seq >= other.Head.Seq
}

// Latest returns the head after this handle's last write.
func (m *Memory) Latest() Note {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.latest
}

func (m *Memory) knownLedger() chain.Hash {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.ledger
}

// Flush brings the file up to the last write.
func (m *Memory) Flush() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.save()
}

// Forget drops the note.
func (m *Memory) Forget() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stopSaving()
	m.latest, m.ledger, m.lookedAt = Note{}, chain.Hash{}, time.Time{}
	if err := os.Remove(m.path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (m *Memory) stopSaving() (pending bool) {
	if pending = m.saving != nil; pending {
		m.saving.Stop()
		m.saving = nil
	}
	return pending
}

// save overwrites the file in place. Renaming a new one over it would make ext4 write its data out at once.
func (m *Memory) save() {
	if !m.stopSaving() {
		return
	}
	m.savedAt = time.Now()
	f, err := durable.OpenFile(m.path, os.O_RDWR|os.O_CREATE, 0o600)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(m.path), 0o700) == nil {
		f, err = durable.OpenFile(m.path, os.O_RDWR|os.O_CREATE, 0o600)
	}
	if err != nil {
		return
	}
	defer f.Close()
	if !m.read(f).covers(m.latest) {
		_, _ = f.WriteAt(m.format(m.latest), 0)
	}
}

// format gives the file a fixed width, and a checksum that exposes a torn write or another machine's.
func (m *Memory) format(n Note) []byte {
	text := n.String()
	return fmt.Appendf(nil, "%-*s\n", fileWidth-1, fmt.Sprintf("%s\n%08x", text, crc32.ChecksumIEEE([]byte(m.machine+"\n"+text))))
}

func (m *Memory) read(f io.ReaderAt) Note {
	var stored [fileWidth]byte
	size, _ := f.ReadAt(stored[:], 0)
	text, _, _ := strings.Cut(string(stored[:size]), "\n")
	if n := ParseNote(text); string(m.format(n)) == string(stored[:size]) {
		return n
	}
	return Note{}
}
