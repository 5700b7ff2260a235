package browsertest

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/record/record/internal/dev/testenv"
)

// A Browser is one that tests can run in.
type Browser string

// The browsers. Chromium also needs chromedriver, which speaks WebDriver BiDi for it.
const (
	Chromium Browser = "chromium"
	Firefox  Browser = "firefox"
)

const firefoxSettings = `user_pref("network.dns.disabled", true);
user_pref("ui.systemUsesDarkTheme", 0);
user_pref("dom.ipc.processPrelaunch.enabled", false);
`

var listening = regexp.MustCompile(`(?:started successfully on port |BiDi listening on ws://[^:]+:)(\d+)\D`)

func start(t *testing.T, browser Browser) *session {
	check := func(err error) {
		if err != nil {
			t.Fatalf("starting %s: %v", browser, err)
		}
	}
	// A browser's helpers may write here as they end, which would fail the removal of a t.TempDir.
	home, err := os.MkdirTemp("", "browser") //nolint:usetesting // see above
	check(err)
	t.Cleanup(func() { _ = os.RemoveAll(home) })

	capabilities := object{"acceptInsecureCerts": true}
	var command *exec.Cmd
	if browser == Firefox {
		check(os.WriteFile(filepath.Join(home, "user.js"), []byte(firefoxSettings), 0o600))
		command = exec.Command(testenv.Program(t, "firefox"), "--headless", "--no-remote", "--profile", home, "--remote-debugging-port", "0", "about:blank")
	} else {
		// With a pipe in place of a port, Chromium ends when its driver does.
		args := []string{
			"--headless", "--remote-debugging-pipe", "--hide-scrollbars", "--disable-gpu", "--disable-quic", "--disable-component-update",
			"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir=" + filepath.Join(home, "profile"),
		}
		if os.Geteuid() == 0 {
			args = append(args, "--no-sandbox")
		}
		capabilities["goog:chromeOptions"] = object{"binary": testenv.Program(t, "chromium"), "args": args}
		command = exec.Command(testenv.Program(t, "chromedriver"), "--port=0")
	}
	log, err := os.Create(filepath.Join(home, "log"))
	check(err)
	defer log.Close()
	command.Stdout, command.Stderr, command.Env = log, log, append(os.Environ(), "HOME="+home, "TMPDIR="+home)
	check(command.Start())
	t.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	})

	conn, _, err := websocket.Dial(t.Context(), "ws://127.0.0.1:"+awaitPort(t, log.Name())+"/session", nil)
	check(err)
	conn.SetReadLimit(-1)
	s := &session{conn: conn}
	t.Cleanup(func() {
		_ = s.call("browser.close", object{}, nil)
		_ = conn.CloseNow()
	})
	check(s.call("session.new", object{"capabilities": object{"alwaysMatch": capabilities}}, nil))
	return s
}

func awaitPort(t *testing.T, log string) string {
	for deadline := time.Now().Add(2 * longestWait); ; time.Sleep(50 * time.Millisecond) {
		said, _ := os.ReadFile(log)
		if found := listening.FindSubmatch(said); found != nil {
			return string(found[1])
		}
		if time.Now().After(deadline) {
			t.Fatalf("the browser does not listen; it says:\n%s", said)
		}
	}
}
