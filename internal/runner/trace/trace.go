// Package trace tells which files a command opens. On Linux it uses seccomp user notification, which
// needs no privilege. It watches a command that means no harm, and is no sandbox.
package trace

import "github.com/record/record/internal/text/apierr"

// An Access is a call that a command is about to make on a file, which need not exist.
type Access struct {
	File   string // absolute
	Reads  bool   // what it holds matters afterwards
	Writes bool   // it may be made, changed or removed
	Moves  bool   // it is being renamed, and may be a folder
}

func unavailable(why any) error {
	return apierr.New(apierr.BadInput, "no-trace", "--trace cannot be used here: %v; name the files with --in and --out", why)
}
