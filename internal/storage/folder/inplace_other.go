//go:build !linux

package folder

import "os"

// inPlace reports whether an open file still has its name, and a size.
func inPlace(f *os.File, size int64) bool {
	named, namedErr := os.Stat(f.Name())
	open, openErr := f.Stat()
	return namedErr == nil && openErr == nil && os.SameFile(named, open) && named.Size() == size
}
