package pack

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/storage"
)

type store struct {
	*Packs
	t      *testing.T
	holder *Holder
}

func newStore(t *testing.T) store {
	dir := t.TempDir()
	return store{New(filepath.Join(dir, "packs"), time.Minute), t, &Holder{Dir: dir, Perm: 0o666}}
}

func (s store) another() store { return store{New(s.dir, time.Minute), s.t, s.holder} }

func shrink(t *testing.T, pack, memory int64) {
	oldPack, oldMemory := packLimit, memoryRoom
	packLimit, memoryRoom = pack, memory
	t.Cleanup(func() { packLimit, memoryRoom = oldPack, oldMemory })
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func digestOf(text string) artifact.Digest { return artifact.SumBytes([]byte(text)).Digest }

func only(text string) map[artifact.Digest]bool {
	return map[artifact.Digest]bool{digestOf(text): true}
}

func (s store) hold(texts ...string) (held []*Held) {
	for _, text := range texts {
		h, err := s.holder.Take(s.t.Context(), strings.NewReader(text), nil)
		check(s.t, err)
		held = append(held, h)
	}
	return held
}

func (s store) keep(texts ...string) {
	s.t.Helper()
	held := s.hold(texts...)
	check(s.t, s.Keep(s.t.Context(), held))
	for _, h := range held {
		h.Discard()
	}
}

func (s store) has(text string) bool {
	data, err := s.Read(s.t.Context(), digestOf(text))
	return err == nil && string(data) == text
}

// bytes returns all packs and temporary files, joined.
func (s store) bytes() (all string) {
	packs, _ := filepath.Glob(filepath.Join(s.dir, "*.pack"))
	temps, _ := filepath.Glob(filepath.Join(s.tempDir, ".*"))
	for _, path := range append(packs, temps...) {
		data, err := os.ReadFile(path)
		check(s.t, err)
		all += string(data)
	}
	return all
}

func numbered(n int) (texts []string) {
	for i := range n {
		texts = append(texts, fmt.Sprintf("<text %04d>", i))
	}
	return texts
}

func TestAPackIsAsTheManualShowsIt(t *testing.T) {
	s := newStore(t)
	s.keep("abc", "abc")
	s.keep("abc")
	if got, want := s.bytes(), "object 6437b3ac38465133ffb63b75273a8db548c558465d79db03fd359c6cd5bd9d85 000003 7da14b04\nabc\n"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestOneBadByteLosesAtMostOneObject(t *testing.T) {
	s := newStore(t)
	// One object holds a header whose size would lead a careless scan over its neighbour.
	decoy := string(appendFrame(nil, digestOf("decoy"), make([]byte, headerSize+5))[:headerSize])
	texts := []string{"first", "", decoy, "next", "last"}
	s.keep(texts...)
	good := []byte(s.bytes())
	check(t, os.Remove(s.indexPath()))
	for at := range good {
		bad := bytes.Clone(good)
		bad[at] ^= 1
		check(t, os.WriteFile(s.path(1), bad, 0o666))
		reader, lost := s.another(), 0
		reader.LeaveNoTrace = true
		for _, text := range texts {
			if !reader.has(text) {
				lost++
			}
		}
		if lost > 1 || (lost == 0 && good[at] != '\n') {
			t.Fatalf("a change of byte %d lost %d objects", at, lost)
		}
	}
	if _, err := os.Stat(s.indexPath()); err == nil {
		t.Error("a reader left a trace")
	}
}

func TestNothingIsAppendedToATornTail(t *testing.T) {
	torn := appendFrame(nil, digestOf("never acknowledged"), []byte("never acknowledged"))
	for _, cut := range []int{1, headerSize - 1, headerSize, headerSize + 5, len(torn) - 1} {
		s := newStore(t)
		s.keep("before")
		text := s.bytes() + string(torn[:cut])
		check(t, os.WriteFile(s.path(1), []byte(text), 0o666))
		s.keep("after", "never acknowledged")
		if now, _ := os.ReadFile(s.path(1)); string(now) != text || !s.has("before") || !s.has("after") || !s.has("never acknowledged") {
			t.Errorf("after a cut at %d: %q", cut, s.bytes())
		}
	}
}

func TestTheIndexIsDisposable(t *testing.T) {
	shrink(t, 20_000, 1<<20)
	texts, chance := numbered(1500), rand.NewChaCha8([32]byte{})
	for name, harm := range map[string]func([]byte) []byte{
		"intact":  func(index []byte) []byte { return index },
		"empty":   func([]byte) []byte { return nil },
		"cut":     func(index []byte) []byte { return index[:3*pageSize] },
		"zeros":   func(index []byte) []byte { clear(index[pageSize:]); return index },
		"rubbish": func(index []byte) []byte { _, _ = chance.Read(index[tailAt:]); return index },
	} {
		s := newStore(t)
		s.keep(texts...)
		index, err := os.ReadFile(s.indexPath())
		check(t, errors.Join(err, os.WriteFile(s.indexPath(), harm(index), 0o666)))
		// The first reader mends the index, so the second scans nothing.
		for _, mayScan := range []bool{name != "intact", false} {
			reader := s.another()
			for _, text := range texts {
				if !reader.has(text) {
					t.Fatalf("%s: %s is lost", name, text)
				}
			}
			if !mayScan && len(reader.scanned) > 0 {
				t.Errorf("%s: a reader had to scan", name)
			}
		}
	}
}

func TestSpoolsBecomePacksOnlyIfAllOfThemIsKept(t *testing.T) {
	shrink(t, 1000, 0)
	s, texts := newStore(t), numbered(40)
	held := s.hold(texts...)
	spool, err := os.Stat(held[0].spool.path)
	check(t, err)
	check(t, s.Keep(t.Context(), held[:39]))
	check(t, s.Keep(t.Context(), held[:39]))
	if now, err := os.Stat(held[0].spool.path); err != nil || !held[0].spool.named || !os.SameFile(spool, now) {
		t.Errorf("the first spool did not become a pack: %v", err)
	}
	for _, h := range held {
		h.Discard()
	}
	s.keep(texts[:39]...)
	for i, text := range texts {
		if want := i < 39; s.has(text) != want || (strings.Count(s.bytes(), text) == 1) != want {
			t.Errorf("%s is stored %d times", text, strings.Count(s.bytes(), text))
		}
	}
}

func TestTakeTellsSizesApartAndPassesFailuresOn(t *testing.T) {
	s := newStore(t)
	for _, size := range []int{0, ObjectLimit - 1, ObjectLimit, ObjectLimit + 1} {
		var passed int64
		held, err := s.holder.Take(t.Context(), iotest.DataErrReader(bytes.NewReader(make([]byte, size))), func(r io.Reader) (err error) {
			passed, err = io.Copy(io.Discard, r)
			return err
		})
		if err != nil || (held != nil) != (size < ObjectLimit) || (held == nil && passed != int64(size)) {
			t.Errorf("%d bytes: passed %d on, %v", size, passed, err)
		}
	}
	if _, err := s.holder.Take(t.Context(), io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrUnexpectedEOF)), nil); err == nil {
		t.Error("half an upload was taken")
	}
}

func TestWhatWasKnownOfAFileCountsOnlyWhileItHolds(t *testing.T) {
	s, known := newStore(t), artifact.SumBytes([]byte("then"))
	for _, text := range []string{"then", "now!", ""} {
		held, err := s.holder.Take(t.Context(), storage.FileReader{Reader: strings.NewReader(text), Known: known}, nil)
		if check(t, err); held.Content() != artifact.SumBytes([]byte(text)) {
			t.Errorf("%q was taken as %+v", text, held.Content())
		}
	}
}

func TestErasingReachesCopiesAndScrapsAndDroppingLeavesScraps(t *testing.T) {
	for _, erase := range []bool{true, false} {
		s := newStore(t)
		s.keep("left", "the secret", "right")
		frame := appendFrame(nil, digestOf("the secret"), []byte("the secret"))
		check(t, os.WriteFile(s.path(2), frame, 0o666))
		check(t, os.WriteFile(s.path(3), append(appendFrame([]byte("scrap"), digestOf("other"), []byte("other")), frame...), 0o666))
		remove := s.Drop
		if erase {
			remove = s.Erase
			check(t, os.WriteFile(s.path(4), frame[20:len(frame)-2], 0o666))
		}
		check(t, remove(t.Context(), only("the secret")))
		if all := s.bytes(); strings.Contains(all, "the secr") || strings.Contains(all, "scrap") == erase {
			t.Errorf("erase %v left %q", erase, all)
		}
		s.keep("later")
		if _, err := s.Read(t.Context(), digestOf("the secret")); !errors.Is(err, artifact.ErrMissing) || !s.has("left") || !s.has("right") || !s.has("other") || !s.has("later") {
			t.Errorf("erase %v: %v, %q", erase, err, s.bytes())
		}
	}
}

func TestReadersAndWritersLoseNothingToErasures(t *testing.T) {
	shrink(t, 2000, 1<<20)
	s, texts := newStore(t), numbered(60)
	s.keep(texts...)
	var done atomic.Bool
	var others sync.WaitGroup
	var written []string
	others.Go(func() {
		for reader := s.another(); !done.Load(); {
			if !reader.has(texts[0]) || !reader.has(texts[58]) {
				t.Error("a reader missed an object that stays")
				return
			}
		}
	})
	others.Go(func() {
		for writer := s.another(); !done.Load(); {
			written = append(written, fmt.Sprint("new ", len(written)))
			writer.keep(written[len(written)-1])
		}
	})
	for i := 1; i < len(texts); i += 2 {
		if err := s.Erase(t.Context(), only(texts[i])); err != nil {
			t.Error(err)
		}
		_ = os.Remove(s.indexPath())
	}
	done.Store(true)
	others.Wait()
	for i, text := range append(texts, written...) {
		if s.has(text) != (i%2 == 0 || i >= len(texts)) {
			t.Errorf("%s: stored is %v", text, s.has(text))
		}
	}
}

// Whatever follows it, a frame outlives a rewrite.
func FuzzScan(f *testing.F) {
	frame := appendFrame(nil, digestOf("abc"), []byte("abc"))
	f.Add(frame)
	f.Add(bytes.ReplaceAll(frame, []byte("\n"), []byte("\r\n")))
	f.Add(append(frame[:90:90], frame...))
	f.Fuzz(func(t *testing.T, after []byte) {
		for _, scraps := range []bool{true, false} {
			text, frames, _ := without(append(appendFrame(nil, digestOf("kept"), []byte("kept")), after...), only("abc"), scraps)
			if len(frames) == 0 {
				t.Fatal("the first frame is lost")
			}
			if _, ok := readWhole(bytes.NewReader(text), int64(frames[0].start), digestOf("kept")); !ok {
				t.Fatalf("got %q", text)
			}
		}
	})
}
