package app

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// Family is a command that only holds others. Its examples are the first of each.
func Family(name, summary string, members ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{
		Use: name, Short: summary, Annotations: map[string]string{familyMark: "yes"},
		// Without these cobra would answer a misspelt member with help and exit 0.
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if wantsJSON, _ := command.Flags().GetBool("json"); wantsJSON {
				return Usagef("name a subcommand; see: %s --help", command.CommandPath())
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

const familyMark = "family"

// IsFamily reports whether a command does nothing but hold its members.
func IsFamily(command *cobra.Command) bool {
	return command.Annotations[familyMark] != ""
}

func Members(command *cobra.Command) []*cobra.Command {
	return slices.DeleteFunc(slices.Clone(command.Commands()), func(sub *cobra.Command) bool { return sub.Hidden })
}
