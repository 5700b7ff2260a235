package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/ledger"
)

type mcpClient struct {
	*sdk.ClientSession
	t *testing.T
}

func connectMCP(t *testing.T, dir, actor string) mcpClient {
	server := exec.Command("record", "mcp", "--as", actor, "--ledger", ".record")
	server.Dir, server.Stderr, server.Env = dir, os.Stderr, append(os.Environ(), "RECORD_CONFIG="+t.TempDir())
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: server}, nil)
	ledgertest.Check(t, err)
	t.Cleanup(func() { ledgertest.Check(t, session.Close()) })
	return mcpClient{session, t}
}

// want calls a tool, and returns its first text if all of them together have some words in them.
func (c mcpClient) want(words, tool, input string) string {
	c.t.Helper()
	var arguments any
	ledgertest.Check(c.t, json.Unmarshal([]byte(input), &arguments))
	result, err := c.CallTool(c.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
	ledgertest.Check(c.t, err)
	var texts []string
	for _, content := range result.Content {
		texts = append(texts, content.(*sdk.TextContent).Text)
	}
	if !strings.Contains(strings.Join(texts, "\n"), words) || result.IsError != strings.HasPrefix(texts[0], `{"error"`) {
		c.t.Fatalf("%s %s gave %.600q (error: %v), want %q", tool, input, texts, result.IsError, words)
	}
	return texts[0]
}

func TestMCP(t *testing.T) {
	dir := t.TempDir()
	git := testenv.Program(t, "git")
	for _, args := range [][]string{{git, "init", "-qb", "trunk"}, {git, "-c", "user.name=ana", "-c", "user.email=ana@example.org", "commit", "-qm", "start", "--allow-empty"}, {"record", "init", "--ledger", ".record"}} {
		command := exec.Command(args[0], args[1:]...)
		command.Dir = dir
		ledgertest.Check(t, command.Run())
	}
	ana, bo := connectMCP(t, dir, "ana"), connectMCP(t, dir, "bo")

	listed, err := ana.ListTools(t.Context(), nil)
	ledgertest.Check(t, err)
	schemas, err := json.Marshal(listed.Tools)
	ledgertest.Check(t, err)
	// Tokenizers take about four bytes of this to a token.
	if len(schemas) > 3*3000 || len(listed.Tools) > 8 {
		t.Errorf("%d tools take %d bytes", len(listed.Tools), len(schemas))
	}
	for _, op := range ledger.Operations() {
		if !strings.Contains(string(schemas), `"`+op.Name+`"`) {
			ana.want("there is no operation", "describe", `{"operation":"`+op.Name+`"}`)
		} else if ana.want(op.Summary, "describe", `{"operation":"`+op.Name+`"}`); op.Access == ledger.AdminAccess {
			t.Errorf("%s is served", op.Name)
		}
	}
	ana.want("has no operation", "act", `{"operation":"revoke"}`)
	ana.want("has no operation", "act", `{"operation":"gate.judge"}`)
	ana.want("has no operation", "act", `{"operation":"release.record"}`)
	ana.want("has no operation", "query", `{"operation":"add"}`)
	ana.want("inside arguments", "work", `{"operation":"claim","need":"n2"}`)
	ana.want("need.post takes {kind, subject, urgency?:number", "work", `{"operation":"need.post","arguments":{"title":"x"}}`)
	ana.want("nothing-to-claim", "work", `{"operation":"claim"}`)

	for range 2 {
		ana.want(`"id":"n2"`, "work", `{"operation":"need.post","request_id":"r1","arguments":{"kind":"count","subject":"words"}}`)
	}
	var grant ledger.Grant
	ledgertest.Check(t, json.Unmarshal([]byte(bo.want(`"need":"n2"`, "work", `{"operation":"claim","arguments":{"lease":"1h"}}`)), &grant))
	bo.want(`"status":"accepted"`, "work", `{"operation":"submit","arguments":{"need":"n2","token":"`+grant.Token+`","files":[{"text":"x`+strings.Repeat("é", 40_000)+`"}]}}`)
	ana.want("go on from offset 65535", "cat", `{"id":"n2"}`)
	ana.want("éé", "cat", `{"id":"n2","offset":65535}`)
	ana.want(`"fulfilled":1`, "query", `{"operation":"status"}`)

	ana.want(`"paths":["src/**"]`, "scope", `{"operation":"scope.declare","arguments":{"paths":["./src/"],"what":"a logger"}}`)
	bo.want(`"files":["src/a.go"]`, "scope", `{"operation":"scope.declare","arguments":{"paths":["src/a.go"],"what":"a fix"}}`)
	ana.want("I am changing: a fix", "scope", `{"operation":"scope.list"}`)
	ana.want(`"items":[]`, "mail", `{"operation":"inbox"}`)
	ledgertest.Check(t, os.WriteFile(filepath.Join(dir, "notes.md"), nil, 0o666))
	ana.want(`"overlaps":[]`, "scope", `{"operation":"scope.declare","arguments":{"paths":["*.md"],"what":"docs"}}`)
	bo.want(`"files":["notes.md"]`, "scope", `{"operation":"scope.declare","arguments":{"paths":["notes.*"],"what":"notes"}}`)
	ana.want(`"files":["notes.md"]`, "scope", `{"operation":"scope.list"}`)

	var g ledger.Agreement
	ledgertest.Check(t, json.Unmarshal([]byte(ana.want(`"target_branch":"trunk"`, "agree", `{"operation":"agree.propose","arguments":{"with":["bo"],"accept":true,
		"plan":{"text":"you first","window":"1h","on_lease_expiry":"release","commitments":[{"id":"fix","owner":"bo","text":"the fix"}]}}}`)), &g))
	bo.want("I propose", "mail", `{"operation":"inbox"}`)
	bo.want(`"items":[]`, "mail", `{"operation":"inbox"}`)
	bo.want(`"status":"active"`, "agree", `{"operation":"agree.accept","arguments":{"id":"`+g.ID+`","version":1}}`)
	bo.want("has no commit", "agree", `{"operation":"agree.deliver","arguments":{"commitment":"fix","branch":"trunk","commit":"`+strings.Repeat("a", 40)+`"}}`)
	deliver := `{"operation":"agree.deliver","arguments":{"commitment":"fix","commit":"HEAD"}}`
	bo.want("old-commit", "agree", deliver)
	bo.want(`"version":2`, "agree", `{"operation":"agree.amend","arguments":{"id":"`+g.ID+`","commits":{"fix":"HEAD"},"accept":true}}`)
	bo.want("old-commit", "agree", deliver)
	ana.want(`"status":"active"`, "agree", `{"operation":"agree.accept","arguments":{"id":"`+g.ID+`","version":2}}`)
	var delivered ledger.Commitment
	ledgertest.Check(t, json.Unmarshal([]byte(bo.want(`"status":"delivered"`, "agree", deliver)), &delivered))
	ana.want(`"standing"`, "act", `{"operation":"veto","arguments":{"artifact":"`+delivered.Evidence+`","source":"the log","reason":"it is empty"}}`)
	bo.want(delivered.Evidence+" is vetoed", "cat", `{"id":"`+delivered.Need+`"}`)

	var q ledger.Message
	ledgertest.Check(t, json.Unmarshal([]byte(ana.want(`"open"`, "mail", `{"operation":"ask","arguments":{"to":"human","text":"May I?","default":"no"}}`)), &q))
	for _, agent := range []mcpClient{ana, bo} {
		agent.want("not-a-person", "mail", `{"operation":"answer","arguments":{"id":"`+q.ID+`","text":"yes","person":true}}`)
	}
}
