package folder

import (
	"os"
	"path/filepath"
)

// Within reports whether path is dir or lies below it, by whatever links. Path need not exist.
func Within(dir, path string) bool {
	top, err := os.Stat(dir)
	if err != nil {
		return false
	}
	for path, _ = filepath.Abs(path); ; path = filepath.Dir(path) {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
		}
		if info, err := os.Stat(path); err == nil && os.SameFile(top, info) {
			return true
		}
		if filepath.Dir(path) == path {
			return false
		}
	}
}
