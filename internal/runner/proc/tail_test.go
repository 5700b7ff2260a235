package proc

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestTailKeepsTheEndInBoundedMemory(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var all bytes.Buffer
	w := &tail{limit: 64, copyTo: &all}
	for range 500 {
		chunk := make([]byte, random.IntN(150))
		for i := range chunk {
			chunk[i] = byte('a' + random.IntN(26))
		}
		if n, err := w.Write(chunk); n != len(chunk) || err != nil {
			t.Fatalf("Write = %d, %v", n, err)
		}
		got, cut := w.end()
		if want := all.Bytes()[max(0, all.Len()-64):]; !bytes.Equal(got, want) || cut != (all.Len() > 64) {
			t.Fatalf("end = %q, %v; want %q", got, cut, want)
		}
		if len(w.kept) > 128 {
			t.Fatalf("holds %d bytes", len(w.kept))
		}
	}
}

func TestTailDoesNotSplitACharacter(t *testing.T) {
	w := &tail{limit: 5}
	_, _ = w.Write([]byte("日本語"))
	if got, cut := w.end(); string(got) != "語" || !cut {
		t.Fatalf("end = %q, %v", got, cut)
	}
}
