package cli

import (
	"cmp"
	"os"
	"strings"

	"github.com/spf13/cobra"
)

const rowsOnScreen = 50

// tokenFlag adds --token. The function that it returns falls back on RECORD_TOKEN, which as the
// flag's default would show in the help.
func tokenFlag(command *cobra.Command) func() string {
	token := command.Flags().String("token", "", "the claim's token (default: RECORD_TOKEN)")
	return func() string { return cmp.Or(*token, os.Getenv("RECORD_TOKEN")) }
}

// needFlag adds --need, which falls back on RECORD_NEED.
func needFlag(command *cobra.Command) func() string {
	need := command.Flags().String("need", "", "the need's id (default: RECORD_NEED)")
	return func() string { return cmp.Or(*need, os.Getenv("RECORD_NEED")) }
}

// limitFlag adds --limit. A program gets the whole list unless it asks for less, since it would
// not see the hint that the list was cut.
func (a *app) limitFlag(command *cobra.Command) func() int {
	limit := command.Flags().Int("limit", 0, "the most rows to show, or 0 for all (default 50; all with --json)")
	return func() int {
		if a.json || command.Flags().Changed("limit") {
			return *limit
		}
		return rowsOnScreen
	}
}

func squeeze(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), "")) }
