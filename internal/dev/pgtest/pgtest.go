// Package pgtest starts throwaway PostgreSQL servers on loopback, from the installed binaries. Without
// those a test is skipped, or fails when CI=true. RECORD_TEST_POSTGRES names their folder, to try
// another version.
package pgtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/record/record/internal/dev/testenv"
)

const superuser = "keeper"

// A Server is stopped and removed when its test ends. Its methods fail that test on an error.
type Server struct {
	// Password is the superuser's. It is random, so a test can look for it in output.
	Password string
	Port     int

	t      testing.TB
	bin    string
	dir    string
	exited chan struct{} // nil while the server is stopped
	names  atomic.Int64
}

// Start starts a server. Each setting is a line of postgresql.conf. Only a benchmark's server calls
// fsync, which matters to no crash short of the machine's.
func Start(t testing.TB, settings ...string) *Server {
	t.Helper()
	s := newServer(t, rand.Text())
	secret := filepath.Join(s.dir, "password")
	s.check(os.WriteFile(secret, []byte(s.Password), 0o644))
	s.run("initdb", "--pgdata", s.data(), "--username", superuser, "--pwfile", secret, "--auth", "scram-sha-256",
		"--encoding", "UTF8", "--locale", "C", "--no-sync")
	s.configure("listen_addresses = '127.0.0.1'", "unix_socket_directories = ''", "wal_retrieve_retry_interval = 100ms")
	if _, measured := t.(*testing.B); !measured {
		s.configure("fsync = off", "shared_buffers = 16MB")
	}
	s.configure(settings...)
	s.startOnFreePort()
	return s
}

func newServer(t testing.TB, password string) *Server {
	t.Helper()
	s := &Server{t: t, Password: password, bin: binaries(t)}
	// The folders of t.TempDir are closed to the user that root must run the server as.
	dir, err := os.MkdirTemp("", "record-pg-") //nolint:usetesting // see above
	s.check(err)
	s.dir = dir
	t.Cleanup(func() {
		s.Crash()
		s.check(os.RemoveAll(dir))
	})
	s.check(handOver(dir))
	return s
}

func binaries(t testing.TB) string {
	t.Helper()
	if dir := os.Getenv("RECORD_TEST_POSTGRES"); dir != "" {
		return dir
	}
	if initdb, err := exec.LookPath("initdb"); err == nil {
		if initdb, err = filepath.EvalSymlinks(initdb); err == nil {
			return filepath.Dir(initdb)
		}
	}
	// Debian keeps them off the PATH.
	found, _ := filepath.Glob("/usr/lib/postgresql/[1-9][0-9]/bin/initdb")
	if len(found) == 0 {
		testenv.Missing(t, "PostgreSQL's initdb")
	}
	return filepath.Dir(found[len(found)-1])
}

// Program returns the path of one of the server's programs, such as psql.
func (s *Server) Program(name string) string { return filepath.Join(s.bin, name) }

// DatabaseURL returns the superuser's URL, which any client takes.
func (s *Server) DatabaseURL() string {
	return fmt.Sprintf("postgres://%s:%s@127.0.0.1:%d/postgres?sslmode=disable", superuser, s.Password, s.Port)
}

// URL returns a new place for a ledger at each call. The host's index goes under RECORD_CACHE, which
// a test should set to a folder of its own.
func (s *Server) URL() string {
	return fmt.Sprintf("%s&schema=ledger%d", s.DatabaseURL(), s.names.Add(1))
}

// NewDatabase makes an empty database, and returns the superuser's URL for it.
func (s *Server) NewDatabase() string {
	s.t.Helper()
	name := fmt.Sprint("database", s.names.Add(1))
	s.Query("CREATE DATABASE " + name + " TEMPLATE template0")
	return strings.Replace(s.DatabaseURL(), "/postgres?", "/"+name+"?", 1)
}

// Connect opens a superuser's connection for plain SQL, which is closed when the test ends.
func (s *Server) Connect() *pgx.Conn {
	s.t.Helper()
	conn, err := pgx.Connect(context.Background(), s.DatabaseURL())
	s.check(err)
	s.t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

// Query runs statements on a connection of their own, and returns the first value of the last one
// as text.
func (s *Server) Query(sql string) string {
	s.t.Helper()
	conn := s.Connect()
	defer conn.Close(context.Background())
	results, err := conn.PgConn().Exec(context.Background(), sql).ReadAll()
	s.check(err)
	if last := results[len(results)-1]; len(last.Rows) > 0 {
		return string(last.Rows[0][0])
	}
	return ""
}

// Await waits until a condition in SQL holds.
func (s *Server) Await(condition string) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); s.Query("SELECT "+condition) != "t"; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("still not so after a minute: %s", condition)
		}
	}
}

// Standby starts a server that streams from s, and without which s confirms no commit.
func (s *Server) Standby() *Server {
	s.t.Helper()
	standby := newServer(s.t, s.Password)
	standby.run("pg_basebackup", "--dbname", s.DatabaseURL(), "--pgdata", standby.data(), "--write-recovery-conf", "--checkpoint", "fast", "--no-sync")
	standby.startOnFreePort()
	s.configure("synchronous_standby_names = '*'")
	s.Query("SELECT pg_reload_conf()")
	s.Await("EXISTS (SELECT FROM pg_stat_replication WHERE sync_state = 'sync' AND state = 'streaming')")
	return standby
}

// Promote makes a standby a primary.
func (s *Server) Promote() {
	s.t.Helper()
	s.run("pg_ctl", "promote", "--pgdata", s.data())
}

func (s *Server) data() string { return filepath.Join(s.dir, "data") }

func (s *Server) configure(lines ...string) {
	s.t.Helper()
	file, err := os.OpenFile(filepath.Join(s.data(), "postgresql.conf"), os.O_WRONLY|os.O_APPEND, 0)
	s.check(err)
	_, err = file.WriteString(strings.Join(lines, "\n") + "\n")
	s.check(err)
	s.check(file.Close())
}

func (s *Server) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
