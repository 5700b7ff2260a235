package workspace

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"sync"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/storage/userconfig"
)

// A cache file is its heading, a row for each place, and a CRC-32 of all that. A row is the place, a NUL,
// four numbers, the executable bit and three digests.
const (
	cacheHeading = "record stat cache 1\n"
	rowAfterName = 4*8 + 1 + 3*32
)

type cached struct {
	Stamp    Stamp
	Content  artifact.Content
	Recorded artifact.Digest
}

// A cache spares files from being read again. Losing it costs only time, so its failures are not reported.
type cache struct {
	top string // "" for one that is not kept

	load    sync.Once
	mu      sync.RWMutex
	rows    []cached
	at      map[string]int
	loaded  int
	changed bool
}

func newCache(top string) *cache { return &cache{top: top} }

func (c *cache) file() (string, bool) {
	dir, err := userconfig.Cache()
	return filepath.Join(dir, "workspaces", fmt.Sprintf("%.32s", chain.Sum([]byte(c.top)))), err == nil && c.top != ""
}

func (c *cache) read() {
	var data []byte
	if file, kept := c.file(); kept {
		data, _ = os.ReadFile(file)
	}
	c.rows, c.at = decodeCache(data)
	c.loaded = len(c.rows)
}

func decodeCache(data []byte) ([]cached, map[string]int) {
	end := len(data) - crc32.Size
	if end < len(cacheHeading) || !bytes.HasPrefix(data, []byte(cacheHeading)) || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return nil, map[string]int{}
	}
	most := end / (rowAfterName + 2)
	rows, at := make([]cached, 0, most), make(map[string]int, most)
	for rest := data[len(cacheHeading):end]; ; {
		place, row, _ := bytes.Cut(rest, []byte{0})
		if len(row) < rowAfterName {
			return rows, at
		}
		number := func(i int) int64 { return int64(binary.LittleEndian.Uint64(row[8*i:])) }
		digest := func(i int) artifact.Digest { return artifact.Digest(row[33+32*i:]) }
		stamp := Stamp{number(0), uint64(number(1)), number(2), number(3), row[32] == 1}
		at[string(place)], rest = len(rows), row[rowAfterName:]
		rows = append(rows, cached{stamp, artifact.Content{Digest: digest(0), SHA256: digest(1), Size: stamp.Size}, digest(2)})
	}
}

func (e cached) appendTo(data []byte, place string) []byte {
	data = append(append(data, place...), 0)
	for _, n := range []int64{e.Stamp.Size, int64(e.Stamp.Inode), e.Stamp.Modified, e.Stamp.Changed} {
		data = binary.LittleEndian.AppendUint64(data, uint64(n))
	}
	if data = append(data, 0); e.Stamp.Executable {
		data[len(data)-1] = 1
	}
	return append(append(append(data, e.Content.Digest[:]...), e.Content.SHA256[:]...), e.Recorded[:]...)
}

func (c *cache) entry(place string) cached {
	c.load.Do(c.read)
	c.mu.RLock()
	defer c.mu.RUnlock()
	if i, ok := c.at[place]; ok {
		return c.rows[i]
	}
	return cached{}
}

func (c *cache) get(place string, stamp Stamp) (artifact.Content, bool) {
	e := c.entry(place)
	return e.Content, e.Stamp == stamp
}

func (c *cache) update(place string, change func(*cached)) {
	c.load.Do(c.read)
	c.mu.Lock()
	defer c.mu.Unlock()
	i, ok := c.at[place]
	if !ok {
		i, c.at[place], c.rows = len(c.rows), len(c.rows), append(c.rows, cached{})
	}
	old := c.rows[i]
	change(&c.rows[i])
	c.changed = c.changed || c.rows[i] != old
}

// Save keeps what was learnt of the files for the next command.
func (w *Workspace) Save() {
	c := w.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	file, kept := c.file()
	if !c.changed || !kept || os.MkdirAll(filepath.Dir(file), 0o700) != nil {
		return
	}
	// Files that are gone are forgotten each time that the rows pass a power of two.
	sweep := c.loaded^len(c.rows) > c.loaded
	data := []byte(cacheHeading)
	for place, i := range c.at {
		if sweep && i < c.loaded {
			if stamp, _ := w.StampOf(place); !stamp.Exists() {
				continue
			}
		}
		data = c.rows[i].appendTo(data, place)
	}
	temp, err := os.CreateTemp(filepath.Dir(file), "new")
	if err != nil {
		return
	}
	_, _ = temp.Write(binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))) // the sum shows a short write
	_ = temp.Close()
	if os.Rename(temp.Name(), file) != nil {
		_ = os.Remove(temp.Name())
	}
	c.changed = false
}
