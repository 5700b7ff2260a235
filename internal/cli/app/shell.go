package app

import (
	"path/filepath"
	"runtime"
	"strings"
)

// PathArgument writes a path so that it can be pasted into a shell as one argument.
func PathArgument(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	return Pastable(path)
}

func Pastable(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@"
	switch {
	case word != "" && strings.Trim(filepath.ToSlash(word), plain) == "":
		return word
	case runtime.GOOS == "windows":
		return `"` + word + `"`
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
