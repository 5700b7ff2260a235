package workspace

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/record/record/artifact"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newWorkspace makes one that holds some files, each given as its path and its text.
func newWorkspace(t *testing.T, files ...string) *Workspace {
	t.Setenv("RECORD_WORKSPACE", t.TempDir())
	t.Setenv("RECORD_CACHE", t.TempDir())
	w := reopen(t)
	for file := range slices.Chunk(files, 2) {
		check(t, w.Put(file[0], strings.NewReader(file[1]), false))
	}
	return w
}

func reopen(t *testing.T) *Workspace {
	w, err := Find(os.Getenv("RECORD_WORKSPACE"), "")
	check(t, err)
	return w
}

func expand(t *testing.T, w *Workspace, typed string) string {
	t.Helper()
	pattern, err := w.PatternOf(typed)
	check(t, err)
	found, err := w.Expand(t.Context(), pattern)
	check(t, err)
	return strings.Join(found.Places, " ")
}

func TestPatternsAreReadFromTheWorkingFolder(t *testing.T) {
	w := newWorkspace(t, "a.csv", "", "r[1]/b.csv", "", "r[1]/c.txt", "", "r[1]/deep/d.csv", "", "r1/e.csv", "")
	below := w.In(w.FileOf("r[1]"))
	for typed, want := range map[string]string{
		"*.csv": "r[1]/b.csv", "**/*.csv": "r[1]/b.csv r[1]/deep/d.csv", "d*": "r[1]/deep/d.csv", "../*.csv": "a.csv", "*.{txt,none}": "r[1]/c.txt",
		"../r[1]": "r[1]/b.csv r[1]/c.txt r[1]/deep/d.csv", "../r[0-9]/*": "r1/e.csv", "./deep/": "r[1]/deep/d.csv", "none": "", w.FileOf("a.csv"): "a.csv",
	} {
		if got := expand(t, below, typed); got != want {
			t.Errorf("%s: got %q, want %q", typed, got, want)
		}
	}
	if _, err := w.PatternOf("a[.csv"); err == nil {
		t.Error("an open bracket was taken")
	}
}

func TestAnIgnoreFileIsReadHoweverItWasSaved(t *testing.T) {
	for name, text := range map[string]string{
		"plain": "*.log\n!*.pem\n", "CRLF": "*.log\r\n!*.pem\r\n", "CR": "*.log\r!*.pem", "BOM": "\ufeff*.log\n\n!*.pem  \n",
		"UTF-16": "\xff\xfe*\x00.\x00l\x00o\x00g\x00\n\x00!\x00*\x00.\x00p\x00e\x00m\x00",
	} {
		w := newWorkspace(t, "d/"+IgnoreFile, text, "d/e/a.log", "", "d/e/ca.pem", "", "d/e/.env.local", "", "b.log", "", "b.pem", "")
		if got := expand(t, w, "d/e") + " " + expand(t, w, "b*"); got != "d/e/ca.pem b.log" {
			t.Errorf("%s: got %q", name, got)
		}
	}
	w := newWorkspace(t, IgnoreFile, "\n[[:secret:]]\n", "a", "")
	if _, err := w.Expand(t.Context(), "."); err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("a line that cannot be used gave %v", err)
	}
}

func TestAWalkStopsAtItsLimit(t *testing.T) {
	w := newWorkspace(t, "d/a", "", "d/b", "", "d/c", "")
	if _, err := (&walk{Workspace: w, ctx: t.Context(), room: 3}).start("."); !errors.Is(err, ErrTooMany) {
		t.Fatalf("got %v", err)
	}
}

func TestNoPathLeadsOutOrIntoBookkeeping(t *testing.T) {
	w := newWorkspace(t)
	for _, path := range []string{"../x", "a/../../x", ".git/hooks/pre-commit", "sub/.GIT/config", ".record/chain/x", "", "/x", "a\x00b"} {
		if err := w.Put(path, strings.NewReader("x"), false); err == nil {
			t.Errorf("%q was written", path)
		}
	}
	if place := w.PlaceOf("../x"); IsPath(place) || w.Name(place) != "x" {
		t.Errorf("a file outside is at %q, and named %q", place, w.Name(place))
	}
}

func TestTheCacheSparesReadsAndMissesNoWrite(t *testing.T) {
	w := newWorkspace(t, "a", "one")
	look := func(w *Workspace) Sight {
		sight, err := w.Look(t.Context(), "a")
		check(t, err)
		w.Save()
		return sight
	}
	stamp, err := w.StampOf("a")
	check(t, err)
	stamp.Settle()
	first := look(w).Content

	// Only a look that does not read the file can give a digest that was planted.
	planted := artifact.Content{Digest: artifact.Digest{1}, Size: 3}
	w.Remember("a", stamp, planted)
	w.Save()
	if got := look(reopen(t)).Content; got != planted {
		t.Error("an unchanged file was read again")
	}
	if got := look(reopen(t).Distrust()).Content; got != first {
		t.Error("the cache was used though it was distrusted")
	}

	check(t, os.WriteFile(w.FileOf("a"), []byte("two"), 0o666))
	check(t, os.Chtimes(w.FileOf("a"), time.Time{}, time.Unix(0, stamp.Modified)))
	if got := look(reopen(t)).Content; got == planted || got == first {
		t.Error("a write of the same size and mtime was missed")
	}

	files, _ := filepath.Glob(filepath.Join(os.Getenv("RECORD_CACHE"), "workspaces", "*"))
	data, err := os.ReadFile(files[0])
	check(t, err)
	data[len(data)-100] ^= 1
	if rows, _ := decodeCache(data); len(rows) > 0 {
		t.Error("a damaged cache was believed")
	}
}

func TestAYoungStampIsNotTrusted(t *testing.T) {
	now := time.Now()
	for stamp, settled := range map[Stamp]bool{
		{Changed: now.Add(time.Minute).UnixNano() | 1}:       false,
		{Changed: now.Add(-time.Second).UnixNano() | 1}:      true,
		{Changed: now.Add(time.Second).Unix() * 1e9}:         false,
		{Changed: now.Add(-time.Minute).Unix() * int64(1e9)}: true,
	} {
		if got := stamp.unsettled() <= 0; got != settled {
			t.Errorf("%+v: settled is %t", stamp, got)
		}
	}
}

func FuzzDecodeCache(f *testing.F) {
	f.Add(cached{Stamp: Stamp{1, 2, 3, 4, true}}.appendTo(nil, "a/b"))
	f.Fuzz(func(t *testing.T, body []byte) {
		data := append([]byte(cacheHeading), body...)
		rows, at := decodeCache(binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data)))
		for place, i := range at {
			again := rows[i].appendTo([]byte(cacheHeading), place)
			if got, _ := decodeCache(binary.LittleEndian.AppendUint32(again, crc32.ChecksumIEEE(again))); got[0] != rows[i] {
				t.Fatalf("%+v became %+v", rows[i], got[0])
			}
		}
	})
}

func FuzzLiteral(f *testing.F) {
	f.Add(`a[1]/{b}\*?`)
	f.Fuzz(func(t *testing.T, place string) {
		if base, glob := Literal(place).Split(); base != place || glob != "" {
			t.Fatalf("%q became %q and %q", place, base, glob)
		}
		CoveredBy([]Pattern{Pattern(place)})("a/b")
	})
}
