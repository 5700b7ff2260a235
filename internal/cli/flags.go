package cli

import (
	"cmp"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/record/record/ledger"
)

const rowsOnScreen = 50

// tokenFlag adds --token. The function that it returns falls back on RECORD_TOKEN, which as the
// flag's default would show in the help.
func tokenFlag(command *cobra.Command) func() string {
	token := command.Flags().String("token", "", "the claim's `token` (default: RECORD_TOKEN)")
	return func() string { return cmp.Or(*token, os.Getenv("RECORD_TOKEN")) }
}

// needFlag adds --need, which falls back on RECORD_NEED.
func needFlag(command *cobra.Command, usage string) func() string {
	need := command.Flags().String("need", "", usage+" (default: RECORD_NEED)")
	return func() string { return cmp.Or(*need, os.Getenv("RECORD_NEED")) }
}

// limitFlag adds --limit. A program gets the whole list unless it asks for less, since it would
// not see the hint that the list was cut.
func (a *app) limitFlag(command *cobra.Command) func() int {
	limit := command.Flags().Int("limit", 0, "the most rows to show, or 0 for all (default: 50 as text, else all)")
	return func() int {
		format := command.Flag("format")
		if a.json || format != nil && format.Value.String() != "text" || command.Flags().Changed("limit") {
			return *limit
		}
		return rowsOnScreen
	}
}

// reasonFlag adds --reason. The rules say where one is needed.
func reasonFlag(command *cobra.Command, reason *string) {
	command.Flags().StringVar(reason, "reason", "", "the `reason`, which goes on the record for all to read")
}

func costFlag(command *cobra.Command, cost *ledger.Amount) {
	command.Flags().Var(amountValue{cost}, "cost", "what all the work under the claim has cost; a mission charges a claim that reports nothing its whole reservation")
}

func outputFlag(command *cobra.Command, path *string) {
	command.Flags().VarP(textValue{path}, "output", "o", "the `file` to write (default: stdout)")
}

func typeFlag(command *cobra.Command, sort *string) {
	command.Flags().StringVar(sort, "type", "", "the result's `type`, such as table or figure")
}

func parentFlag(command *cobra.Command, parents *[]string, more string) {
	command.Flags().StringArrayVar(parents, "parent", nil, "an `artifact` that this is built on, by id, digest or path; repeatable"+more)
}

// answerFlags adds the flags of a short answer.
func answerFlags(command *cobra.Command, answer, source, vintage *string) {
	command.Flags().Var(textValue{answer}, "answer", "a short answer; needs --source and --vintage")
	command.Flags().StringVar(source, "source", "", "the `source` that the result rests on, such as a URL")
	command.Flags().StringVar(vintage, "vintage", "", "the edition or date of the source's data")
}

// claimFlags adds the flags that choose among needs.
func claimFlags(command *cobra.Command, req *ledger.ClaimRequest) {
	command.Flags().StringArrayVar(&req.Skills, "skill", nil, "take only needs of this `kind`; repeatable (default: any)")
	alsoSpelled(command, "skill", "kind")
	command.Flags().Var(textValue{&req.Mission}, "mission", "take only needs of this `mission`, by id or name")
	command.Flags().Var(amountValue{&req.Reserve}, "reserve", "how much of a mission's budget a claim reserves (default: the mission's)")
}

// formatFlag adds --format. The function that it returns gives the choice, and makes json mean --json.
func (a *app) formatFlag(command *cobra.Command, other string) func() (string, error) {
	format, formats := "text", []string{"text", other, "json"}
	command.Flags().Var(choiceValue{&format, formats}, "format", "the `format`: text, "+other+" or json")
	suggest(command, "format", formats...)
	return func() (string, error) {
		if a.json && format == other {
			return "", usagef("--json and --format %s both want stdout; give one of them", other)
		}
		a.json = a.json || format == "json"
		return format, nil
	}
}

func squeeze(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), "")) }

// alsoSpelled lets a flag go by the name that need post has for the same thing.
func alsoSpelled(command *cobra.Command, name, other string) {
	command.Flags().Lookup(name).Usage += "; also --" + other
	command.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, given string) pflag.NormalizedName {
		if given == other {
			return pflag.NormalizedName(name)
		}
		return pflag.NormalizedName(given)
	})
}
