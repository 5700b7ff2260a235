package durable

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// TempPrefix starts the name of every file that has not been given its final name yet.
const TempPrefix = ".record-tmp-"

// CreateTemp makes a new file in dir. Unlike os.CreateTemp it honours the umask, so that a ledger
// can be shared by a group.
func CreateTemp(dir string, perm fs.FileMode) (*os.File, error) {
	return createTemp(dir, "", perm)
}

// CreateTempIn is CreateTemp for a name with a suffix, in a folder that it makes if need be.
func CreateTempIn(dir, suffix string, perm fs.FileMode) (*os.File, error) {
	f, err := createTemp(dir, suffix, perm)
	if errors.Is(err, fs.ErrNotExist) {
		if err = Mkdir(dir); err == nil {
			f, err = createTemp(dir, suffix, perm)
		}
	}
	return f, err
}

func createTemp(dir, suffix string, perm fs.FileMode) (*os.File, error) {
	return OpenFile(filepath.Join(dir, TempPrefix+rand.Text()+suffix), os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
}
