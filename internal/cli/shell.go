package cli

import (
	"path/filepath"
	"runtime"
	"strings"
)

// pathArgument writes a path so that it can be pasted into a shell as one argument.
func pathArgument(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	return pastable(path)
}

func pastable(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@"
	switch {
	case word != "" && strings.Trim(filepath.ToSlash(word), plain) == "":
		return word
	case runtime.GOOS == "windows":
		return `"` + word + `"`
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
