package pgtest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

func (s *Server) command(program string, args ...string) *exec.Cmd {
	s.t.Helper()
	command := exec.Command(s.Program(program), args...)
	// No PG variable of the developer's may point it at another server.
	command.Dir, command.Env = s.dir, []string{"PATH=" + os.Getenv("PATH"), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"), "HOME=" + s.dir, "LC_ALL=C"}
	s.check(unprivileged(command))
	return command
}

func (s *Server) run(program string, args ...string) {
	s.t.Helper()
	if output, err := s.command(program, args...).CombinedOutput(); err != nil {
		s.t.Fatalf("%s: %v\n%s", program, err, output)
	}
}

// startOnFreePort keeps below the ports that systems hand to clients, so that none takes the port
// while the server restarts.
func (s *Server) startOnFreePort() {
	s.t.Helper()
	var err error
	for range 5 {
		s.Port = 20000 + rand.N(12000)
		if err = s.start(); err == nil {
			return
		}
	}
	s.check(err)
}

// Resume starts a stopped server on its old port.
func (s *Server) Resume() {
	s.t.Helper()
	// The last of a crashed server's processes may still hold its shared memory.
	err := s.start()
	for try := 0; err != nil && try < 50; try++ {
		time.Sleep(100 * time.Millisecond)
		err = s.start()
	}
	s.check(err)
}

func (s *Server) start() error {
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	server := s.command("postgres", "-D", s.data(), "-p", strconv.Itoa(s.Port))
	server.Stderr = log
	if err := server.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	go func() {
		_ = server.Wait()
		close(exited)
	}()
	// Its own file says when it is ready. A connection might reach another server on that port.
	for {
		status, _ := os.ReadFile(filepath.Join(s.data(), "postmaster.pid"))
		if strings.HasPrefix(string(status), fmt.Sprintln(server.Process.Pid)) && strings.Contains(string(status), "\nready") {
			s.exited = exited
			return nil
		}
		select {
		case <-exited:
			said, _ := os.ReadFile(log.Name())
			return fmt.Errorf("postgres did not start:\n%s", said)
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// Stop shuts the server down in good order, and ends its sessions.
func (s *Server) Stop() { s.stop("fast") }

// Crash ends the server at once, so that it must recover from its log.
func (s *Server) Crash() { s.stop("immediate") }

func (s *Server) stop(mode string) {
	s.t.Helper()
	if s.exited != nil {
		s.run("pg_ctl", "stop", "--pgdata", s.data(), "--mode", mode, "--no-wait")
		<-s.exited
		s.exited = nil
	}
}
