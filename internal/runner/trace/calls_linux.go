//go:build amd64 || arm64

package trace

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// here stands for the argument that older calls lack: their names start from the working folder.
const here = -1

// calls says how to read each call that is watched. One that cannot be read has nil.
var calls = func() map[int]func(*call) {
	all := map[int]func(*call){
		unix.SYS_OPENAT:         func(c *call) { c.open(0, 1, c.args[2]) },
		unix.SYS_OPENAT2:        func(c *call) { c.open(0, 1, c.numberAt(c.args[2])) },
		unix.SYS_RENAMEAT:       func(c *call) { c.rename(0, 1, 2, 3, 0) },
		unix.SYS_RENAMEAT2:      func(c *call) { c.rename(0, 1, 2, 3, c.args[4]) },
		unix.SYS_LINKAT:         func(c *call) { c.add(0, 1, Access{Reads: true}); c.add(2, 3, Access{Writes: true}) },
		unix.SYS_SYMLINKAT:      func(c *call) { c.symlink(1, 2) },
		unix.SYS_UNLINKAT:       func(c *call) { c.add(0, 1, Access{Writes: true}) },
		unix.SYS_TRUNCATE:       func(c *call) { c.add(here, 0, Access{Reads: c.args[1] > 0, Writes: true}) },
		unix.SYS_IO_URING_SETUP: nil,
	}
	maps.Copy(all, olderCalls)
	return all
}()

// A call is a notification while it is read.
type call struct {
	notification
	accesses []Access
	err      error
}

func (c *call) open(dir, name int, flags uint64) {
	if flags&(unix.O_DIRECTORY|unix.O_PATH) != 0 {
		return
	}
	mode, emptied := flags&unix.O_ACCMODE, flags&(unix.O_TRUNC|unix.O_EXCL) != 0
	c.add(dir, name, Access{
		Reads:  !emptied && (mode != unix.O_WRONLY || flags&unix.O_APPEND != 0),
		Writes: mode != unix.O_RDONLY || flags&(unix.O_CREAT|unix.O_TRUNC) != 0,
	})
}

func (c *call) rename(fromDir, from, toDir, to int, flags uint64) {
	exchanged := flags&unix.RENAME_EXCHANGE != 0
	c.add(fromDir, from, Access{Reads: true, Writes: true, Moves: true})
	c.add(toDir, to, Access{Reads: exchanged, Writes: true, Moves: exchanged})
}

// symlink counts a link to a file as an output. One to a folder would make outputs of files that nobody wrote.
func (c *call) symlink(dir, name int) {
	target, link := c.textAt(c.args[0]), c.file(dir, name)
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(link), target)
	}
	if info, err := os.Stat(target); link != "" && err == nil && info.Mode().IsRegular() {
		c.accesses = append(c.accesses, Access{File: target, Reads: true}, Access{File: link, Writes: true})
	}
}

// noteProgram counts the caller's own program as read, since the kernel opened it unseen.
func (c *call) noteProgram() {
	if program := c.link("exe"); program != "" {
		c.accesses = append(c.accesses, Access{File: program, Reads: true})
	}
}

func (c *call) add(dir, name int, access Access) {
	if access.File = c.file(dir, name); access.File != "" {
		c.accesses = append(c.accesses, access)
	}
}

// file returns the location that two of the arguments name, or "" if the call is bound to fail.
func (c *call) file(dir, name int) string {
	text := c.textAt(c.args[name])
	switch {
	case text == "":
		return ""
	case filepath.IsAbs(text):
		return filepath.Clean(text)
	}
	from := "cwd"
	if dir != here && int32(c.args[dir]) != unix.AT_FDCWD {
		from = fmt.Sprint("fd/", int32(c.args[dir]))
	}
	if base := c.link(from); filepath.IsAbs(base) {
		return filepath.Join(base, text)
	}
	return ""
}

func (c *call) link(name string) string {
	target, err := os.Readlink(fmt.Sprintf("/proc/%d/%s", c.thread, name))
	if cause, ok := errors.AsType[*os.PathError](err); ok && !errors.Is(err, os.ErrNotExist) {
		c.err = cause.Err
	}
	return target
}

func (c *call) memory(address uint64, size int) []byte {
	buffer := make([]byte, size)
	local := []unix.Iovec{{Base: &buffer[0], Len: uint64(size)}}
	n, err := unix.ProcessVMReadv(int(c.thread), local, []unix.RemoteIovec{{Base: uintptr(address), Len: size}}, 0)
	if err != nil && !errors.Is(err, unix.EFAULT) {
		c.err = err
	}
	return buffer[:max(n, 0)]
}

// textAt reads a string in pieces that cross no page, since the next page may not be there.
func (c *call) textAt(address uint64) string {
	const piece = 256
	var text []byte
	for len(text) < unix.PathMax {
		read := c.memory(address, int(piece-address%piece))
		if end := bytes.IndexByte(read, 0); end >= 0 {
			return string(append(text, read[:end]...))
		} else if len(read) == 0 {
			break
		}
		text, address = append(text, read...), address+uint64(len(read))
	}
	return ""
}

func (c *call) numberAt(address uint64) uint64 {
	if read := c.memory(address, 8); len(read) == 8 {
		return binary.NativeEndian.Uint64(read)
	}
	return 0
}
