package proc

import (
	"io"
	"unicode/utf8"
)

// tail keeps the last limit bytes written to it, in at most twice that much memory.
type tail struct {
	limit  int
	copyTo io.Writer
	kept   []byte
	total  int64
}

func (t *tail) Write(p []byte) (int, error) {
	t.total += int64(len(p))
	last := p[max(0, len(p)-t.limit):]
	if len(t.kept)+len(last) > 2*t.limit {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-t.limit:]...)
	}
	t.kept = append(t.kept, last...)
	if t.copyTo != nil {
		if _, err := t.copyTo.Write(p); err != nil {
			t.copyTo = nil // losing the onlooker must not fail the command
		}
	}
	return len(p), nil
}

// end returns the kept bytes, and whether any came before them. A cut never splits a character.
func (t *tail) end() (kept []byte, cut bool) {
	kept = t.kept[max(0, len(t.kept)-t.limit):]
	cut = t.total > int64(len(kept))
	for i := 1; cut && i < utf8.UTFMax && len(kept) > 0 && !utf8.RuneStart(kept[0]); i++ {
		kept = kept[1:]
	}
	return kept, cut
}
