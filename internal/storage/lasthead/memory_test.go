package lasthead

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/record/record/chain"
)

func noteAt(ledger string, seq uint64) Note {
	return Note{chain.Sum([]byte(ledger)), chain.Head{Seq: seq, Hash: chain.Sum([]byte{byte(seq)})}}
}

func save(path, machine string, n Note) {
	m := New(path, machine)
	m.Wrote(n)
	m.Flush()
}

func recall(path, machine string) Note {
	n, _ := New(path, machine).Due()
	return n
}

func TestTheNoteNeverStepsBackWithinALedger(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "note")
	for _, step := range []struct{ wrote, want Note }{
		{noteAt("a", 1<<63), noteAt("a", 1<<63)}, {noteAt("b", 9), noteAt("b", 9)}, {noteAt("b", 8), noteAt("b", 9)}, {noteAt("b", 10), noteAt("b", 10)},
	} {
		save(path, "here", step.wrote)
		if info, err := os.Stat(path); recall(path, "here") != step.want || err != nil || info.Size() != fileWidth {
			t.Errorf("after %v the note is %v, in %v (%v)", step.wrote, recall(path, "here"), info, err)
		}
	}
}

func TestANoteThatIsTornOrAnotherMachinesSaysNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "note")
	save(path, "here", noteAt("a", 15))
	if n := recall(path, "there"); n != (Note{}) {
		t.Errorf("another machine recalls %v", n)
	}
	whole, _ := os.ReadFile(path)
	for i := range whole {
		whole[i] ^= 1
		if err := os.WriteFile(path, whole, 0o600); err != nil || recall(path, "here") != (Note{}) {
			t.Errorf("with byte %d changed, the note is %v (%v)", i, recall(path, "here"), err)
		}
		whole[i] ^= 1
	}
}

func FuzzParseNote(f *testing.F) {
	f.Add(noteAt("a", 7).String())
	f.Add("a b c d")
	f.Fuzz(func(t *testing.T, text string) {
		if n := ParseNote(text); ParseNote(n.String()) != n {
			t.Errorf("%q gives %v, which does not read back", text, n)
		}
	})
}
