package agenttest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/servertest"
	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/internal/server"
	"github.com/record/record/ledger"
)

// The folder with the three programs, and the record program to try with them.
var programs, record = os.Getenv("RECORD_TEST_CLIENTS"), os.Getenv("RECORD_TEST_PROGRAM")

var check = ledgertest.Check

// A scene is a repository with a ledger of its own, a home that has nothing in it, and a model.
type scene struct {
	t                    *testing.T
	model                *model
	home, repo, worktree string
	env                  []string // all that the programs get
	local                *ledger.Ledger
}

func newScene(t *testing.T) *scene {
	if programs == "" {
		t.Skip("make test-clients runs this")
	}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	s := &scene{t: t, model: newModel(t), home: filepath.Join(dir, "home"), repo: filepath.Join(dir, "repo"), worktree: filepath.Join(dir, "east")}
	s.save(".gitconfig", "[user]\nname = ana\nemail = ana@example.org\n")
	s.save("tmp/.keep", "")
	path := []string{filepath.Dir(record), filepath.Dir(testenv.Program(t, "node")), filepath.Dir(testenv.Program(t, "git")), "/usr/bin", "/bin"}
	s.env = []string{
		"HOME=" + s.home, "TMPDIR=" + filepath.Join(s.home, "tmp"), "PATH=" + strings.Join(path, ":"), "SHELL=/bin/bash", "LANG=C.UTF-8",
		"HTTP_PROXY=" + s.model.URL, "HTTPS_PROXY=" + s.model.URL, "NO_PROXY=127.0.0.1",
	}
	s.run(dir, "git", "init", "-q", s.repo)
	s.run(s.repo, "git", "commit", "-qm", "start", "--allow-empty")
	s.run(s.repo, record, "init")
	s.local, err = ledger.Open(t.Context(), filepath.Join(s.repo, ".git", "record"), ledger.Options{Actor: "bo"})
	check(t, err)
	t.Cleanup(func() { check(t, s.local.Close()) })
	return s
}

// serve points the scene at a ledger behind a server, and returns bo's handle on it.
func (s *scene) serve() *ledger.Ledger {
	l, err := ledger.Init(s.t.Context(), filepath.Join(s.t.TempDir(), "ledger"), ledger.Settings{}, ledger.Options{Actor: "bo"})
	check(s.t, err)
	s.t.Cleanup(func() { check(s.t, l.Close()) })
	site := servertest.Start(s.t, l, server.Config{})
	s.env = append(s.env, "RECORD_LEDGER="+site.URL, "RECORD_KEY="+site.Key("ana", ledger.WriteAccess))
	return l
}

func (s *scene) command(dir, program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(s.t.Context(), 5*time.Minute)
	s.t.Cleanup(cancel)
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Env, command.WaitDelay = dir, s.env, time.Second
	return command
}

func (s *scene) run(dir, program string, args ...string) string {
	s.t.Helper()
	out, err := s.command(dir, program, args...).CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
	return string(out)
}

// install sets a client up in the first worktree, and only then makes the one that it is to work in.
func (s *scene) install(c client) {
	s.run(s.repo, record, "hook", "install", c.name)
	s.run(s.repo, record, "mcp", "install", c.name)
	s.run(s.repo, "git", "worktree", "add", "-q", s.worktree)
	c.setUp(s)
}

// actor returns the name of the agent in the worktree, and makes it known to the others.
func (s *scene) actor() string {
	_, rest, _ := strings.Cut(s.run(s.worktree, record, "prime"), "You are the actor ")
	return strings.TrimRight(strings.Fields(rest)[0], ".,")
}

func (s *scene) play(c client, conversation *conversation) {
	s.t.Helper()
	s.t.Log(s.run(s.worktree, filepath.Join(programs, c.name), c.args(conversation.prompt)...))
	s.model.mu.Lock()
	defer s.model.mu.Unlock()
	if len(conversation.requests) <= len(conversation.steps) {
		s.t.Fatalf("the program stopped after %d of the model's %d turns", len(conversation.requests), len(conversation.steps)+1)
	}
}

// heard wants some words to have reached the model. go test -artifacts keeps all that did.
func (s *scene) heard(c *conversation, words ...string) {
	s.t.Helper()
	for _, want := range words {
		if !strings.Contains(c.last(), want) {
			s.t.Errorf("the model was not told %q", want)
		}
	}
}

func (s *scene) unread(l *ledger.Ledger, actor string) int {
	g, err := l.As(actor).Glance(s.t.Context(), ledger.CheckPathsRequest{})
	check(s.t, err)
	return len(g.Unread.Items)
}
