// Package shellword writes words so that a shell reads them as they are.
package shellword

import (
	"path/filepath"
	"runtime"
	"strings"
)

// Path writes a path so that it can be pasted into a shell as one argument.
func Path(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	return Quote(path)
}

// Quote writes any text as one word.
func Quote(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@"
	switch {
	case word != "" && strings.Trim(filepath.ToSlash(word), plain) == "":
		return word
	case runtime.GOOS == "windows":
		return `"` + word + `"`
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
