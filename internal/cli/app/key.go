package app

import "github.com/record/record/internal/text/textfile"

const largestKeyFile = 1 << 20

// KeyOrFile returns the text of the file that an argument names, or else the argument itself.
func KeyOrFile(argument string) string {
	if text, err := textfile.Read(argument, largestKeyFile); err == nil {
		return string(text) + "\n" // so that an empty file is a bad key, and not none
	}
	return argument
}
