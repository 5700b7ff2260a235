package workspace

import (
	"io/fs"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// KnowsExecutable says that this system's files have an executable bit.
const KnowsExecutable = false

// basicInfo is FILE_BASIC_INFO.
type basicInfo struct {
	_       [3]int64
	changed windows.Filetime
	_, _    uint32
}

func stampOf(name string) (Stamp, error) {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return Stamp{}, err
	}
	file, err := os.Open(name)
	if err != nil {
		return Stamp{}, err
	}
	defer file.Close()
	var basic basicInfo
	var identity windows.ByHandleFileInformation
	handle := windows.Handle(file.Fd())
	err = windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic)))
	if err == nil {
		err = windows.GetFileInformationByHandle(handle, &identity)
	}
	if err != nil {
		return Stamp{}, &fs.PathError{Op: "stat", Path: name, Err: err}
	}
	inode := uint64(identity.FileIndexHigh)<<32 | uint64(identity.FileIndexLow)
	return Stamp{Size: info.Size(), Inode: inode, Modified: info.ModTime().UnixNano(), Changed: basic.changed.Nanoseconds()}, nil
}
