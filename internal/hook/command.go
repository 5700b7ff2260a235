package hook

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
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
	case r.IsGit():
		return line + " || [ $? -ne 3 ] || exit 1"
	case runtime.GOOS == "windows": // where the shell may be sh, cmd or PowerShell
		return line
	}
	return line + " || true"
}

// programIn returns the program of a line that runs this hook, and "" for any other line.
func (r Runtime) programIn(line string) string {
	program, _, found := strings.Cut(strings.TrimSpace(line), " hook run "+r.Name)
	if quoted, ok := strings.CutPrefix(program, "'"); ok {
		program = strings.ReplaceAll(strings.TrimSuffix(quoted, "'"), `'\''`, "'")
	}
	// Other tools have a "hook run" too.
	if self, _ := Program(); found && (program == self || strings.Contains(strings.ToLower(filepath.Base(program)), "record")) {
		return program
	}
	return ""
}
