package textfile

import (
	"io"
	"unicode"
	"unicode/utf8"
)

// A BlankWatcher passes on what it reads, and notes whether that is all white space. It stops looking
// at the first character that is not.
type BlankWatcher struct {
	Reader io.Reader

	cut []byte // the start of a character that the last read ended in
	ink bool
}

func (w *BlankWatcher) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	for i := 0; i < n && !w.ink; i++ {
		if w.cut = append(w.cut, p[i]); utf8.FullRune(w.cut) {
			r, _ := utf8.DecodeRune(w.cut)
			w.cut, w.ink = w.cut[:0], !unicode.IsSpace(r) && r != '\uFEFF' && r != '\u200B'
		}
	}
	return n, err
}

// Blank reports whether all that was read so far is white space, byte order marks and zero-width spaces.
func (w *BlankWatcher) Blank() bool { return !w.ink && len(w.cut) == 0 }
