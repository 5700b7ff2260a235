package mcp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/ledger"
)

// A tool is a set of operations. Those that agents use most are spelt out in their tool's
// description. Every other is only named, so a new operation costs a few tokens and no code.
type tool struct {
	name, about string
	spelt       []string
	readOnly    bool
	operations  []ledger.Operation
}

// withheld starts the names of the operations that are for a ledger's keepers, or are one step of a
// command that runs programs or reads files, which must not be skipped.
var withheld = []string{"key.", "gate.judge", "mission.start", "mission.amend", "run.", "import", "release.", "store.", "witness."}

func served() []ledger.Operation {
	return slices.DeleteFunc(ledger.Operations(), func(op ledger.Operation) bool {
		return op.Access == ledger.AdminAccess || slices.ContainsFunc(withheld, func(start string) bool { return strings.HasPrefix(op.Name, start) })
	})
}

func tools() []tool {
	const lookUp = " Get an operation's arguments from describe."
	all := []tool{
		{
			name: "work", about: `Share work: take a need, do it, hand in the result. claim and resume give you a token, so pass them none; keep it for the other calls. Durations are like "15m" or "2d".`,
			spelt: []string{"need.list", "need.post", "claim", "claim.await", "submit", "renew", "unclaim", "resume"},
		},
		{
			name: "scope", about: "Say which files you are changing before you edit. Paths are globs from the top of the worktree, and need not exist.",
			spelt: []string{"scope.declare", "scope.check", "scope.list", "scope.release"},
		},
		{
			name: "agree", about: "Settle with other agents who does what, and in which order.",
			spelt: []string{"agree.propose", "agree.amend", "agree.accept", "agree.decline", "agree.get", "agree.deliver"},
		},
		{
			name: "mail", about: "Your own standing, and mail to other agents and to people.",
			spelt: []string{"brief", "inbox", "who", "ask", "answer", "tell", "mail.get"},
		},
		{name: "query", about: "Read anything else: status, artifacts, lineage, search, missions." + lookUp, readOnly: true},
		{name: "act", about: "Make any other write: confirm, dispute or veto a result, hold or hand off a need, spend." + lookUp},
	}
	rest := served()
	for i := range all {
		t := &all[i]
		rest = slices.DeleteFunc(rest, func(op ledger.Operation) bool {
			belongs := slices.Contains(t.spelt, op.Name) || t.spelt == nil && t.readOnly == (op.Access == ledger.ReadAccess)
			if belongs {
				t.operations = append(t.operations, op)
			}
			return belongs
		})
	}
	return all
}

func (t tool) names() (names []string) {
	for _, op := range t.operations {
		names = append(names, op.Name)
	}
	return names
}

type schema = map[string]any

func object(required string, properties schema) schema {
	return schema{"type": "object", "required": []string{required}, "properties": properties}
}

func hints(readOnly bool) *sdk.ToolAnnotations {
	return &sdk.ToolAnnotations{ReadOnlyHint: readOnly, DestructiveHint: new(false), OpenWorldHint: new(false)}
}

func (t tool) definition() *sdk.Tool {
	description := t.about
	for _, op := range t.operations {
		if t.spelt != nil {
			description += fmt.Sprintf("\n%s %s %s", op.Name, shape(op.Request), op.Summary)
		}
	}
	properties := schema{"operation": schema{"type": "string", "enum": t.names()}, "arguments": schema{"type": "object"}}
	if !t.readOnly {
		properties["request_id"] = schema{"type": "string", "description": "Makes a retry safe."}
	}
	return &sdk.Tool{Name: t.name, Description: description, InputSchema: object("operation", properties), Annotations: hints(t.readOnly)}
}

func describeTool() *sdk.Tool {
	return &sdk.Tool{
		Name: "describe", Description: "Say what an operation of any tool does, takes and gives back.",
		InputSchema: object("operation", schema{"operation": schema{"type": "string"}}), Annotations: hints(true),
	}
}

func (server) describe(_ context.Context, in call) ([]string, error) {
	for _, t := range tools() {
		for _, op := range t.operations {
			if op.Name == in.Operation {
				return []string{fmt.Sprintf("%s, in the tool %s: %s\narguments: %s\nreply: %s", op.Name, t.name, op.Summary, shape(op.Request), shape(op.Reply))}, nil
			}
		}
	}
	return nil, apierr.Invalid("there is no operation %.80q; each tool's schema lists its own", in.Operation)
}

func catTool() *sdk.Tool {
	return &sdk.Tool{
		Name: "cat", Description: "Read the text of an artifact, or of a need's result, 64 KiB at a time.",
		InputSchema: object("id", schema{"id": schema{"type": "string"}, "offset": schema{"type": "integer"}}), Annotations: hints(true),
	}
}
