package agents

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/agent/checkout"
	"github.com/record/record/internal/agent/hook"
	"github.com/record/record/internal/agent/setup"
	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/text/address"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/ledger"
)

const pauseUsage = "deny the first write of each file in another's scope, and let the retry through"

func Hook(a *app.App) *cobra.Command {
	return app.Family("hook", "Warn agents before they write into another's scope", hookInstallCommand(a), hookUninstallCommand(a), hookRunCommand(a))
}

func aRuntime() complete.Completer {
	var names []string
	for _, r := range hook.Runtimes {
		names = append(names, r.Name)
	}
	return complete.OneOf(names...)
}

func installerHere(a *app.App) (in setup.Installer, err error) {
	in.Warn = func(err error) { a.Hint("warning: %v", err) }
	if in.Checkout, err = checkout.At("."); err == nil {
		in.Program, err = hook.Program()
	}
	return in, err
}

// runtimeHere finds the runtime that an argument names.
func runtimeHere[R any](a *app.App, named func(string) (R, error), name string) (R, setup.Installer, error) {
	r, err := named(name)
	if err != nil {
		return r, setup.Installer{}, app.Usagef("%v", err)
	}
	in, err := installerHere(a)
	return r, in, err
}

// furnishWorktree answers git's post-checkout hook. A checkout from no commit is that of a new worktree.
func furnishWorktree(ctx context.Context, a *app.App, from string) error {
	if strings.Trim(from, "0") != "" {
		return nil
	}
	in, err := installerHere(a)
	if err != nil {
		return err
	}
	return in.Furnish(ctx)
}

func hookInstallCommand(a *app.App) *cobra.Command {
	command := &cobra.Command{
		Use:   "install claude|codex|gemini|git",
		Short: "Add the hook to a runtime's settings for this repository",
		Long: `Add the hook, keeping all other settings, and try it on a sample edit. It is safe to repeat. An
agent's hook also runs record prime when the agent starts. record doctor says whether it has fired.

An agent's hook serves every worktree of the repository, including those that you make later.`,
		Example:           "  record hook install claude\n  record hook install git --pause",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, aRuntime()),
	}
	pause := command.Flags().Bool("pause", false, pauseUsage)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		r, in, err := runtimeHere(a, hook.Named, args[0])
		if err != nil {
			return err
		}
		at, err := in.InstallHook(ctx, r, *pause)
		if err != nil {
			return err
		}
		if err = r.Try(ctx, at.Command); at.Fault != "" {
			err = errors.New(at.Fault)
		}
		if err != nil {
			return apierr.New(ledger.Failed, "hook-failed", "the hook is in %s, but does not work: %v", at.File, err)
		}
		defer adviseOnHook(a, r, at, l)
		return a.Answer(at, func() {
			a.Printf("%s %s\n", map[bool]string{true: "installed the hook in", false: "the hook was already in"}[at.Changed], at.File)
			a.Printf("tried it on a sample edit, and it warned as it should\n")
		})
	})
	return command
}

func adviseOnHook(a *app.App, r hook.Runtime, at hook.Installation, l *ledger.Ledger) {
	_ = a.Stdout.Flush()
	if at.Status != hook.Fired && !r.IsGit() {
		a.Hint("next: %s. Then check with: record doctor", r.Trust)
	}
	if r.Name == "codex" && !address.IsURL(l.Location()) {
		a.Hint("Codex's sandbox keeps .git read-only. For the agent's own record commands, add to its config.toml:")
		a.Hint("  [sandbox_workspace_write]\n  writable_roots = [%q]", l.Location())
	}
	if a.Location != "" {
		a.Hint("the hook does not keep --ledger: set RECORD_LEDGER where the agent runs")
	}
}

func hookUninstallCommand(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use: "uninstall claude|codex|gemini|git", Short: "Take the hook out again", Example: "  record hook uninstall claude", Args: cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, aRuntime()),
		RunE: func(command *cobra.Command, args []string) error {
			r, in, err := runtimeHere(a, hook.Named, args[0])
			if err != nil {
				return err
			}
			at, err := in.UninstallHook(command.Context(), r)
			return a.AnswerUnless(err, at, func() {
				a.Printf("%s %s\n", map[bool]string{true: "removed the hook from", false: "there was no hook in"}[at.Changed], at.File)
			})
		},
	}
}

func hookRunCommand(a *app.App) *cobra.Command {
	command := &cobra.Command{
		Use:   "run claude|codex|gemini|git|worktree",
		Short: "Answer a runtime's hook call; the runtime runs this",
		Long: `Read a runtime's JSON from stdin and answer in its format; for git, check the staged files. The exit
code is 0 whatever goes wrong, since 2 would block the agent's edit. A paused commit gives 3.

As record hook run worktree, it gives this worktree the hooks and MCP entries that the others have.`,
		Example:            `  echo '{"tool_name":"Write","tool_input":{"file_path":"src/a.go"}}' | record hook run claude`,
		ValidArgsFunction:  complete.Args(a, aRuntime()),
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
	}
	pause := command.Flags().Bool("pause", false, pauseUsage)
	shrug := func(err error) error {
		if err != nil {
			a.Hint("record hook: %s", address.Scrub(err.Error()))
		}
		return nil
	}
	command.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return shrug(err) })
	command.RunE = func(command *cobra.Command, args []string) error {
		if args = append(args, "", ""); args[0] == hook.NewWorktree.Name {
			return shrug(furnishWorktree(command.Context(), a, args[1]))
		}
		r, err := hook.Named(args[0])
		if err != nil {
			return shrug(err)
		}
		code, err := hook.Run(command.Context(), hook.Call{
			Runtime: r, Pause: *pause, Location: a.Location, Actor: a.Actor, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
		})
		_ = shrug(err)
		return app.ExitCode(code)
	}
	return command
}
