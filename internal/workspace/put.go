package workspace

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/record/record/internal/storage/durable"
	"github.com/record/record/internal/text/apierr"
)

// Put gives a path some bytes, whole or not at all. A file that is there keeps who may read and write it.
func (w *Workspace) Put(path string, content io.Reader, executable bool) error {
	file := w.FileOf(path)
	if !IsPath(path) || file == "" {
		return apierr.Invalid("no file here can have the path %q", path)
	}
	if strings.HasSuffix(path, "/") {
		return os.MkdirAll(file, 0o777)
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	temp, err := durable.CreateTemp(filepath.Dir(file), 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		info, err = temp.Stat()
	}
	if err == nil {
		err = os.Chmod(temp.Name(), withExecutable(info.Mode().Perm(), executable))
	}
	if err == nil {
		_, err = io.Copy(temp, content)
	}
	if err = cmp.Or(err, temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), file)
}

// withExecutable lets whoever may read a file execute it, or nobody.
func withExecutable(mode fs.FileMode, executable bool) fs.FileMode {
	if executable {
		return mode | mode&0o444>>2
	}
	return mode &^ 0o111
}
