package hook

import (
	"context"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/record/record/internal/agent/checkout"
	"github.com/record/record/internal/agent/localfile"
	"github.com/record/record/internal/text/apierr"
)

// An Installation is how a runtime's hook stands in one worktree.
type Installation struct {
	Runtime string    `json:"runtime"`
	Status  string    `json:"status"` // absent, installed, fired, or broken
	File    string    `json:"file"`
	Command string    `json:"command,omitzero"`
	Fired   time.Time `json:"fired,omitzero"` // when it last did so in this worktree
	Fault   string    `json:"fault,omitzero"`
	Changed bool      `json:"changed"`
}

// The statuses of an installation.
const (
	Absent    = "absent"
	Installed = "installed"
	Fired     = "fired"
	Broken    = "broken"
)

func (r Runtime) file(ctx context.Context, c checkout.Checkout) (string, error) {
	if !r.IsGit() {
		return r.Settings(c).Path(), nil
	}
	if !c.InGit() {
		return "", apierr.Invalid("%s is in no git repository", c.Dir)
	}
	dir, err := c.Git().Run(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks")
	return filepath.Join(dir, r.script), err
}

// Settings returns the file from which an agent in a worktree takes its hooks.
func (r Runtime) Settings(c checkout.Checkout) localfile.File {
	if r.shared {
		return localfile.File{Checkout: c, Top: c.Primary(), Name: r.settings}
	}
	return localfile.File{Checkout: c, Top: c.Root, Name: r.settings}
}

func (r Runtime) readSettings(c checkout.Checkout) (*settings, error) {
	text, err := r.Settings(c).Read()
	if err != nil {
		return nil, err
	}
	s, err := parseSettings(r, text)
	if err != nil {
		return nil, r.Settings(c).Unfit(err)
	}
	return s, nil
}

// Inspect looks at the hook without running it: a repository's settings may hold any command.
func (r Runtime) Inspect(ctx context.Context, c checkout.Checkout) (Installation, error) {
	file, err := r.file(ctx, c)
	at := Installation{Runtime: r.Name, Status: Absent, File: file}
	if err != nil {
		return at, err
	}
	if r.IsGit() {
		if at.Command = r.commandInScript(file); !runnable(file) {
			at.Fault = "the script is not executable, so git skips it"
		}
	} else {
		s, err := r.readSettings(c)
		if err != nil {
			return at, err
		}
		at.Command, at.Fault = s.standing()
		if folder := filepath.Join(c.Root, filepath.Dir(r.settings)); r.needsFolder && !localfile.Exists(folder) {
			at.Fault = "there is no " + folder + ", so it is skipped in this worktree"
		}
	}
	at.Fired = marksOf(c).lastFired(r.Name)
	if at.Command == "" {
		at.Fault = ""
		return at, nil
	}
	if _, err := exec.LookPath(r.programIn(at.Command)); err != nil {
		at.Fault = "it runs " + r.programIn(at.Command) + ", which is gone"
	}
	switch {
	case at.Fault != "":
		at.Status = Broken
	case at.Fired.IsZero():
		at.Status = Installed
	default:
		at.Status = Fired
	}
	return at, nil
}

// standing returns the command that settings run the hook by, and what keeps it from working.
func (s *settings) standing() (command, fault string) {
	entries := s.entries()
	if len(entries) > 0 {
		command = entries[0].command
	}
	if len(entries) < len(s.wirings()) {
		fault = "it is missing from some of its events"
	}
	if localfile.Text(s.Tree.Find("/disableAllHooks")) == "true" {
		fault = "disableAllHooks is set in that file, and must be taken out"
	}
	return command, fault
}
