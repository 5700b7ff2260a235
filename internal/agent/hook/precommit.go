package hook

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/record/record/internal/agent/localfile"
	"github.com/record/record/internal/storage/durable"
	"github.com/record/record/internal/text/apierr"
)

// A shell script gets one line after its first, and stays where it is, since hook managers go by a
// script's name. Anything else is set aside, and run by a script of ours.
const (
	shebang     = "#!/bin/sh\n"
	asideSuffix = ".before-record"
	runAside    = `[ ! -x "$0` + asideSuffix + `" ] || exec "$0` + asideSuffix + `" "$@"` + "\n"
)

func (r Runtime) commandInScript(file string) string {
	text, _ := os.ReadFile(file)
	for line := range strings.Lines(string(text)) {
		if r.programIn(line) != "" {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// wireScript makes command the one line of a git hook that runs the hook, or removes that
// line for "".
func (r Runtime) wireScript(file, command string) error {
	lines, mode := []string{shebang}, os.FileMode(0o777)
	if info, err := os.Lstat(file); err == nil {
		text, _ := os.ReadFile(file)
		if info.Mode().IsRegular() && runnable(file) && isShellScript(string(text)) || r.commandInScript(file) != "" {
			lines, mode = slices.Collect(strings.Lines(string(text))), info.Mode().Perm()|0o100
		} else if command == "" {
			return nil
		} else if runnable(file) && goesByItsName(string(text)) {
			return apierr.Invalid(
				"%s is left as it is, because it seems to go by its own name and might not work under another; have it run this itself: %s", file, command)
		} else if lines = append(lines, runAside); localfile.Exists(file + asideSuffix) {
			return fmt.Errorf("it would be set aside as %s, which exists; remove one of the two", file+asideSuffix)
		} else if err := durable.Rename(file, file+asideSuffix); err != nil {
			return err
		}
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return r.programIn(line) != "" })
	switch script := strings.Join(lines, ""); {
	case command != "" && len(lines) > 0:
		lines = slices.Insert(lines, 1, command+"\n")
	case command != "":
		lines = []string{shebang, command + "\n"}
	case script == shebang+runAside && localfile.Exists(file+asideSuffix):
		return durable.Rename(file+asideSuffix, file)
	case script == shebang || script == shebang+runAside:
		return durable.Remove(file)
	}
	return localfile.WriteThrough(file, []byte(strings.Join(lines, "")), mode)
}

func isShellScript(text string) bool {
	first, _, whole := strings.Cut(text, "\n")
	return whole && strings.HasPrefix(first, "#!") && slices.ContainsFunc(strings.Fields(first), func(word string) bool {
		return slices.Contains([]string{"sh", "bash", "dash", "ksh", "zsh"}, filepath.Base(word))
	})
}

// goesByItsName spots a dispatcher: one script that serves several hooks, and would run no check
// at all if it were set aside.
func goesByItsName(text string) bool {
	text = strings.ToLower(text)
	return strings.HasPrefix(text, "#!") && slices.ContainsFunc([]string{"basename", "${0##", "argv[0]", "__file__"}, func(sign string) bool {
		return strings.Contains(text, sign)
	})
}

// runnable reports whether git would run a hook. On Windows it goes by the first line alone.
func runnable(file string) bool {
	info, err := os.Stat(file)
	return err == nil && (info.Mode()&0o100 != 0 || runtime.GOOS == "windows")
}
