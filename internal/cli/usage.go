package cli

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/ledger"
)

// checkArgs words a wrong number of arguments, of which cobra gives only the counts.
func checkArgs(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if err := check(command, args); err == nil || ledger.Code(err) != "" {
			return err
		}
		for most := len(args) - 1; most >= 0; most-- {
			if check(command, args[:most]) == nil {
				return app.Usagef("%.40q is one argument too many for: %s", args[most], synopsis(command))
			}
		}
		return app.Usagef("an argument is missing from: %s", synopsis(command))
	}
}

// flagFaults are cobra's complaints about sets of flags, with the names in the first group.
var flagFaults = [][2]string{
	{`^required flag\(s\) (.*) not set$`, "give %s"},
	{`^if any flags in the group \[(.*?)\] are set none of the others can be`, "give only one of %s"},
	{`^if any flags in the group \[(.*?)\] are set they must all be set`, "give all or none of %s"},
	{`^at least one of the flags in the group \[(.*?)\] is required`, "give at least one of %s"},
}

// plainly puts an error about usage on one line, and spells flags as they are typed.
func plainly(err error) string {
	message := strings.Join(strings.Fields(err.Error()), " ")
	for _, fault := range flagFaults {
		if match := regexp.MustCompile(fault[0]).FindStringSubmatch(message); match != nil {
			names := strings.FieldsFunc(match[1], func(r rune) bool { return strings.ContainsRune(`", `, r) })
			return fmt.Sprintf(fault[1], "--"+strings.Join(names, " and --"))
		}
	}
	if unknown, suggested, ok := strings.Cut(message, " Did you mean this? "); ok {
		return unknown + "; did you mean " + strings.ReplaceAll(suggested, " ", " or ")
	}
	return message
}
