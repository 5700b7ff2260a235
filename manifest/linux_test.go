//go:build linux

package manifest_test

import (
	"bytes"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/manifest"
)

func TestSameBytesAsSha256sum(t *testing.T) {
	sha256sum := testenv.Program(t, "sha256sum")
	contents := files{"empty": "", "large": strings.Repeat("0123456789", 50_000)}
	for _, name := range []string{" lead", "trail ", "100%s", `back\slash`, `not\nescape`, "cr\r", "lf\nin", "\n", "-dash", "-", "*star", "#hash",
		"a (1) = b", "日本語", "עברית", "caf\u00e9", "cafe\u0301", "latin\xe9", "a/b", "a.b", "a-b", "A", "d\\ir/\ttab", "C:/x", "\ufeffbom"} {
		contents[name] = "bytes of " + name
	}
	dir := folderOf(t, contents)
	m, _, err := manifest.Create(t.Context(), dir, manifest.CreateOptions{})
	noError(t, err)
	args := slices.Sorted(maps.Keys(contents))
	args[slices.Index(args, "-")] = "./-"
	run := func(stdin []byte, args ...string) []byte {
		cmd := exec.Command(sha256sum, args...)
		cmd.Dir, cmd.Stdin = dir, bytes.NewReader(stdin)
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("sha256sum %q: %v\n%s", args, err, out)
		}
		return out
	}
	for style, ours := range map[string][]byte{"--text": m.Format(), "--tag": m.FormatTagged(), "--zero": nil, "--binary": nil} {
		theirs := run(nil, append([]string{style, "--"}, args...)...)
		if ours != nil {
			if !bytes.Equal(ours, theirs) {
				t.Errorf("%s:\n%s\nwant\n%s", style, ours, theirs)
			}
			run(ours, "--check", "--strict")
		}
		read, err := manifest.Read(bytes.NewReader(theirs), "SUMS")
		noError(t, err)
		report, err := read.Check(t.Context(), dir, manifest.CheckOptions{Complete: true, Strict: true})
		if err != nil || !report.OK() || !manifest.Diff(m, read).Empty() {
			t.Errorf("%s does not round-trip: %v, %v", style, report, err)
		}
	}
}

func TestLinksAndPipes(t *testing.T) {
	top := folderOf(t, files{"in/file": "x", "in/sub/deep": "x", "in/SUMS": "", "secret": "x"})
	dir := filepath.Join(top, "in")
	noError(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o666))
	for name, target := range map[string]string{
		"in/link": "file", "in/absolute": filepath.Join(dir, "file"), "in/out": "../secret", "in/up": "..", "in/folder": "sub",
		"in/dangling": "gone", "in/loop": "loop", "in/to-pipe": "pipe", "in/to-self": "SUMS", "alias": "in",
	} {
		noError(t, os.Symlink(target, filepath.Join(top, name)))
	}
	opt := manifest.Options{Self: filepath.Join(dir, "SUMS")}
	m, skipped, err := manifest.Create(t.Context(), filepath.Join(top, "alias"), manifest.CreateOptions{Options: opt})
	noError(t, err)
	expect(t, m, dir, manifest.CheckOptions{Options: opt, Complete: true}, "absolute:ok file:ok link:ok sub/deep:ok")
	want := []manifest.Skipped{
		{Name: "dangling", Reason: "a link that leads nowhere"}, {Name: "folder", Reason: "a link to a folder"}, {Name: "loop", Reason: "a link that leads nowhere"},
		{Name: "out", Reason: "a link that leads out of the folder"}, {Name: "pipe", Reason: "a pipe, socket or device"}, {Name: "to-pipe", Reason: "a link to a pipe, socket or device"},
		{Name: "to-self", Reason: "a link to the manifest"}, {Name: "up", Reason: "a link that leads out of the folder"},
	}
	if !slices.Equal(skipped, want) {
		t.Errorf("skipped %q", skipped)
	}

	odd := listing("pipe", "", "to-pipe", "", "sub", "", "loop", "", "dangling", "", "file/x", "", "folder/deep", "x", "out", "x", "up/secret", "x")
	const common = "pipe:unreadable to-pipe:unreadable sub:unreadable loop:unreadable dangling:missing file/x:missing folder/deep:ok "
	expect(t, odd, dir, manifest.CheckOptions{}, common+"out:outside up/secret:outside")
	opt.AllowOutside = true
	expect(t, odd, dir, manifest.CheckOptions{Options: opt}, common+"out:ok up/secret:ok")
	m, _, err = manifest.Create(t.Context(), dir, manifest.CreateOptions{Options: opt})
	if err != nil || !slices.Contains(namesOf(m), "out") {
		t.Errorf("AllowOutside listed %v, %v", m, err)
	}
}

func TestOtherSpellings(t *testing.T) {
	const composed, decomposed = "\u00e9", "e\u0301"
	dir := folderOf(t, files{
		composed + "/" + composed: "x", "both" + composed: "1", "both" + decomposed: "2", "sub/a": "x", `sub\b`: "exact", "sub/b": "other",
		composed + decomposed: "x", decomposed + composed: "x", "Case": "x", "one" + composed: "x",
	})
	for _, c := range []struct {
		name, text    string
		loose, strict manifest.Status
		detail        string
	}{
		{decomposed + "/" + decomposed, "x", manifest.OK, manifest.Inexact, "Unicode form"},
		{decomposed + `\` + composed, "x", manifest.OK, manifest.Inexact, "form and with /"},
		{`.\sub\a`, "x", manifest.OK, manifest.Inexact, "separator"},
		{`sub\a`, "wrong", manifest.Changed, manifest.Inexact, ""},
		{`sub\b`, "exact", manifest.OK, manifest.OK, ""},
		{`sub\b`, "other", manifest.Changed, manifest.Changed, ""},
		{"both" + decomposed, "1", manifest.Changed, manifest.Changed, ""},
		{composed + composed, "x", manifest.Inexact, manifest.Inexact, "fits several"},
		{"case", "x", manifest.Missing, manifest.Missing, `there is a "Case"`},
		{"Case ", "x", manifest.Missing, manifest.Missing, `there is a "Case"`},
		{"latin\xe9", "x", manifest.Missing, manifest.Missing, "not UTF-8"},
	} {
		report := expect(t, listing(c.name, c.text), dir, manifest.CheckOptions{}, c.name+":"+string(c.loose))
		if !strings.Contains(report.Results[0].Detail, c.detail) {
			t.Errorf("%q: %q does not say %q", c.name, report.Results[0].Detail, c.detail)
		}
		expect(t, listing(c.name, c.text), dir, manifest.CheckOptions{Strict: true}, c.name+":"+string(c.strict))
	}
	// One file cannot stand for two entries.
	expect(t, listing("one"+decomposed, "x", "one"+composed, "x"), dir, manifest.CheckOptions{}, "one"+decomposed+":missing one"+composed+":ok")
	expect(t, listing(`sub\a`, "x"), folderOf(t, files{"sub/a": "x"}), manifest.CheckOptions{Complete: true}, `sub\a:ok`)
}

func TestUnreadableFile(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root reads every file")
	}
	dir := folderOf(t, files{"a": "x"})
	noError(t, os.Chmod(filepath.Join(dir, "a"), 0))
	if _, _, err := manifest.Create(t.Context(), dir, manifest.CreateOptions{}); !os.IsPermission(err) {
		t.Errorf("Create: %v", err)
	}
	expect(t, listing("a", "x"), dir, manifest.CheckOptions{IgnoreMissing: true}, "a:unreadable")
}
