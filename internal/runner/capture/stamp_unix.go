//go:build unix

package capture

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

func changeTime(path string) (int64, error) {
	var stat unix.Stat_t
	if err := unix.Stat(path, &stat); err != nil {
		return 0, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	return stat.Ctim.Nano(), nil
}
