package agenttest

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/record/record/ledger"
)

var token = regexp.MustCompile(`rt_[A-Z2-7]{26}`)

func just(call toolCall) step { return func(string) toolCall { return call } }

// afterMail sends mail while the agent runs, so that the start of its session cannot have brought it.
func (s *scene) afterMail(l *ledger.Ledger, to string, call toolCall) step {
	return func(string) toolCall {
		if _, err := l.Tell(s.t.Context(), ledger.TellRequest{To: to, Text: "the schema has moved"}); err != nil {
			s.t.Error(err)
		}
		return call
	}
}

func TestEachClient(t *testing.T) {
	for _, c := range []client{claude, codex, gemini} {
		t.Run(c.name+"/folder", func(t *testing.T) {
			s := newScene(t)
			s.work(c, s.local)
		})
		t.Run(c.name+"/served", func(t *testing.T) {
			s := newScene(t)
			s.work(c, s.serve())
			identity, err := s.local.Identity(t.Context())
			if check(t, err); identity.Events != 1 {
				t.Errorf("the repository's own ledger has got %d events", identity.Events)
			}
		})
	}
}

// work has an agent write into bo's scope, get mail, and then claim and fulfil a need through MCP.
func (s *scene) work(c client, l *ledger.Ledger) {
	t, ctx := s.t, s.t.Context()
	s.install(c)
	agent := s.actor()
	_, err := l.DeclareScope(ctx, ledger.DeclareScopeRequest{Paths: []string{"*.go"}, What: "a new logger"})
	check(t, err)
	n, err := l.PostNeed(ctx, ledger.PostNeedRequest{Kind: "count", Subject: "words"})
	check(t, err)

	talk := s.model.expect("Do the scripted work.",
		s.afterMail(l, agent, c.write(filepath.Join(s.worktree, "log.go"))),
		just(c.mcp("work", object{"operation": "claim"})),
		func(request string) toolCall {
			return c.mcp("work", object{"operation": "submit", "arguments": object{"need": n.ID, "token": token.FindString(request), "files": []object{{"text": "4212"}}}})
		})
	s.play(c, talk)

	s.heard(talk, "record scope declare", "bo is also changing log.go", "a new logger", "the schema has moved", "accepted")
	if _, err := os.Stat(filepath.Join(s.worktree, "log.go")); err != nil {
		t.Errorf("the warning stopped the write: %v", err)
	}
	if s.unread(l, agent) != 0 {
		t.Error("the mail is still unread")
	}
	result, content, err := l.OpenContent(ctx, n.ID)
	check(t, err)
	defer content.Close()
	if text, _ := io.ReadAll(content); string(text) != "4212" || result.Actor != agent {
		t.Errorf("%s submitted %q, and the agent is %s", result.Actor, text, agent)
	}
	if report := s.run(s.worktree, record, "doctor"); !strings.Contains(report, "has fired in this worktree") {
		t.Errorf("doctor says:\n%s", report)
	}
}

func TestASubagentLeavesItsParentsMail(t *testing.T) {
	s := newScene(t)
	s.install(claude)
	agent := s.actor()
	_, err := s.local.DeclareScope(t.Context(), ledger.DeclareScopeRequest{Paths: []string{"*.go"}, What: "a new logger"})
	check(t, err)
	const errand = "Run the scripted errand."
	parent := s.model.expect("Do the scripted work.",
		just(toolCall{name: "Agent", arguments: object{"description": "an errand", "prompt": errand, "subagent_type": "general-purpose"}}),
		just(claude.write(filepath.Join(s.worktree, "notes.txt"))))
	child := s.model.expect(errand,
		s.afterMail(s.local, agent, claude.write(filepath.Join(s.worktree, "log.go"))),
		just(claude.mcp("work", object{"operation": "need.post", "arguments": object{"kind": "count", "subject": "words"}})))
	s.play(claude, parent)

	s.heard(child, "bo is also changing log.go", "attempts_left")
	if strings.Contains(child.last(), "the schema has moved") {
		t.Error("the subagent got the mail")
	}
	s.heard(parent, "the schema has moved")
}

func TestCodexCannotLandOnTheNearestLedger(t *testing.T) {
	s := newScene(t)
	s.serve()
	s.run(s.repo, "git", "worktree", "add", "-q", s.worktree)
	codex.setUp(s)
	s.run(s.repo, filepath.Join(programs, "codex"), "mcp", "add", "record", "--", "record", "mcp")
	talk := s.model.expect("Do the scripted work.", just(codex.mcp("work", object{"operation": "need.post", "arguments": object{"kind": "count", "subject": "words"}})))
	s.play(codex, talk)

	s.heard(talk, "unnamed-ledger", "record mcp install codex")
	identity, err := s.local.Identity(t.Context())
	if check(t, err); identity.Events != 1 {
		t.Errorf("the repository's own ledger has got %d events", identity.Events)
	}
}
