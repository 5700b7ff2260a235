package index

import (
	"fmt"
	"io"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"
)

const fileSize = 4 << 20

// options suit a store that is opened for milliseconds at a time, and has the chain in place of a
// write-ahead log. Small files and a small base level keep each compaction short, since the
// command that starts one waits for it.
func options(fs vfs.FS, fatal func(error)) *pebble.Options {
	o := &pebble.Options{
		FS:                    unlockedFS{fs},
		FormatMajorVersion:    pebble.FormatTableFormatV6,
		DisableWAL:            true,
		CacheSize:             32 << 20,
		MemTableSize:          1 << 20,
		LBaseMaxBytes:         2 << 20,
		L0StopWritesThreshold: 1000,
		Logger:                quietLogger{fatal},
		// Without a listener Pebble exits on a bad block. With one, the read returns the error.
		EventListener: &pebble.EventListener{DataCorruption: func(pebble.DataCorruptionInfo) {}},
	}
	for level := range o.Levels {
		o.Levels[level].FilterPolicy = bloom.FilterPolicy(10)
		o.TargetFileSizes[level] = fileSize
	}
	return o
}

type quietLogger struct{ fatal func(error) }

func (quietLogger) Infof(string, ...any)  {}
func (quietLogger) Errorf(string, ...any) {}
func (l quietLogger) Fatalf(format string, args ...any) {
	l.fatal(fmt.Errorf(format, args...))
}

// unlockedFS stubs out Pebble's lock, which would shut out a second reader. The index's own lock
// guards each open instead.
type unlockedFS struct{ vfs.FS }

func (unlockedFS) Lock(string) (io.Closer, error) { return io.NopCloser(strings.NewReader("")), nil }
