// Package cli is the record command. Each command is one file, which registers itself.
package cli

import (
	"bufio"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// The groups of record --help, in order.
const (
	groupAudit    = "audit"
	groupWork     = "work"
	groupRead     = "read"
	groupContest  = "contest"
	groupMissions = "missions"
	groupAgents   = "agents"
	groupKeep     = "keep"
)

var groups = []*cobra.Group{
	{ID: groupAudit, Title: "Audit, lineage and manifests:"},
	{ID: groupWork, Title: "Share work:"},
	{ID: groupRead, Title: "Read the ledger:"},
	{ID: groupContest, Title: "Contest results:"},
	{ID: groupMissions, Title: "Run workers and missions:"},
	{ID: groupAgents, Title: "Agents in one repository:"},
	{ID: groupKeep, Title: "Keep a ledger:"},
}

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
	a := &app{stdout: bufio.NewWriter(os.Stdout)}
	command, err := a.root().ExecuteContextC(untilSignal())
	if !a.started && err != nil {
		// Flags may not have been read as far as --json.
		a.json = a.json || slices.Contains(os.Args, "--json")
		err = usagef("%s; see: %s --help", strings.Join(strings.Fields(err.Error()), " "), command.CommandPath())
	}
	return a.finish(err)
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "record",
		Short: "A hash-chained ledger of artifacts and their lineage, for sharing work with no manager",
		Example: `  record init
  record add results.csv --for "first measurements"
  record verify`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	flags := root.PersistentFlags()
	flags.StringVar(&a.location, "ledger", "", "the ledger to use (default: RECORD_LEDGER, else the nearest one)")
	flags.StringVar(&a.actor, "as", "", "the actor to write as (default: RECORD_ACTOR, else the login name)")
	flags.StringVar(&a.requestID, "request-id", "", "an id that makes a write safe to retry")
	flags.BoolVar(&a.json, "json", false, "print one JSON value")

	for _, group := range groups {
		for _, registered := range commands {
			if registered.group != group.ID {
				continue
			}
			if !root.ContainsGroup(group.ID) {
				root.AddGroup(group)
			}
			command := registered.build(a)
			command.GroupID = group.ID
			a.noteStart(command)
			root.AddCommand(command)
		}
	}
	return root
}

// noteStart tells a command's own errors from cobra's, which are all about usage.
func (a *app) noteStart(command *cobra.Command) {
	if run := command.RunE; run != nil {
		command.RunE = func(command *cobra.Command, args []string) error {
			a.started = true
			return run(command, args)
		}
	}
	for _, sub := range command.Commands() {
		a.noteStart(sub)
	}
}

// family is a command that only holds others.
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
	command.AddCommand(members...)
	return command
}
