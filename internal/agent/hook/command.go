package hook

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// These end the installed line.
const (
	guardAgent = " || true"
	guardGit   = " || [ $? -ne 3 ] || exit 1"
	// The first argument of post-checkout is the commit that was checked out before.
	guardCheckout = ` "$1" || true`
)

// Program returns the running program's absolute path: as PATH has it if it can, since a link
// there outlives an upgrade.
func Program() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	listed, err := exec.LookPath("record")
	a, _ := os.Stat(self)
	if b, _ := os.Stat(listed); err == nil && os.SameFile(a, b) {
		self = listed
	}
	return filepath.ToSlash(self), nil
}

// command returns the shell line that runs the hook. Even a crash of the program must block nothing.
func (r Runtime) command(program string, pause bool) string {
	line := shellWord(program) + " hook run " + r.Name
	if pause {
		line += " --pause"
	}
	switch {
	case r.Name == NewWorktree.Name:
		return line + guardCheckout
	case r.IsGit():
		return line + guardGit
	case runtime.GOOS == "windows": // where the shell may be sh, cmd or PowerShell
		return line
	}
	return line + guardAgent
}

// programIn returns the program of a line that install could have written, and "" for any other. A
// line that does more than run this hook is the user's, and must be neither replaced nor removed.
func (r Runtime) programIn(line string) string {
	word, rest, found := strings.Cut(strings.TrimSpace(line), " hook run "+r.Name)
	program := word
	if quoted, ok := strings.CutPrefix(word, "'"); ok {
		program = strings.ReplaceAll(strings.TrimSuffix(quoted, "'"), `'\''`, "'")
	}
	if !found || shellWord(program) != word || !slices.Contains([]string{"", guardAgent, guardGit, guardCheckout}, strings.TrimPrefix(rest, " --pause")) {
		return ""
	}
	// Other tools have a "hook run" too.
	if IsProgram(program) {
		return program
	}
	return ""
}

// IsProgram reports whether a path seems to be that of some copy of this program.
func IsProgram(program string) bool {
	self, _ := Program()
	return program == self || strings.Contains(strings.ToLower(filepath.Base(program)), "record")
}
