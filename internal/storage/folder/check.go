package folder

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/durable"
	"github.com/record/record/internal/storage/filelock"
)

const (
	probeSize = 1 << 20
	// A file that is still being taken in is written to far more often than this.
	abandonedAfter = time.Hour
)

// Check implements [storage.Place].
func (f *Folder) Check(ctx context.Context, wait time.Duration) []storage.Check {
	dir := f.dir
	checks := []storage.Check{checkAttributes(dir)}
	// With no lock file it may be a published copy, in which nothing is to be created.
	if _, err := os.Stat(filepath.Join(dir, "lock")); err == nil {
		checks = append(checks, checkLocks(ctx, wait, filepath.Join(dir, "lock"), f.traits.IndexDir+".lock"), checkDisk(dir))
	}
	return append(checks, checkLeftovers(dir)...)
}

func checkAttributes(dir string) storage.Check {
	path := filepath.Join(dir, ".gitattributes")
	text, _ := os.ReadFile(path)
	return storage.Outcome("line endings", bytes.Contains(text, []byte("* -text")), "git is told to leave them alone",
		"git may convert them if the ledger is committed", "put the line * -text into "+path)
}

func checkLocks(ctx context.Context, wait time.Duration, paths ...string) storage.Check {
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			continue
		}
		unlock, err := filelock.AcquireToRead(ctx, path, wait)
		if errors.Is(err, filelock.ErrTimeout) {
			return storage.Faulty.Says("lock", err.Error(), "resume or end that process, which frees the lock; never delete the file")
		}
		if err == nil {
			err = unlock()
		}
		if err != nil {
			return storage.Faulty.Says("lock", err.Error(), "keep the ledger on a file system that has locks, where you may open "+path)
		}
	}
	return storage.Healthy.Says("lock", "writers get their turn", "")
}

func checkDisk(dir string) storage.Check {
	err := durable.Probe(dir, probeSize)
	switch {
	case err == nil:
		return storage.Healthy.Says("disk", "it takes writes", "")
	case durable.IsFull(err):
		return storage.Faulty.Says("disk", "it has no room for another MiB: "+err.Error(), "make room; the ledger then works again by itself")
	case durable.IsReadOnly(err):
		return storage.Warning.Says("disk", "this user can only read the ledger", "to write, get the right to, or record copy it elsewhere")
	}
	return storage.Faulty.Says("disk", err.Error(), "check the disk, and record copy the ledger to another")
}

// checkLeftovers finds what crashes and repairs have left behind.
func checkLeftovers(dir string) (checks []storage.Check) {
	for _, sub := range []string{"", "chain", "objects"} {
		count, size := tally(filepath.Join(dir, sub), durable.TempPrefix, abandonedAfter)
		if count > 0 {
			checks = append(checks, storage.Warning.Says("leftovers", fmt.Sprintf("interrupted writes left %s in temporary files, %d in all", humanize.IBytes(size), count),
				"when nobody is writing, delete "+filepath.Join(dir, sub, durable.TempPrefix+"*")))
		}
	}
	for _, aside := range [][2]string{{"torn", "changes that were never acknowledged"}, {"damaged", "segments that a repair replaced"}} {
		if count, _ := tally(filepath.Join(dir, aside[0]), "", -abandonedAfter); count > 0 {
			checks = append(checks, storage.Healthy.Says("set aside", fmt.Sprintf("%s holds %s, %d in all; nothing reads them", filepath.Join(dir, aside[0]), aside[1], count), ""))
		}
	}
	return checks
}

func tally(dir, prefix string, age time.Duration) (count int, size uint64) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > age {
			count, size = count+1, size+uint64(info.Size())
		}
	}
	return count, size
}
