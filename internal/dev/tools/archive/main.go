// Archive packs a folder for make dist:
//
//	go run ./internal/dev/tools/archive FOLDER FILE.tar.gz
//	go run ./internal/dev/tools/archive FOLDER FILE.zip
//
// The bytes depend only on the files' names, contents and executable bits. tar and zip would add
// times, owners and the umask, and their flags against that differ from system to system.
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
	"path"
	"path/filepath"
	"strings"
	"time"
)

var modified = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

type file struct {
	name string
	mode fs.FileMode
	data []byte
}

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "Usage: archive FOLDER FILE.tar.gz|FILE.zip")
		os.Exit(2)
	}
	if err := pack(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, "archive:", err)
		os.Exit(1)
	}
}

func pack(dir, output string) error {
	write := writeTar
	if strings.HasSuffix(output, ".zip") {
		write = writeZip
	} else if !strings.HasSuffix(output, ".tar.gz") {
		return fmt.Errorf("%s must end in .tar.gz or .zip", output)
	}
	files, err := read(dir)
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	if err := write(&packed, files); err != nil {
		return err
	}
	return os.WriteFile(output, packed.Bytes(), 0o666)
}

// read returns a folder's files in lexical order, under the folder's own name.
func read(dir string) (files []file, err error) {
	folder := os.DirFS(dir)
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := fs.Stat(folder, name)
		if err != nil {
			return err
		}
		f := file{name: path.Join(filepath.Base(dir), name), mode: 0o644}
		if info.Mode()&0o100 != 0 {
			f.mode = 0o755
		}
		f.data, err = fs.ReadFile(folder, name)
		files = append(files, f)
		return err
	})
	return files, err
}

func writeTar(w io.Writer, files []file) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	for _, f := range files {
		if err := archive.WriteHeader(&tar.Header{Name: f.name, Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: modified}); err != nil {
			return err
		}
		if _, err := archive.Write(f.data); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

func writeZip(w io.Writer, files []file) error {
	archive := zip.NewWriter(w)
	for _, f := range files {
		header := &zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: modified}
		header.SetMode(f.mode)
		member, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := member.Write(f.data); err != nil {
			return err
		}
	}
	return archive.Close()
}
