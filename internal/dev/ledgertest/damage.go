package ledgertest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/storage/folder"
)

// Segment returns the path of the segment that starts with a seq.
func (l *Ledger) Segment(first int) string {
	return filepath.Join(l.Location(), "chain", fmt.Sprintf("%012d.jsonl", first))
}

// Object is ObjectFile for this ledger.
func (l *Ledger) Object(d artifact.Digest) string { return ObjectFile(l.t, l.Location(), d) }

// ObjectFile returns the path of an object's own file, for a test to damage. If the object is in a pack of
// the ledger in dir, it is taken out first.
func ObjectFile(t testing.TB, dir string, d artifact.Digest) string {
	t.Helper()
	store := folder.NewObjects(filepath.Join(dir, "objects"))
	path := store.Path(d)
	Check(t, os.MkdirAll(filepath.Dir(path), 0o777))
	if r, err := store.Open(t.Context(), d); err == nil {
		data, err := io.ReadAll(r)
		Check(t, errors.Join(err, r.Close(), store.Erase(t.Context(), d), os.WriteFile(path, data, 0o666)))
	}
	return path
}

// Lines returns the lines of every segment, in the order of their names.
func (l *Ledger) Lines() (lines [][]byte) {
	l.t.Helper()
	segments, _ := filepath.Glob(filepath.Join(l.Location(), "chain", "*.jsonl"))
	for _, path := range segments {
		data, err := os.ReadFile(path)
		Check(l.t, err)
		lines = slices.AppendSeq(lines, bytes.Lines(data))
	}
	return lines
}

// Overwrite puts other bytes in a file's place, read-only or not.
func (l *Ledger) Overwrite(path string, parts ...[]byte) {
	l.t.Helper()
	_ = os.Remove(path)
	Check(l.t, os.WriteFile(path, bytes.Join(parts, nil), 0o666))
}

// Remove deletes files and folders of the ledger's folder.
func (l *Ledger) Remove(names ...string) {
	l.t.Helper()
	for _, name := range names {
		Check(l.t, os.RemoveAll(filepath.Join(l.Location(), name)))
	}
}
