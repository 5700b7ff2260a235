package mcp

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/record/record/internal/agent/checkout"
	"github.com/record/record/internal/agent/mcpentry"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/text/apijson"
	"github.com/record/record/ledger"
)

// Config says what to serve.
type Config struct {
	Open     func(context.Context) (*ledger.Ledger, error)
	Checkout checkout.Checkout
	Version  string
	// Expect, if it has an id, is the only ledger to serve. One that cannot be opened is then no reason
	// to exit, which a runtime would hardly mention: each call says what is wrong, and tries again.
	Expect mcpentry.Pin
	// Named says that a flag or the environment named the ledger.
	Named bool
	Warn  func(error)
}

// guessed reports whether the ledger is just the one nearest to the working folder.
func (c Config) guessed() bool { return !c.Named && c.Expect.ID == "" && c.Expect.Location == "" }

// A session is all the calls of one client.
type session struct {
	Config
	mu     sync.Mutex
	ledger *ledger.Ledger
	told   atomic.Bool // which ledger was guessed
}

func (s *session) open(ctx context.Context) (_ *ledger.Ledger, err error) {
	s.mu.Lock()
	if s.ledger == nil {
		s.ledger, err = s.openExpected(ctx)
	}
	l := s.ledger
	s.mu.Unlock()
	if err != nil || s.Expect.ID == "" {
		return l, err
	}
	// A ledger can be replaced by another in the same place, so this is asked each time.
	identity, err := l.Identity(ctx)
	if err == nil && identity.ID != s.Expect.ID {
		err = wrongLedger(mendOrInstall, "%s, but %s holds the ledger %s", s.Expect.ID, l.Location(), identity.ID)
	}
	return l, err
}

func (s *session) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ledger == nil {
		return
	}
	if err := s.ledger.Close(); err != nil {
		s.Warn(err)
	}
}

func (s *session) greet(ctx context.Context) (string, error) {
	l, err := s.open(ctx)
	switch {
	case err == nil:
		return fmt.Sprintf("You are the actor %s, in the ledger at %s.", l.Actor(), l.Location()), nil
	case s.Expect.ID == "":
		return "", err
	}
	s.Warn(err)
	return fmt.Sprintf("The ledger cannot be used at present: %v.", err), nil
}

// handler makes a refusal the tool's result, where the model can read it, and not a protocol error.
func (s *session) handler(kind replyKind, run func(server, context.Context, call) ([]string, error)) sdk.ToolHandler {
	return func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		var in call
		if err := apijson.Unmarshal(orEmpty(req.Params.Arguments), &in); err != nil {
			return result(kind, nil, apierr.Invalid("the input does not fit the tool's schema; an operation's own fields go inside arguments: %v", err)), nil
		}
		one, err := s.serverFor(ctx, clientName(req))
		if err != nil {
			return result(kind, nil, err), nil
		}
		texts, err := run(one, ctx, in)
		if err == nil && s.guessed() && !s.told.Swap(true) {
			texts = append(texts, "record: nothing named a ledger, so this server uses the nearest one, at "+one.ledger.Location()+".")
		}
		return result(kind, texts, err), nil
	}
}

func clientName(req *sdk.CallToolRequest) string {
	if client := req.ClientInfo(); client != nil {
		return strings.ToLower(client.Name)
	}
	return ""
}

func (s *session) serverFor(ctx context.Context, client string) (server, error) {
	l, err := s.open(ctx)
	isCodex := strings.HasPrefix(client, "codex")
	if err == nil && s.guessed() && isCodex {
		err = apierr.New(ledger.Refused, "unnamed-ledger", "Codex does not pass RECORD_LEDGER on by itself, so %s may not be the ledger that the user means, "+
			"and nothing was done; tell the user to run: record mcp install codex", l.Location())
	}
	return server{ledger: l, checkout: s.Checkout, shared: isCodex || strings.HasPrefix(client, "claude-code")}, err
}
