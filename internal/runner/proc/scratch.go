package proc

import (
	"os"
	"path/filepath"
)

const scratchPrefix = "record-"

// Scratch makes a temporary folder. On Unix, in a program that calls [Guard], the folder goes even if this
// process is killed, once its guarded commands have ended.
func Scratch(purpose string) (dir string, remove func(), err error) {
	top, err := filepath.Abs(os.TempDir())
	if err == nil {
		dir, err = os.MkdirTemp(top, scratchPrefix+purpose+"-")
	}
	if err != nil {
		return "", nil, err
	}
	tellSweeper('+', dir)
	return dir, func() {
		if os.RemoveAll(dir) == nil {
			tellSweeper('-', dir)
		}
	}, nil
}
