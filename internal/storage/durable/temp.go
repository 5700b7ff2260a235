package durable

import (
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
)

// TempPrefix starts the name of every file that has not been given its final name yet.
const TempPrefix = ".record-tmp-"

// CreateTemp makes a new file in dir. Unlike os.CreateTemp it honours the umask, so that a ledger
// can be shared by a group.
func CreateTemp(dir string, perm fs.FileMode) (*os.File, error) {
	return OpenFile(filepath.Join(dir, TempPrefix+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
}
