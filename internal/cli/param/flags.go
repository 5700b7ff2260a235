// Package param reads the flags and arguments that several commands take.
package param

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/ledger"
)

const RowsOnScreen = 50

// TokenFlag adds --token. The function that it returns falls back on RECORD_TOKEN, which as the
// flag's default would show in the help.
func TokenFlag(command *cobra.Command) func() string {
	token := command.Flags().String("token", "", "the claim's `token` (default: RECORD_TOKEN)")
	return func() string { return cmp.Or(*token, os.Getenv("RECORD_TOKEN")) }
}

// NeedFlag adds --need, which falls back on RECORD_NEED.
func NeedFlag(command *cobra.Command, usage string) func() string {
	need := command.Flags().String("need", "", usage+" (default: RECORD_NEED)")
	return func() string { return cmp.Or(*need, os.Getenv("RECORD_NEED")) }
}

// LimitFlag adds --limit. A program gets the whole list unless it asks for less, since it would
// not see the hint that the list was cut.
func LimitFlag(a *app.App, command *cobra.Command) func() int {
	limit := command.Flags().Int("limit", 0, "the most rows to show, or 0 for all (default: 50 as text, else all)")
	return func() int {
		format := command.Flag("format")
		if a.JSON || format != nil && format.Value.String() != "text" || command.Flags().Changed("limit") {
			return *limit
		}
		return RowsOnScreen
	}
}

// ReasonFlag adds --reason. The rules say where one is needed.
func ReasonFlag(command *cobra.Command, reason *string) {
	command.Flags().StringVar(reason, "reason", "", "the `reason`, which goes on the record for all to read")
}

// KeyFlag adds --key, for the key that signs checkpoints.
func KeyFlag(command *cobra.Command, path *string) {
	command.Flags().Var(Text(path), "key", "the private key's `file`, made on first use (default: in your configuration folder)")
}

func CostFlag(command *cobra.Command, cost *ledger.Amount) {
	command.Flags().Var(Amount(cost), "cost", "what all the work under the claim has cost; a mission charges a claim that reports nothing its whole reservation")
}

func OutputFlag(command *cobra.Command, path *string) {
	command.Flags().VarP(Text(path), "output", "o", "the `file` to write (default: stdout)")
}

func TypeFlag(command *cobra.Command, sort *string) {
	command.Flags().StringVar(sort, "type", "", "the result's `type`, such as table or figure")
}

func ParentFlag(command *cobra.Command, parents *[]string, more string) {
	command.Flags().StringArrayVar(parents, "parent", nil, "an `artifact` that this is built on, by id, digest or path; repeatable"+more)
}

// AnswerFlags adds the flags of a short answer.
func AnswerFlags(command *cobra.Command, answer, source, vintage *string) {
	command.Flags().Var(Text(answer), "answer", "a short answer; needs --source and --vintage")
	command.Flags().StringVar(source, "source", "", "the `source` that the result rests on, such as a URL")
	command.Flags().StringVar(vintage, "vintage", "", "the edition or date of the source's data")
}

// MissionFlag adds --mission.
func MissionFlag(command *cobra.Command, mission *string) {
	command.Flags().Var(Text(mission), "mission", "keep to the needs of this `mission`, given by id or name")
}

// ClaimFlags adds the flags that choose among needs.
func ClaimFlags(command *cobra.Command, req *ledger.ClaimRequest) {
	command.Flags().StringArrayVar(&req.Skills, "skill", nil, "take only needs of this `kind`; repeatable (default: any)")
	AlsoSpelled(command, "skill", "kind")
	MissionFlag(command, &req.Mission)
	command.Flags().Var(Amount(&req.Reserve), "reserve", "how much of a mission's budget a claim reserves (default: the mission's)")
}

// FormatFlag adds --format. The function that it returns gives the choice, and makes json mean --json.
func FormatFlag(a *app.App, command *cobra.Command, other string) func() (string, error) {
	format, formats := "text", []string{"text", other, "json"}
	command.Flags().Var(Choice(&format, formats), "format", "the `format`: text, "+other+" or json")
	complete.Suggest(command, "format", formats...)
	return func() (string, error) {
		if a.JSON && format == other {
			return "", app.Usagef("--json and --format %s both want stdout; give one of them", other)
		}
		a.JSON = a.JSON || format == "json"
		return format, nil
	}
}

// AlsoSpelled lets a flag go by the name that need post has for the same thing.
func AlsoSpelled(command *cobra.Command, name, other string) {
	command.Flags().Lookup(name).Usage += "; also --" + other
	command.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, given string) pflag.NormalizedName {
		if given == other {
			return pflag.NormalizedName(name)
		}
		return pflag.NormalizedName(given)
	})
}
