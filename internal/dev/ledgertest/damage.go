package ledgertest

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/storage/folder"
)

// Segment returns the path of the segment that starts with a seq.
func (l *Ledger) Segment(first int) string {
	return filepath.Join(l.Location(), "chain", fmt.Sprintf("%012d.jsonl", first))
}

// Object returns the path of the object with a digest.
func (l *Ledger) Object(d artifact.Digest) string {
	return folder.NewObjects(filepath.Join(l.Location(), "objects")).Path(d)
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
