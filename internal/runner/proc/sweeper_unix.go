//go:build unix

package proc

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
)

// A sweeper is a copy of this program that removes the scratch folders which its parent leaves. It reads
// +DIR and -DIR, each ended by a zero byte, from a lifeline. The guards hold that open too, so it ends only
// when no command can write to a folder any more.
const sweeperName = "scratch-guard"

// sweeper returns the lifeline, or nil if there is no sweeper.
var sweeper = sync.OnceValue(func() *os.File {
	self, err := ownProgram()
	if err != nil || !canGuard {
		return nil
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil
	}
	defer r.Close()
	cmd := &exec.Cmd{Path: self, Args: []string{os.Args[0], sweeperName}, ExtraFiles: []*os.File{r}, SysProcAttr: &syscall.SysProcAttr{Setpgid: true}}
	if cmd.Start() != nil {
		_ = w.Close()
		return nil
	}
	go func() { _ = cmd.Wait() }()
	return w
})

func tellSweeper(sign rune, dir string) {
	if lifeline := sweeper(); lifeline != nil {
		fmt.Fprintf(lifeline, "%c%s\x00", sign, dir)
	}
}

func sweep() {
	signal.Ignore(syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	lifeline, left := bufio.NewReader(os.NewFile(lifelineFD, "lifeline")), map[string]bool{}
	for line, err := lifeline.ReadString(0); err == nil && len(line) > 1; line, err = lifeline.ReadString(0) {
		if dir := line[1 : len(line)-1]; line[0] == '+' && strings.HasPrefix(filepath.Base(dir), scratchPrefix) {
			left[dir] = true
		} else {
			delete(left, dir)
		}
	}
	for dir := range left {
		_ = os.RemoveAll(dir)
	}
}
