package setup

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/record/record/internal/agent/checkout"
	"github.com/record/record/internal/agent/hook"
	"github.com/record/record/internal/agent/localfile"
	"github.com/record/record/internal/agent/mcpentry"
)

// An Installer works on a worktree, and then on the others of its repository.
type Installer struct {
	checkout.Checkout
	Program string
	// Warn is told what could not be done for other worktrees, which does not undo the rest.
	Warn func(error)
}

// InstallHook adds a runtime's hook.
func (in Installer) InstallHook(ctx context.Context, r hook.Runtime, pause bool) (at hook.Installation, err error) {
	err = in.amend(ctx, func(p plan) error {
		if at, err = r.Install(ctx, in.Checkout, in.Program, pause); err != nil {
			return err
		}
		if p.Hooks[r.Name] = (hookOptions{pause}); r.PerWorktree() {
			in.elsewhere(func(c checkout.Checkout) error { return in.furnishHook(ctx, c, r, pause) })
		}
		return nil
	})
	return at, err
}

// UninstallHook takes it out.
func (in Installer) UninstallHook(ctx context.Context, r hook.Runtime) (at hook.Installation, err error) {
	err = in.amend(ctx, func(p plan) error {
		if delete(p.Hooks, r.Name); r.PerWorktree() {
			defer in.elsewhere(func(c checkout.Checkout) error {
				_, err := r.Uninstall(ctx, c)
				return err
			})
		}
		at, err = r.Uninstall(ctx, in.Checkout)
		return err
	})
	return at, err
}

// InstallMCP adds a runtime's entry for a ledger.
func (in Installer) InstallMCP(ctx context.Context, r mcpentry.Runtime, pin mcpentry.Pin) (at mcpentry.Entry, err error) {
	err = in.amend(ctx, func(p plan) error {
		if at, err = r.Install(in.Checkout, in.Program, pin); err != nil {
			return err
		}
		p.MCP[r.Name] = pin
		in.elsewhere(func(c checkout.Checkout) error { return in.furnishMCP(ctx, c, r, pin) })
		return nil
	})
	return at, err
}

// UninstallMCP takes it out.
func (in Installer) UninstallMCP(ctx context.Context, r mcpentry.Runtime) (at mcpentry.Entry, err error) {
	err = in.amend(ctx, func(p plan) error {
		delete(p.MCP, r.Name)
		defer in.elsewhere(func(c checkout.Checkout) error {
			_, err := r.Uninstall(c)
			return err
		})
		at, err = r.Uninstall(in.Checkout)
		return err
	})
	return at, err
}

// Furnish gives a new worktree what is installed in the others.
func (in Installer) Furnish(ctx context.Context) error {
	p, err := readPlan(in.Checkout)
	for _, r := range hook.Runtimes {
		if options, installed := p.Hooks[r.Name]; installed && r.PerWorktree() {
			err = errors.Join(err, in.furnishHook(ctx, in.Checkout, r, options.Pause))
		}
	}
	for _, r := range mcpentry.Runtimes {
		if pin, installed := p.MCP[r.Name]; installed {
			err = errors.Join(err, in.furnishMCP(ctx, in.Checkout, r, pin))
		}
	}
	return err
}

func (in Installer) furnishHook(ctx context.Context, c checkout.Checkout, r hook.Runtime, pause bool) error {
	if file := r.Settings(c); file.Top != c.Root {
		return r.Signpost(c, true)
	} else if file.Tracked(ctx) {
		if at, _ := r.Inspect(ctx, c); at.Command == "" {
			return leftAlone(file, "record hook install "+r.Name)
		}
		return nil
	}
	_, err := r.Install(ctx, c, in.Program, pause)
	return err
}

func (in Installer) furnishMCP(ctx context.Context, c checkout.Checkout, r mcpentry.Runtime, pin mcpentry.Pin) error {
	if file := r.Settings(c); file.Tracked(ctx) {
		if at, _ := r.Inspect(c); at.Ledger != pin.ID || at.IsElsewhere(pin.Location) {
			return leftAlone(file, "record mcp install "+r.Name)
		}
		return nil
	}
	_, err := r.Install(c, in.Program, pin)
	return err
}

// leftAlone is for a file that whoever works there would commit without knowing that it had changed.
func leftAlone(file localfile.File, command string) error {
	return fmt.Errorf("git tracks %s, so it is left as it is; to change it, run this in that worktree: %s", file.Path(), command)
}

func (in Installer) elsewhere(do func(checkout.Checkout) error) {
	for _, c := range in.Worktrees()[1:] {
		if err := do(c); err != nil {
			in.Warn(err)
		}
	}
}

// amend changes the plan, and has git announce new worktrees for as long as the plan has anything for them.
func (in Installer) amend(ctx context.Context, change func(plan) error) error {
	p, err := readPlan(in.Checkout)
	if err == nil {
		err = change(p)
	}
	if err == nil {
		err = p.save(in.Checkout)
	}
	if err != nil || !in.InGit() {
		return err
	}
	if err := in.wireNewWorktrees(ctx, p.perWorktree()); err != nil {
		in.Warn(fmt.Errorf("a worktree that is made later needs the install repeated: %w", err))
	}
	return nil
}

func (in Installer) wireNewWorktrees(ctx context.Context, on bool) error {
	at, err := hook.NewWorktree.Inspect(ctx, in.Checkout)
	switch {
	case err != nil || !on && at.Command == "":
	case !on:
		_, err = hook.NewWorktree.Uninstall(ctx, in.Checkout)
	default:
		name, _ := filepath.Rel(in.Root, at.File)
		if at.Command == "" && (localfile.File{Checkout: in.Checkout, Top: in.Root, Name: name}).Tracked(ctx) {
			return fmt.Errorf(`git tracks %s, so it is left as it is; you can add this line to it: record hook run worktree "$1" || true`, at.File)
		}
		_, err = hook.NewWorktree.Install(ctx, in.Checkout, in.Program, false)
	}
	return err
}
