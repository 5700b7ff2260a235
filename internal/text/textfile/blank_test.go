package textfile

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestBlankIsWhiteSpaceHoweverItIsRead(t *testing.T) {
	for text, blank := range map[string]bool{"": true, " \t\r\n": true, "\uFEFF\u00A0\u3000\n": true, "  0": false, " \xc2": false, "\x00": false, " é ": false} {
		w := &BlankWatcher{Reader: iotest.OneByteReader(strings.NewReader(text))}
		if read, err := io.ReadAll(w); err != nil || string(read) != text || w.Blank() != blank {
			t.Errorf("%q: read %q, %v, blank %t", text, read, err, w.Blank())
		}
	}
}
