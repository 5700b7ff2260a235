//go:build unix

package pgtest

import (
	"errors"
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"syscall"
)

// credential returns whom to run the server as, or nil for this user. PostgreSQL refuses root.
func credential() (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, uidErr := strconv.Atoi(nobody.Uid)
	gid, gidErr := strconv.Atoi(nobody.Gid)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr)
}

func handOver(dir string) error {
	as, err := credential()
	if as == nil || err != nil {
		return err
	}
	return os.Chown(dir, int(as.Uid), int(as.Gid))
}

func unprivileged(command *exec.Cmd) error {
	as, err := credential()
	command.SysProcAttr = &syscall.SysProcAttr{Credential: as}
	endWithTest(command.SysProcAttr)
	return err
}
