package capture

import (
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

var peekNamedPipe = windows.NewLazySystemDLL("kernel32.dll").NewProc("PeekNamedPipe")

// appends cannot be told from a handle. A file that is not empty still shows it.
func appends(*os.File) bool { return false }

func peek(pipe *os.File) pipeState {
	var waiting uint32
	ok, _, _ := peekNamedPipe.Call(pipe.Fd(), 0, 0, 0, uintptr(unsafe.Pointer(&waiting)), 0)
	return pipeState{waiting: int(waiting), closed: ok == 0}
}

func locationOf(*os.File) string { return "" }
