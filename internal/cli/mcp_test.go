package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/go-json-experiment/json"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/servertest"
	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/internal/server"
	"github.com/record/record/ledger"
)

type mcpClient struct {
	*sdk.ClientSession
	t *testing.T
}

func connectMCP(t *testing.T, dir, actor string) mcpClient {
	return connectAs(t, "test", dir, nil, "--as", actor, "--ledger", ".record")
}

func connectAs(t *testing.T, client, dir string, env []string, flags ...string) mcpClient {
	server := exec.Command("record", append([]string{"mcp"}, flags...)...)
	server.Dir, server.Env = dir, append(append(os.Environ(), "RECORD_CONFIG="+t.TempDir()), env...)
	session, err := sdk.NewClient(&sdk.Implementation{Name: client}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: server}, nil)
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
		c.t.Fatalf("%s %.200s gave %.600q (error: %v), want %q", tool, input, texts, result.IsError, words)
	}
	structured, err := json.Marshal(result.StructuredContent)
	ledgertest.Check(c.t, err)
	// A client may show its model nothing else. Only the order of members and the escapes can differ.
	for word := range strings.FieldsFuncSeq(words, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if structured[0] != '{' || !strings.Contains(string(structured), word) {
			c.t.Fatalf("%s %.200s gave the structured content %.600s, want %q", tool, input, structured, word)
		}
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

const postWords = `{"operation":"need.post","arguments":{"kind":"count","subject":"words"}}`

func TestMCPOutlivesABadMessage(t *testing.T) {
	l := ledgertest.New(t)
	ana := connectAs(t, "test", t.TempDir(), nil, "--ledger", l.Location())
	ana.want(`"code":"too-large"`, "work", `{"operation":"submit","arguments":{"files":[{"text":"`+strings.Repeat("x", 20<<20)+`"}]}}`)
	ana.want(`"code":"too-large"`, "work", `{"operation":"submit","arguments":{"files":[`+strings.Repeat("{},", 100_000)+`{}]}}`)
	ana.want(`"id":"n2"`, "work", postWords)

	// Some clients send the id last.
	server := exec.Command("record", "mcp", "--ledger", l.Location())
	server.Stdin = strings.NewReader(strings.Join([]string{
		`{"method":"tools/call","params":{"id":1,"text":"` + strings.Repeat(`}\"\\`, 4<<20) + `"},"jsonrpc":"2.0","id":"last"}`,
		`{"method":"notifications/progress","params":{"text":"` + strings.Repeat("x", 17<<20) + `"},"jsonrpc":"2.0"}`,
		`not JSON`, ``, `{"id":7}`, `[]`,
	}, "\r\n"))
	out, err := server.Output()
	ledgertest.Check(t, err)
	want := regexp.MustCompile(`^\{"id":"last".*too-large.*"isError":true.*\n.*-32700.*"id":null.*\n.*-32600.*"id":7.*\n.*-32600.*\n$`)
	if !want.Match(out) {
		t.Errorf("the answers are:\n%s", out)
	}
}

func TestMCPLandsOnNoOtherLedger(t *testing.T) {
	dir, meant, other := t.TempDir(), ledgertest.New(t), ledgertest.New(t)
	record := func(args ...string) []byte {
		command := exec.Command("record", args...)
		command.Dir = dir
		out, err := command.Output()
		ledgertest.Check(t, err)
		return out
	}
	ledgertest.Check(t, exec.Command(testenv.Program(t, "git"), "init", "-q", dir).Run())
	record("init")
	connectAs(t, "codex-mcp-client", dir, nil).want("unnamed-ledger", "work", postWords)
	connectAs(t, "test", dir, nil).want("uses the nearest one", "query", `{"operation":"status"}`)

	var entry struct {
		Command []string `json:"command"`
	}
	ledgertest.Check(t, json.Unmarshal(record("mcp", "install", "codex", "--json", "--ledger", meant.Location()), &entry))
	flags := entry.Command[2:]
	connectAs(t, "codex-mcp-client", t.TempDir(), nil, flags...).want(`"id":"n2"`, "work", postWords)
	connectAs(t, "codex-mcp-client", dir, nil).want(`"id":"n3"`, "work", postWords)
	connectAs(t, "test", dir, []string{"RECORD_LEDGER=" + other.Location()}, flags...).want("wrong-ledger", "work", postWords)
	connectAs(t, "test", dir, []string{"RECORD_LEDGER=" + t.TempDir()}, flags...).want("no-ledger", "work", postWords)
	if local := record("log", "--json"); strings.Contains(string(local), "need.posted") || other.Post("first") != "n2" {
		t.Error("another ledger was written to")
	}
}

func TestMCPLandsOnNoCopyOfItsLedger(t *testing.T) {
	top := t.TempDir()
	first, copied, renamed, moved := filepath.Join(top, "m"), filepath.Join(top, "m2"), filepath.Join(top, "m3"), filepath.Join(top, "moved")
	record := func(dir string, args ...string) string {
		command := exec.Command("record", args...)
		command.Dir = dir
		out, _ := command.Output()
		return string(out)
	}
	install := func(dir string, flags ...string) []string {
		var entry struct {
			Command []string `json:"command"`
		}
		ledgertest.Check(t, json.Unmarshal([]byte(record(dir, append([]string{"mcp", "install", "claude", "--json"}, flags...)...)), &entry))
		return entry.Command[2:]
	}
	doctor := func(dir, want string) {
		t.Helper()
		if said := record(dir, "doctor"); !regexp.MustCompile(want).MatchString(said) {
			t.Errorf("doctor in %s does not say %q:\n%s", dir, want, said)
		}
	}
	ledgertest.Check(t, os.Mkdir(first, 0o700))
	record(first, "init")
	flags := install(first)
	ledgertest.Check(t, os.CopyFS(copied, os.DirFS(first)))
	connectAs(t, "test", copied, nil, flags...).want("copied, moved or renamed", "work", postWords)
	connectAs(t, "test", first, []string{"RECORD_LEDGER=" + copied}, flags...).want("wrong-ledger", "work", postWords)
	doctor(copied, `fault +mcp claude .*m2.*\n.*record mcp install claude`)
	connectAs(t, "test", first, []string{"RECORD_LEDGER=../m"}, flags...).want(`"id":"n2"`, "work", postWords)
	connectAs(t, "test", copied, nil, install(copied)...).want(`"id":"n2"`, "work", postWords)
	doctor(copied, "ok +mcp claude")

	ledgertest.Check(t, os.Rename(first, renamed))
	connectAs(t, "test", renamed, nil, flags...).want("run record mcp install again here", "work", postWords)
	doctor(renamed, "fault +mcp claude")

	flags = install(renamed)
	record(renamed, "copy", "--move", ".record", moved)
	connectAs(t, "test", renamed, nil, flags...).want("which was moved to", "query", `{"operation":"status"}`)
	doctor(renamed, "fault +mcp claude .*which was moved to")
	connectAs(t, "test", renamed, nil, install(renamed, "--ledger", moved)...).want(`"status":"open"`, "work", postWords)
}

func TestMCPLeavesTheMailOfAClientWithSubagents(t *testing.T) {
	l := ledgertest.New(t)
	ana := connectAs(t, "claude-code", t.TempDir(), nil, "--as", "ana", "--ledger", l.Location())
	_, err := l.By("bo").Tell(t.Context(), ledger.TellRequest{To: "ana", Text: "the schema has moved"})
	ledgertest.Check(t, err)
	ana.want("there is unread mail", "work", postWords)
	ana.want("the schema has moved", "mail", `{"operation":"inbox"}`)
}

func TestMCPPagesAListThatIsTooLongForAReply(t *testing.T) {
	l := ledgertest.New(t)
	for range 40 {
		l.Post(strings.Repeat("x", 4000))
	}
	ana, seen := connectAs(t, "test", t.TempDir(), nil, "--ledger", l.Location()), map[string]bool{}
	for page := (ledger.List[ledger.Need]{Cut: true}); page.Cut; {
		reply := ana.want(`"items"`, "work", `{"operation":"need.list","arguments":{"limit":0,"cursor":"`+page.Next+`"}}`)
		ledgertest.Check(t, json.Unmarshal([]byte(reply), &page))
		for _, n := range page.Items {
			seen[n.ID] = true
		}
	}
	if len(seen) != 40 {
		t.Errorf("the pages held %d of 40 needs", len(seen))
	}
}

func TestMCPWithAWorkersKey(t *testing.T) {
	l, dir := ledgertest.New(t), t.TempDir()
	hidden := l.Fulfil(l.Take(l.Post("a secret")), "its bytes")
	need := l.Post("wells")
	key, err := l.AddKey(t.Context(), ledger.AddKeyRequest{Actor: "ext", Role: ledger.WorkerAccess})
	ledgertest.Check(t, err)
	s := servertest.Start(t, l.Ledger, server.Config{})
	c := connectAs(t, "test", dir, []string{"RECORD_KEY=" + key.Secret}, "--ledger", s.URL)

	c.want(`"forbidden"`, "query", `{"operation":"status"}`)
	c.want(`"not-found"`, "cat", `{"id":"`+hidden.ID+`"}`)
	c.want(`"items":[]`, "query", `{"operation":"search","arguments":{"words":"secret"}}`)
	var grant struct {
		Token string `json:"token"`
	}
	ledgertest.Check(t, json.Unmarshal([]byte(c.want("wells", "work", `{"operation":"claim"}`)), &grant))
	c.want(need, "mail", `{"operation":"brief"}`)
	c.want(`"private":true`, "work", `{"operation":"submit","arguments":{"need":"`+need+`","token":"`+grant.Token+`","private":true,"files":[{"text":"412"}]}}`)
	c.want("412", "cat", `{"id":"`+need+`"}`)
}
