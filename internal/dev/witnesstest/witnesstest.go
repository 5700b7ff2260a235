// Package witnesstest runs litewitness, from filippo.io/torchwood, on loopback for the length of a test.
package witnesstest

import (
	"crypto/ed25519"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/record/record/internal/dev/testenv"
)

// A Witness is a running one. Its methods fail the test on an error.
type Witness struct {
	URL, Key string
	Database string // for witnessctl
	Stop     func()

	t testing.TB
}

var loggedKey = regexp.MustCompile(`vkey="?([^\s"]+)`)

// Start runs a witness that knows no ledger yet.
func Start(t testing.TB, name string) *Witness {
	t.Helper()
	program := testenv.Program(t, "litewitness")
	dir, err := os.MkdirTemp("", "witness") //nolint:usetesting // a socket's path must be short
	w := &Witness{Database: filepath.Join(dir, "db"), t: t}
	w.check(err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	socket := filepath.Join(dir, "agent")
	fingerprint := w.serveKey(socket)

	free, err := net.Listen("tcp", "127.0.0.1:0")
	w.check(err)
	address := free.Addr().String()
	w.check(free.Close())
	log, err := os.Create(filepath.Join(dir, "log"))
	w.check(err)
	defer log.Close()
	process := exec.Command(program, "-name", name, "-db", w.Database, "-ssh-agent", socket, "-key", fingerprint, "-listen", address)
	process.Stderr = log
	w.check(process.Start())
	w.URL, w.Stop = "http://"+address, sync.OnceFunc(func() { _, _ = process.Process.Kill(), process.Wait() })
	t.Cleanup(w.Stop)

	var said []byte
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address); err == nil {
			_ = conn.Close()
			said, _ = os.ReadFile(log.Name())
			if key := loggedKey.FindSubmatch(said); key != nil {
				w.Key = string(key[1])
				return w
			}
		}
	}
	said, _ = os.ReadFile(log.Name())
	t.Fatalf("litewitness did not start:\n%s", said)
	return nil
}

// serveKey holds a new key in an ssh-agent, which is where litewitness wants it.
func (w *Witness) serveKey(socket string) (fingerprint string) {
	public, private, err := ed25519.GenerateKey(nil)
	w.check(err)
	keys := agent.NewKeyring()
	w.check(keys.Add(agent.AddedKey{PrivateKey: private}))
	listener, err := net.Listen("unix", socket)
	w.check(err)
	w.t.Cleanup(func() { _ = listener.Close() })
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_, _ = agent.ServeAgent(keys, conn), conn.Close()
		}
	}()
	key, err := ssh.NewPublicKey(public)
	w.check(err)
	return ssh.FingerprintSHA256(key)
}

// Register does what a witness's operator does for a new ledger.
func (w *Witness) Register(origin, publicKey string) {
	w.t.Helper()
	for _, args := range [][]string{{"add-log", "-origin", origin}, {"add-key", "-origin", origin, "-key", publicKey}} {
		if out, err := exec.Command(testenv.Program(w.t, "witnessctl"), append(args, "-db", w.Database)...).CombinedOutput(); err != nil {
			w.t.Fatalf("witnessctl %s: %v\n%s", args[0], err, out)
		}
	}
}

func (w *Witness) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}
