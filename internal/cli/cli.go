// Package cli is the record command. Each command is one file, which registers itself.
package cli

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

type registration struct {
	group string
	build func(*app) *cobra.Command
}

var commands []registration

// register adds a top-level command. Call it from init.
func register(group string, build func(*app) *cobra.Command) {
	commands = append(commands, registration{group, build})
}

// Main runs the command that os.Args names, and returns its exit code.
func Main() int {
	putOffFirstCollection()
	a := &app{stdout: bufio.NewWriter(os.Stdout)}
	root := a.root()
	if len(os.Args) > 1 && os.Args[1] == "--version" {
		root.SetArgs(append([]string{"version"}, os.Args[2:]...))
	}
	command, err := root.ExecuteContextC(untilSignal())
	if !a.started && err != nil {
		// Flags may not have been read as far as --json.
		a.json = a.json || slices.Contains(os.Args, "--json")
		err = usagef("%s; see: %s --help", plainly(err), command.CommandPath())
	}
	return a.finish(err)
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:           "record",
		Short:         "A hash-chained ledger of artifacts and their lineage, for sharing work with no manager",
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRun: func(command *cobra.Command, _ []string) {
			if command.Name() == cobra.ShellCompRequestCmd {
				a.completeRest(command.Root())
			}
		},
	}
	root.SetHelpFunc(func(command *cobra.Command, _ []string) { fmt.Fprint(a.stdout, helpText(command)) })
	flags := root.PersistentFlags()
	flags.StringVar(&a.location, "ledger", "", "the `ledger`'s folder or URL (default: RECORD_LEDGER, else the nearest)")
	flags.StringVar(&a.actor, "as", "", "the `actor` to write as (default: RECORD_ACTOR, else the login name)")
	flags.StringVar(&a.requestID, "request-id", "", "a `name` for this write, which makes it safe to retry")
	flags.BoolVar(&a.json, "json", false, "print one JSON value")

	for _, group := range groups {
		root.AddGroup(&cobra.Group{ID: group.id, Title: group.title})
	}
	for _, registered := range commands {
		command := registered.build(a)
		command.GroupID = registered.group
		a.noteStart(command)
		if root.AddCommand(command); command.Name() == "help" {
			root.SetHelpCommand(command)
		}
	}
	return root
}

// noteStart tells a command's own errors from cobra's, which are all about usage, and words those.
func (a *app) noteStart(command *cobra.Command) {
	if run := command.RunE; run != nil {
		command.RunE = func(command *cobra.Command, args []string) error {
			a.started = true
			return run(command, args)
		}
	}
	if check := command.Args; check != nil && !command.HasSubCommands() {
		command.Args = checkArgs(check)
	}
	for _, sub := range command.Commands() {
		a.noteStart(sub)
	}
}

// family is a command that only holds others. Its examples are the first of each.
func family(name, summary string, members ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{
		Use: name, Short: summary,
		// Without these cobra would answer a misspelt member with help and exit 0.
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if wantsJSON, _ := command.Flags().GetBool("json"); wantsJSON {
				return usagef("name a subcommand; see: %s --help", command.CommandPath())
			}
			return command.Help()
		},
	}
	var examples []string
	for _, member := range members {
		first, _, _ := strings.Cut(member.Example, "\n")
		examples = append(examples, first)
	}
	command.Example = strings.Join(examples, "\n")
	command.AddCommand(members...)
	return command
}
