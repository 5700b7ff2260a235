package manifest_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/record/record/manifest"
)

func TestCreateLeavesOut(t *testing.T) {
	dir := folderOf(t, files{
		"SUMS": "old", "SUMS.asc": "", "SUMS.minisig": "", "SUMS.txt": "", "sub/SUMS": "", ".git/HEAD": "", "sub/.git": "", ".gitignore": "",
		"a.log": "", "sub/b.log": "", "tmp/x": "", "sub/tmp": "", "top": "", "sub/top": "", "deep/a/b/c.bin": "", "c.bin": "",
	})
	exclude := []string{"*.log", "tmp/", "./top", "deep/**/*.bin"}
	info, err := os.Stat(filepath.Join(dir, "SUMS"))
	noError(t, err)
	for _, opt := range []manifest.CreateOptions{
		{Options: manifest.Options{Exclude: exclude, Self: filepath.Join(dir, "SUMS")}},
		{Options: manifest.Options{Exclude: exclude}, Output: info},
	} {
		m, _, err := manifest.Create(t.Context(), dir, opt)
		noError(t, err)
		if want := []string{".gitignore", "SUMS.txt", "c.bin", "sub/SUMS", "sub/tmp", "sub/top"}; !slices.Equal(namesOf(m), want) {
			t.Errorf("got %q, want %q", namesOf(m), want)
		}
	}
}

func TestCreateRefusals(t *testing.T) {
	dir := folderOf(t, files{"a": ""})
	if _, _, err := manifest.Create(t.Context(), dir, manifest.CreateOptions{Options: manifest.Options{Exclude: []string{"[a"}}}); !errors.Is(err, fs.ErrInvalid) {
		t.Errorf("bad glob: %v", err)
	}
	for _, name := range []string{"a", "gone"} {
		if _, _, err := manifest.Create(t.Context(), filepath.Join(dir, name), manifest.CreateOptions{}); err == nil {
			t.Errorf("%s was taken for a folder", name)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := manifest.Create(ctx, dir, manifest.CreateOptions{}); !errors.Is(err, context.Canceled) {
		t.Errorf("Create after cancel: %v", err)
	}
	if _, err := listing("a", "").Check(ctx, dir, manifest.CheckOptions{}); !errors.Is(err, context.Canceled) {
		t.Errorf("Check after cancel: %v", err)
	}
}

func TestProgressEndsAtTheTotal(t *testing.T) {
	var last manifest.Progress
	opt := manifest.Options{Progress: func(p manifest.Progress) { last = p }}
	_, _, err := manifest.Create(t.Context(), folderOf(t, files{"a": "12", "b/c": "345"}), manifest.CreateOptions{Options: opt})
	if want := (manifest.Progress{Files: 2, TotalFiles: 2, Bytes: 5}); err != nil || last != want {
		t.Errorf("got %v, %v; want %v", last, err, want)
	}
}
