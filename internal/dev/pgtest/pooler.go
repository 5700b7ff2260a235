package pgtest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/record/record/internal/dev/testenv"
)

// Pooled starts PgBouncer in transaction mode with so many connections to the server, and returns a
// URL of the server's as it reads through that.
func (s *Server) Pooled(url string, connections int) string {
	s.t.Helper()
	port, users, config := testenv.FreePort(s.t), filepath.Join(s.dir, "users"), filepath.Join(s.dir, "pgbouncer.ini")
	s.check(os.WriteFile(users, fmt.Appendf(nil, "%q %q\n", superuser, s.Password), 0o644))
	s.check(os.WriteFile(config, fmt.Appendf(nil, `[databases]
* = host=127.0.0.1 port=%d
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = scram-sha-256
auth_file = %s
pool_mode = transaction
default_pool_size = %d
`, s.Port, port, users, connections), 0o644))
	pooler := s.command("postgres", config)
	pooler.Path = testenv.Daemon(s.t, "pgbouncer")
	testenv.Serve(s.t, pooler, port)
	return strings.Replace(url, fmt.Sprintf(":%d/", s.Port), fmt.Sprintf(":%d/", port), 1)
}
