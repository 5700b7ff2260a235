package manifest_test

import (
	"crypto/sha256"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/record/record/manifest"
)

func TestCheckOptions(t *testing.T) {
	dir := folderOf(t, files{"a": "1", "b": "2", "SUMS": "", "SUMS.sig": "", "x.log": ""})
	ignore := manifest.CheckOptions{IgnoreMissing: true}
	complete := manifest.CheckOptions{Complete: true, Options: manifest.Options{Self: filepath.Join(dir, "SUMS"), Exclude: []string{"*.log"}}}
	for _, c := range []struct {
		m    *manifest.Manifest
		opt  manifest.CheckOptions
		want string
		ok   bool
	}{
		{listing("a", "1"), manifest.CheckOptions{}, "a:ok", true},
		{listing("a", "1", "b", "3"), ignore, "a:ok b:changed", false},
		{listing("a", "1", "no/c", ""), manifest.CheckOptions{}, "a:ok no/c:missing", false},
		{listing("a", "1", "c", ""), ignore, "a:ok c:ignored", true},
		{listing("c", ""), ignore, "c:ignored", false},
		{listing(), ignore, "", false},
		{listing("a", "1"), complete, "a:ok b:unlisted", false},
		{listing("a", "1", "b", "2"), complete, "a:ok b:ok", true},
		{listing("a", "1", "b", "2", "x.log", "x"), complete, "a:ok b:ok x.log:changed", false},
	} {
		if expect(t, c.m, dir, c.opt, c.want).OK() != c.ok {
			t.Errorf("%s: OK is not %v", c.want, c.ok)
		}
	}
}

func TestNamesThatLeaveTheFolder(t *testing.T) {
	top := folderOf(t, files{"in/a": "x", "secret": "x"})
	dir := filepath.Join(top, "in")
	for _, name := range []string{"../secret", `..\secret`, "a/../../secret", filepath.ToSlash(filepath.Join(top, "secret"))} {
		expect(t, listing(name, "x"), dir, manifest.CheckOptions{IgnoreMissing: true}, name+":outside")
		expect(t, listing(name, "x"), dir, manifest.CheckOptions{Options: manifest.Options{AllowOutside: true}}, name+":ok")
	}
	for _, name := range []string{"..", "../gone", `C:\gone`, `\gone`} {
		expect(t, listing(name, "x"), dir, manifest.CheckOptions{IgnoreMissing: true}, name+":outside")
	}
}

func TestLineEndings(t *testing.T) {
	// The long line puts the end of the first read between a CR and what follows it.
	long := strings.Repeat("x", 128<<10-1)
	for _, c := range []struct{ listed, found, want string }{
		{"a\nb\n", "a\r\nb\r\n", "with LF"},
		{"a\r\nb", "a\nb", "with CRLF"},
		{"a\nb\n", "a\r\nb\n", "with LF"},
		{long + "\nb\r", long + "\r\nb\r", "with LF"},
		{long + "\rb\r\n", long + "\rb\n", "with CRLF"},
		{"a\nb\n", "a\r\nc\r\n", ""},
		{"a\n", "a", ""},
	} {
		want := "f:line-endings"
		if c.want == "" {
			want = "f:changed"
		}
		report := expect(t, listing("f", c.listed), folderOf(t, files{"f": c.found}), manifest.CheckOptions{}, want)
		if report.OK() || !strings.Contains(report.Results[0].Detail, c.want) || report.Results[0].Actual != digestOf(c.found) {
			t.Errorf("%.20q: %+v", c.found, report.Results[0])
		}
	}
}

func TestDiff(t *testing.T) {
	older := listing("same", "s", "edit", "1", "gone", "g", "old", "r", "x/a", "twin", "x/b", "twin", "x/c", "twin")
	newer := listing("z/a", "twin", "y/b", "twin", "same", "s", "edit", "2", "copy", "s", "new", "r")
	pair := func(oldName, oldText, newName, newText string) manifest.Pair {
		return manifest.Pair{Old: listing(oldName, oldText).Entries[0], New: listing(newName, newText).Entries[0]}
	}
	want := &manifest.Difference{
		Added:   listing("copy", "s").Entries,
		Removed: listing("gone", "g", "x/c", "twin").Entries,
		Changed: []manifest.Pair{pair("edit", "1", "edit", "2")},
		Renamed: []manifest.Pair{pair("old", "r", "new", "r"), pair("x/a", "twin", "z/a", "twin"), pair("x/b", "twin", "y/b", "twin")},
	}
	got := manifest.Diff(older, newer)
	if diff := cmp.Diff(want, got); diff != "" || got.Empty() || !manifest.Diff(newer, newer).Empty() {
		t.Error("wrong difference:", diff)
	}
}

func TestIgnoreMissingHidesNoChangedFile(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a", "b", "c"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	right, wrong := manifest.Digest(sha256.Sum256(nil)).String(), strings.Repeat("0", 64)
	for _, c := range []struct {
		name, lines string
		strict, ok  bool
	}{
		{"joined by cat", right + "  a" + wrong + "  b", false, false},
		{"joined by a CR", right + "  a\r" + wrong + " *b", false, false},
		{"tagged and joined", "SHA256 (a) = " + right + "SHA256 (b) = " + wrong, false, false},
		{"a space after the name", wrong + "  b ", true, false},
		{"a file that is named by its digest", wrong + "  blobs/" + wrong, true, true},
	} {
		m, err := manifest.Read(strings.NewReader(right+"  c\n"+c.lines+"\n"), "SHA256SUMS")
		if err != nil {
			t.Fatal(err)
		}
		report, err := m.Check(t.Context(), dir, manifest.CheckOptions{IgnoreMissing: true, Strict: c.strict})
		if err != nil || report.OK() != c.ok {
			t.Errorf("%s: %+v, %v", c.name, report, err)
		}
	}
}
