package signkey

import (
	"crypto"
	"crypto/ed25519"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/record/record/internal/dev/testenv"
)

func run(t *testing.T, program string, args ...string) {
	t.Helper()
	if out, err := exec.Command(testenv.Program(t, program), args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v: %s", program, err, out)
	}
}

func wantSigns(t *testing.T, path string) Key {
	t.Helper()
	key, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	sig, err := key.Private.Sign(nil, []byte("text"), crypto.Hash(0))
	if err != nil || !ed25519.Verify(key.Public.Key(), []byte("text"), sig) {
		t.Fatalf("%s does not sign: %v", path, err)
	}
	return key
}

func TestOpenSSHKeysAsPeopleSaveThem(t *testing.T) {
	path := filepath.Join(t.TempDir(), "id")
	run(t, "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "bo at home", "-f", path)
	key := wantSigns(t, path)
	public, _ := os.ReadFile(path + ".pub")
	for _, text := range []string{string(public), " " + strings.TrimSpace(string(public)) + "\r\n", "# bo\n" + string(public), string(key.Public) + "\n"} {
		if got, err := ParsePublic(text); got != key.Public {
			t.Errorf("%q gave %s, %v", text, got, err)
		}
	}
	private, _ := os.ReadFile(path)
	if err := os.WriteFile(path, []byte("\uFEFF"+strings.ReplaceAll(string(private), "\n", "\r\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	wantSigns(t, path)

	run(t, "ssh-keygen", "-q", "-t", "ecdsa", "-N", "", "-f", path+"2")
	other, _ := os.ReadFile(path + "2.pub")
	for text, want := range map[string]string{
		string(private): "private key", string(other): "only ssh-ed25519", string(public) + string(public): "several", "": "malformed",
		string(key.Public[:len(key.Public)-1]): "malformed", "record+1a2b3c4d+AXv": "--trust",
	} {
		if _, err := ParsePublic(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q gave %v, want %q", text, err, want)
		}
	}
}

func TestALockedKeySignsThroughTheAgent(t *testing.T) {
	dir := t.TempDir()
	path, socket := filepath.Join(dir, "id"), filepath.Join(dir, "s")
	t.Setenv("SSH_AUTH_SOCK", socket)
	agent := exec.Command(testenv.Program(t, "ssh-agent"), "-D", "-a", socket)
	if err := agent.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = agent.Process.Kill(), agent.Wait() })
	run(t, "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path)
	for range 1000 {
		if _, err := os.Stat(socket); err != nil {
			time.Sleep(10 * time.Millisecond)
		}
	}
	key, _ := Load(path + ".pub")
	if _, err := key.Private.Sign(nil, nil, crypto.Hash(0)); err == nil || !strings.Contains(err.Error(), "ssh-add") {
		t.Errorf("a key that the agent lacks gave %v", err)
	}
	run(t, "ssh-add", path)
	run(t, "ssh-keygen", "-q", "-p", "-a", "1", "-P", "", "-N", "a passphrase", "-f", path)
	if wantSigns(t, path).Public != wantSigns(t, path+".pub").Public {
		t.Error("the halves of one key differ")
	}
}

func FuzzParsePublic(f *testing.F) {
	f.Add("ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIDtqJ7zOtqQtYqOo0CpvDXNlMhV3HeJDpjrASKGLWdop bo")
	f.Add("ed25519:O2onvM62pC1io6jQKm8Nc2UyFXcd4kOmOsBIoYtZ2ik")
	f.Fuzz(func(t *testing.T, text string) {
		if key, err := ParsePublic(text); (err == nil) != (key.Key() != nil) {
			t.Errorf("got %q, %v", key, err)
		}
	})
}
