package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// packed returns the archive of a program and a page that were made at that time, under that umask.
func packed(t *testing.T, extension string, made time.Time, umask fs.FileMode) []byte {
	dir := filepath.Join(t.TempDir(), "record-v1")
	check(t, os.MkdirAll(filepath.Join(dir, "docs"), 0o777))
	for name, mode := range map[string]fs.FileMode{"record": 0o777, "docs/work.md": 0o666} {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(name), mode&^umask))
		check(t, os.Chtimes(filepath.Join(dir, name), made, made))
	}
	check(t, pack(dir, dir+extension))
	data, err := os.ReadFile(dir + extension)
	check(t, err)
	return data
}

func describe(t *testing.T, name string, mode fs.FileMode, content io.Reader) string {
	data, err := io.ReadAll(content)
	check(t, err)
	return fmt.Sprintf("%s %o %s", name, mode, data)
}

func listTar(t *testing.T, data []byte) (members []string) {
	plain, err := gzip.NewReader(bytes.NewReader(data))
	check(t, err)
	for archive := tar.NewReader(plain); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return members
		}
		check(t, err)
		members = append(members, describe(t, header.Name, header.FileInfo().Mode(), archive))
	}
}

func listZip(t *testing.T, data []byte) (members []string) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	check(t, err)
	for _, f := range archive.File {
		content, err := f.Open()
		check(t, err)
		members = append(members, describe(t, f.Name, f.Mode(), content))
	}
	return members
}

func TestArchivesDependOnNeitherTimeNorUmask(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no executable bit")
	}
	want := []string{"record-v1/docs/work.md 644 docs/work.md", "record-v1/record 755 record"}
	for extension, list := range map[string]func(*testing.T, []byte) []string{".tar.gz": listTar, ".zip": listZip} {
		first := packed(t, extension, time.Unix(1e9, 0), 0o022)
		if !bytes.Equal(first, packed(t, extension, time.Unix(15e8, 0), 0o077)) {
			t.Errorf("two %s archives of the same files differ", extension)
		}
		if got := list(t, first); !slices.Equal(got, want) {
			t.Errorf("the %s holds %q, want %q", extension, got, want)
		}
	}
}
