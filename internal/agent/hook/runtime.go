// Package hook warns a coding agent, or git, before it writes into another actor's scope.
//
// Two promises shape it. It never answers "allow", which would skip the user's permission prompt.
// And its own failure never blocks a tool call: the runtimes read exit code 2 as a block, and that
// is what a Go panic or a usage error gives.
package hook

import (
	"fmt"
	"slices"
	"strings"
)

// A Runtime is a program that can run the hook.
type Runtime struct {
	Name  string
	Trust string // the step without which it skips the hook in silence

	settings    string // from the top of a worktree; git has none
	shared      bool   // the first worktree's settings serve all
	needsFolder bool   // but only in a worktree that has a folder of that name
	script      string // the name of the hook, for git
	timeout     int    // in the runtime's unit
	// The events around a tool call. Where there is an after, only that one reaches the model.
	before, after string
	editors       []string // the tools that write files
	shell         string   // watched too, so that an agent that only runs commands gets its mail
}

const sessionStart = "SessionStart"

// Runtimes lists them all.
var Runtimes = []Runtime{
	{
		Name: "claude", settings: ".claude/settings.local.json", shared: true, timeout: 10,
		before: "PreToolUse", editors: []string{"Write", "Edit", "MultiEdit", "NotebookEdit"}, shell: "Bash",
		Trust: "start Claude Code afresh in this worktree and accept its workspace trust dialog; /hooks then lists the hook",
	},
	{
		Name: "codex", settings: ".codex/hooks.json", shared: true, needsFolder: true, timeout: 10,
		before: "PreToolUse", editors: []string{"apply_patch"}, shell: "Bash",
		Trust: "start Codex in this worktree, trust the project, and approve the hook under /hooks; a changed hook needs approving again",
	},
	{
		Name: "gemini", settings: ".gemini/settings.json", timeout: 10_000,
		before: "BeforeTool", after: "AfterTool", editors: []string{"write_file", "replace"}, shell: "run_shell_command",
		Trust: "start Gemini CLI afresh in this worktree and trust the folder",
	},
	{Name: "git", script: "pre-commit", Trust: "commit in this worktree without --no-verify"},
}

// NewWorktree is git's post-checkout hook, through which a new worktree gets the settings that it needs.
var NewWorktree = Runtime{Name: "worktree", script: "post-checkout"}

// PerWorktree reports whether each worktree needs something of its own for the hook to run there.
func (r Runtime) PerWorktree() bool { return !r.IsGit() && (!r.shared || r.needsFolder) }

// Named returns a runtime.
func Named(name string) (Runtime, error) {
	at := slices.IndexFunc(Runtimes, func(r Runtime) bool { return strings.EqualFold(r.Name, strings.TrimSpace(name)) })
	if at < 0 {
		return Runtime{}, fmt.Errorf("there is no runtime %.40q; choose from claude, codex, gemini and git", name)
	}
	return Runtimes[at], nil
}

// IsGit reports whether the runtime is one of git's hooks, and not an agent.
func (r Runtime) IsGit() bool { return r.settings == "" }

// A wiring is one event on which a runtime runs the hook.
type wiring struct{ event, matcher string }

func (r Runtime) wirings() []wiring {
	edits := strings.Join(r.editors, "|")
	if r.after == "" {
		return []wiring{{r.before, edits + "|" + r.shell}, {sessionStart, ""}}
	}
	return []wiring{{r.before, edits}, {r.after, edits + "|" + r.shell}, {sessionStart, ""}}
}
