package proc

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// dieWithParent tells the command to stop if this process is killed before it can do so.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGTERM }

// ownProgram stays right when an upgrade has replaced the file. It also names the guard "exe", so that
// killing this program by its name spares the guards.
func ownProgram() (string, error) { return "/proc/self/exe", nil }

// adoptOrphans keeps a process that detaches itself among this one's descendants.
func adoptOrphans() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// strays lists this process's descendants that are outside a group.
func strays(group int) (pids []int) {
	type process struct{ pid, group int }
	children := map[int][]process{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The name comes before these fields, in brackets, and may hold anything.
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		var state string
		var parent, itsGroup int
		if _, err := fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent, &itsGroup); err == nil {
			children[parent] = append(children[parent], process{pid, itsGroup})
		}
	}
	for family := []int{os.Getpid()}; len(family) > 0; family = family[1:] {
		for _, child := range children[family[0]] {
			if family = append(family, child.pid); child.group != group {
				pids = append(pids, child.pid)
			}
		}
		delete(children, family[0])
	}
	return pids
}
