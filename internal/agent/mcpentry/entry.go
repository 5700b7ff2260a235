// Package mcpentry writes the entry by which an agent's runtime starts record mcp.
package mcpentry

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/record/record/internal/agent/checkout"
	"github.com/record/record/internal/agent/hook"
	"github.com/record/record/internal/agent/localfile"
	"github.com/record/record/internal/text/address"
)

// name is the entry's, among the runtime's servers.
const name = "record"

// A Pin names the ledger that an entry is for.
type Pin struct {
	ID       string `json:"id"`
	Location string `json:"location,omitzero"` // holds no password
	Actor    string `json:"actor,omitzero"`    // the default is that of the worktree
}

func (p Pin) args() []string {
	args := []string{"mcp", "--expect", p.ID}
	if p.Location != "" {
		args = append(args, "--expect-at", p.Location)
	}
	if p.Actor != "" {
		args = append(args, "--as", p.Actor)
	}
	return args
}

// A Runtime is a program that can start the server.
type Runtime struct {
	Name  string
	Trust string // the step without which it does not

	file   string
	format format
}

// A format is how a settings file holds the entry.
type format interface {
	// read returns the command line of the entry, or none.
	read(text []byte) ([]string, error)
	// write makes the entry run a command line, or removes it for none. It returns the same text if nothing changes.
	write(text []byte, command []string) (changed []byte, empty bool, err error)
}

// Runtimes lists them all.
var Runtimes = []Runtime{
	{Name: "claude", file: ".mcp.json", format: inJSON{"${%s:-}"}, Trust: "start Claude Code afresh, and approve the server when it asks"},
	{Name: "codex", file: ".codex/config.toml", format: inTOML{}, Trust: "start Codex afresh, and trust the project"},
	{Name: "gemini", file: ".gemini/settings.json", format: inJSON{"${%s:-}"}, Trust: "start Gemini CLI afresh, and trust the folder"},
}

// Named returns a runtime.
func Named(name string) (Runtime, error) {
	at := slices.IndexFunc(Runtimes, func(r Runtime) bool { return strings.EqualFold(r.Name, strings.TrimSpace(name)) })
	if at < 0 {
		return Runtime{}, fmt.Errorf("there is no runtime %.40q; choose from claude, codex and gemini", name)
	}
	return Runtimes[at], nil
}

// An Entry is how a runtime's entry stands in one worktree.
type Entry struct {
	Runtime  string   `json:"runtime"`
	File     string   `json:"file"`
	Command  []string `json:"command,omitempty"` // none if there is no entry
	Ledger   string   `json:"ledger,omitzero"`   // the id of the only ledger that it serves
	Location string   `json:"location,omitzero"` // and where that is
	Fault    string   `json:"fault,omitzero"`
	Changed  bool     `json:"changed"`
}

// IsElsewhere reports whether the entry names a place other than a location.
func (e Entry) IsElsewhere(location string) bool {
	return e.Location != "" && !SamePlace(e.Location, location)
}

// Settings returns the file that holds the entry for a worktree.
func (r Runtime) Settings(c checkout.Checkout) localfile.File {
	return localfile.File{Checkout: c, Top: c.Root, Name: r.file}
}

// Inspect looks at the entry without running it.
func (r Runtime) Inspect(c checkout.Checkout) (Entry, error) {
	file := r.Settings(c)
	at := Entry{Runtime: r.Name, File: file.Path()}
	text, err := file.Read()
	if err != nil {
		return at, err
	}
	if at.Command, err = r.format.read(text); err != nil {
		return at, file.Unfit(err)
	}
	if !isOurs(at.Command) {
		at.Command = nil
		return at, nil
	}
	if _, err := exec.LookPath(at.Command[0]); err != nil {
		at.Fault = "it runs " + at.Command[0] + ", which is gone"
	}
	at.Ledger, at.Location = valueOf(at.Command, "--expect"), address.Public(valueOf(at.Command, "--expect-at"))
	return at, nil
}

// Install makes the entry start a program on one ledger, and leaves all other settings as they are.
func (r Runtime) Install(c checkout.Checkout, program string, pin Pin) (Entry, error) {
	at, err := r.Inspect(c)
	if err != nil {
		return at, err
	}
	if pin.Actor == "" {
		pin.Actor = valueOf(at.Command, "--as")
	}
	return r.rewrite(c, append([]string{program}, pin.args()...))
}

// Uninstall takes the entry out.
func (r Runtime) Uninstall(c checkout.Checkout) (Entry, error) {
	if at, err := r.Inspect(c); err != nil || at.Command == nil {
		return at, err
	}
	return r.rewrite(c, nil)
}

func (r Runtime) rewrite(c checkout.Checkout, command []string) (Entry, error) {
	file := r.Settings(c)
	before, err := file.Read()
	if err != nil {
		return Entry{}, err
	}
	if had, _ := r.format.read(before); had != nil && !isOurs(had) {
		return Entry{}, file.Unfit(fmt.Errorf("its server %q does more than run record mcp, and must be renamed or removed", name))
	}
	after, empty, err := r.format.write(before, command)
	if err != nil {
		return Entry{}, file.Unfit(err)
	}
	changed := !slices.Equal(before, after)
	if changed {
		if err := file.Save(after, empty); err != nil {
			return Entry{}, err
		}
	}
	at, err := r.Inspect(c)
	at.Changed = changed
	return at, err
}

func isOurs(command []string) bool {
	return len(command) > 1 && hook.IsProgram(command[0]) && command[1] == "mcp"
}

func valueOf(command []string, flag string) string {
	for i, word := range command {
		if value, joined := strings.CutPrefix(word, flag+"="); joined {
			return value
		}
		if word == flag && i+1 < len(command) {
			return command[i+1]
		}
	}
	return ""
}
