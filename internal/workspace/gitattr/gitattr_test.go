package gitattr

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/record/record/internal/dev/testenv"
)

func newRepo(t *testing.T, files map[string]string) string {
	t.Helper()
	testenv.Program(t, "git")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	dir := t.TempDir()
	runGit(t, dir, "init", "-q")
	for name, text := range files {
		write(t, filepath.Join(dir, name), text)
	}
	return dir
}

func runGit(t *testing.T, dir string, args ...string) {
	t.Helper()
	if out, err := exec.Command("git", append([]string{"-C", dir}, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func checkout(t *testing.T, repo string, settings ...string) string {
	t.Helper()
	dir := t.TempDir()
	runGit(t, repo, append(settings, "checkout-index", "-a", "--prefix="+filepath.ToSlash(dir)+"/")...)
	return dir
}

func TestConversionsAgreeWithGit(t *testing.T) {
	contents := []string{"a\nb\n", "a\r\nb\r\n", "a\r\nb\n", "no ending", "", "\x00\n\r\n", "a\rb\n", "\x01\x02\n", "a\n\x1a", "a\n\r"}
	attrs := []string{"", "text", "-text", "binary", "text=auto", "eol=lf", "eol=crlf", "text=auto eol=lf", "text=auto eol=crlf",
		"-text eol=crlf", "crlf", "-crlf", "crlf=input", "text=odd"}
	files := map[string]string{}
	var names []string
	for i, attr := range attrs {
		files[".gitattributes"] += fmt.Sprintf("%d-* %s\n", i, attr)
		for j, text := range contents {
			names = append(names, fmt.Sprintf("%d-%d", i, j))
			files[names[len(names)-1]] = text
		}
	}
	for _, autoCRLF := range []string{"false", "true", "input"} {
		repo := newRepo(t, files)
		runGit(t, repo, "config", "core.autocrlf", autoCRLF)
		t.Chdir(repo)
		found, err := Conversions(t.Context(), names)
		if err != nil {
			t.Fatal(err)
		}
		runGit(t, repo, "add", ".")
		here := checkout(t, repo, "-c", "core.eol=lf")
		unix := checkout(t, repo, "-c", "core.autocrlf=false", "-c", "core.eol=lf")
		windows := checkout(t, repo, "-c", "core.autocrlf=false", "-c", "core.eol=crlf")
		for _, name := range names {
			differs := func(dir string) bool { return read(t, filepath.Join(dir, name)) != files[name] }
			i := slices.IndexFunc(found, func(c Conversion) bool { return c.Path == name })
			if want := differs(here) || differs(unix) || differs(windows); want != (i >= 0) {
				t.Errorf("autocrlf=%s, file %s (%q): git converts it: %v, predicted: %v", autoCRLF, name, files[name], want, i >= 0)
			} else if want && found[i].WindowsOnly == (differs(here) || differs(unix)) {
				t.Errorf("autocrlf=%s, file %s: WindowsOnly is %v", autoCRLF, name, found[i].WindowsOnly)
			}
		}
	}
}

func TestFilesThatGitLeavesAlone(t *testing.T) {
	repo := newRepo(t, map[string]string{".gitignore": "ignored\n", "ignored": "a\n", "stored": "a\r\n", "new": "a\r\n"})
	runGit(t, repo, "-c", "core.autocrlf=false", "add", "stored")
	runGit(t, repo, "config", "core.autocrlf", "yes")
	outside := filepath.Join(t.TempDir(), "outside")
	write(t, outside, "a\n")
	t.Chdir(repo)
	found, err := Conversions(t.Context(), []string{"ignored", "stored", "new", outside, "-", ".", ".git/HEAD"})
	if want := []Conversion{{Path: "new", To: "LF", Cause: "core.autocrlf=true"}}; err != nil || !slices.Equal(found, want) {
		t.Errorf("got %v, %v; want %v", found, err, want)
	}
}

func TestPinnedFilesSurviveAndOthersAreUntouched(t *testing.T) {
	pinned := []string{"plain.txt", "with space.txt", "#hash", "!bang", "[a].txt", "café.txt", "sub/deep.txt", "own/file.txt"}
	if runtime.GOOS != "windows" {
		pinned = append(pinned, "*.csv", `back\slash`, `"quoted" name`, "line\nfeed", "tab\there ", ":colon")
	}
	inFolder := []string{"my data/a.txt", "my data/inner/b.txt"}
	others := []string{"a.txt", "b.csv", "sub/plain.txt", "own/other.txt"}
	files := map[string]string{".gitattributes": "* text=auto", "own/.gitattributes": "* text\r\n", "my data/inner/.gitattributes": "*.txt text\n"}
	for _, name := range slices.Concat(pinned, inFolder, others) {
		files[name] = "a\n"
	}
	repo := newRepo(t, files)
	for _, name := range append(pinned, "my data") {
		for _, wantLines := range []bool{true, false} {
			if added, err := Pin(t.Context(), filepath.Join(repo, name)); err != nil || (len(added) > 0) != wantLines {
				t.Fatalf("Pin(%q) = %v, %v; want new lines: %v", name, added, err, wantLines)
			}
		}
	}
	runGit(t, repo, "add", ".")
	clone := checkout(t, repo, "-c", "core.autocrlf=true")
	for _, name := range slices.Concat(pinned, inFolder, others) {
		if text := read(t, filepath.Join(clone, name)); (text != "a\n") != slices.Contains(others, name) {
			t.Errorf("%q was checked out as %q", name, text)
		}
	}
	if got := read(t, filepath.Join(repo, "own/.gitattributes")); got != "* text\r\n/file.txt -text\r\n" {
		t.Errorf("own/.gitattributes is %q", got)
	}
}

func TestPinRefusals(t *testing.T) {
	for file, text := range map[string]string{".git/info/attributes": "* text\n", ".gitattributes": "\xff\xfe*\x00"} {
		repo := newRepo(t, map[string]string{"a": "a\n", file: text})
		if _, err := Pin(t.Context(), filepath.Join(repo, "a")); !errors.Is(err, ErrCannotPin) || !strings.Contains(err.Error(), file) {
			t.Errorf("with %s: %v", file, err)
		}
	}
	if _, err := Pin(t.Context(), t.TempDir()); !errors.Is(err, ErrNoRepository) {
		t.Errorf("outside git: %v", err)
	}
}
