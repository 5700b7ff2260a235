package testenv

import (
	"bytes"
	"fmt"
	"net"
	"os/exec"
	"syscall"
	"testing"
	"time"
)

// Daemon is Program for a server, which Debian keeps off an ordinary user's PATH.
func Daemon(t testing.TB, name string) string {
	t.Helper()
	if path, err := exec.LookPath("/usr/sbin/" + name); err == nil {
		return path
	}
	return Program(t, name)
}

// FreePort returns a port on loopback that was free a moment ago.
func FreePort(t testing.TB) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// Serve starts a server, waits until it listens on a port of loopback, and stops it when the test ends.
func Serve(t testing.TB, server *exec.Cmd, port int) {
	t.Helper()
	var said bytes.Buffer
	server.Stderr = &said
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = server.Wait()
		close(exited)
	}()
	t.Cleanup(func() {
		_ = server.Process.Signal(syscall.SIGQUIT)
		select {
		case <-exited:
		case <-time.After(time.Second):
			_ = server.Process.Kill()
			<-exited
		}
	})
	for {
		if conn, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			_ = conn.Close()
			return
		}
		select {
		case <-exited:
			t.Fatalf("%s did not start:\n%s", server.Path, &said)
		case <-time.After(20 * time.Millisecond):
		}
	}
}
