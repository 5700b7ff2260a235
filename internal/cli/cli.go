// Package cli is the record command. Each group of commands has a package below this one, and
// commands.go lists them all.
package cli

import (
	"bufio"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/runner/proc"
)

// Main runs the command that os.Args names, and returns its exit code.
func Main() int {
	proc.Guard()
	app.PutOffFirstCollection()
	a := &app.App{Stdout: bufio.NewWriter(os.Stdout)}
	root := newRoot(a)
	if len(os.Args) > 1 && os.Args[1] == "--version" {
		root.SetArgs(append([]string{"version"}, os.Args[2:]...))
	}
	command, err := root.ExecuteContextC(app.UntilSignal())
	if !a.Started && err != nil {
		// Flags may not have been read as far as --json.
		a.JSON = a.JSON || slices.Contains(os.Args, "--json")
		err = app.Usagef("%s; see: %s --help", plainly(err), command.CommandPath())
	}
	return a.Finish(err)
}

func newRoot(a *app.App) *cobra.Command {
	root := &cobra.Command{
		Use:           "record",
		Short:         "A hash-chained ledger of artifacts and their lineage, for sharing work with no manager",
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRun: func(command *cobra.Command, _ []string) {
			if command.Name() == cobra.ShellCompRequestCmd {
				complete.Rest(a, command.Root())
			}
		},
	}
	root.SetHelpFunc(func(command *cobra.Command, _ []string) { fmt.Fprint(a.Stdout, helpText(command)) })
	flags := root.PersistentFlags()
	flags.StringVar(&a.Location, "ledger", "", "the `ledger`'s folder or URL (default: RECORD_LEDGER, else the nearest)")
	flags.StringVar(&a.Actor, "as", "", "the `actor` to write as (default: RECORD_ACTOR, else the login name)")
	flags.StringVar(&a.RequestID, "request-id", "", "a `name` for this write, which makes it safe to retry")
	flags.BoolVar(&a.JSON, "json", false, "print one JSON value")

	for _, group := range groups() {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, build := range group.commands {
			command := build(a)
			command.GroupID = group.title
			noteStart(a, command)
			if root.AddCommand(command); command.Name() == "help" {
				root.SetHelpCommand(command)
			}
		}
	}
	return root
}

// noteStart tells a command's own errors from cobra's, which are all about usage, and words those.
func noteStart(a *app.App, command *cobra.Command) {
	if run := command.RunE; run != nil {
		command.RunE = func(command *cobra.Command, args []string) error {
			a.Started = true
			return run(command, args)
		}
	}
	if check := command.Args; check != nil && !app.IsFamily(command) {
		command.Args = checkArgs(check)
	}
	for _, sub := range command.Commands() {
		noteStart(a, sub)
	}
}
