//go:build !unix

package manifest

import (
	"io/fs"
	"os"
)

type file = *os.File

var noFile file

// openRegular opens a path that is a regular file itself, and not a link to one.
func openRegular(path string) (file, error) {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return nil, err
	case info.Mode()&fs.ModeSymlink != 0:
		return nil, errLink
	case !holdsBytes(info.Mode()):
		return nil, errNotRegular
	}
	return os.Open(path)
}
