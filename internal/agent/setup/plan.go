// Package setup keeps the hooks and MCP entries of all worktrees of a repository in step. What was
// installed is noted apart from the worktrees, so that a new one can get it and its loss is noticed.
package setup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/internal/agent/checkout"
	"github.com/record/record/internal/agent/hook"
	"github.com/record/record/internal/agent/localfile"
	"github.com/record/record/internal/agent/mcpentry"
)

// A plan is what is installed, by runtime.
type plan struct {
	Hooks map[string]hookOptions  `json:"hooks"`
	MCP   map[string]mcpentry.Pin `json:"mcp"`
}

type hookOptions struct {
	Pause bool `json:"pause"`
}

func planFile(c checkout.Checkout) string {
	return filepath.Join(hook.SharedFolder(c), "installed.json")
}

func readPlan(c checkout.Checkout) (plan, error) {
	var p plan
	text, err := os.ReadFile(planFile(c))
	if err == nil {
		err = json.Unmarshal(text, &p)
	}
	if p.Hooks == nil {
		p.Hooks = map[string]hookOptions{}
	}
	if p.MCP == nil {
		p.MCP = map[string]mcpentry.Pin{}
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return p, fmt.Errorf("%s cannot be read (%w); remove it, and install the hooks and MCP entries again", planFile(c), err)
	}
	return p, nil
}

func (p plan) save(c checkout.Checkout) error {
	text, err := json.Marshal(p, json.Deterministic(true), jsontext.Multiline(true))
	if err != nil {
		return err
	}
	return localfile.WriteThrough(planFile(c), append(text, '\n'), 0o666)
}

// perWorktree reports whether a new worktree needs anything.
func (p plan) perWorktree() bool {
	return len(p.MCP) > 0 || slices.ContainsFunc(hook.Runtimes, func(r hook.Runtime) bool {
		_, installed := p.Hooks[r.Name]
		return installed && r.PerWorktree()
	})
}

// Pinned returns the ledger that a repository's MCP entries were installed for, or the zero Pin.
func Pinned(c checkout.Checkout) (mcpentry.Pin, error) {
	p, err := readPlan(c)
	for _, r := range mcpentry.Runtimes {
		if pin, ok := p.MCP[r.Name]; ok {
			return pin, err
		}
	}
	return mcpentry.Pin{}, err
}
