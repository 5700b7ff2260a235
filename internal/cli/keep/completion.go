package keep

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
)

func Completion(a *app.App) *cobra.Command {
	shells := []string{"bash", "zsh", "fish", "powershell"}
	return &cobra.Command{
		Use:   "completion bash|zsh|fish|powershell",
		Short: "Print the script that completes commands, flags and ids in a shell",
		Long: `Print the script that completes commands, flags and ids in a shell. Load it from the shell's
start-up file. In bash it needs the package bash-completion, and in zsh compinit.`,
		Example: `  source <(record completion bash)
  record completion fish > ~/.config/fish/completions/record.fish`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.OneOf(shells...)),
		RunE: func(command *cobra.Command, args []string) (err error) {
			var script strings.Builder
			root, shell := command.Root(), app.Squeeze(args[0])
			switch shell {
			case "bash":
				err = root.GenBashCompletionV2(&script, true)
			case "zsh":
				err = root.GenZshCompletion(&script)
			case "fish":
				err = root.GenFishCompletion(&script, true)
			case "powershell":
				err = root.GenPowerShellCompletionWithDesc(&script)
			default:
				err = app.Usagef("there is no script for the shell %.40q; choose from %s", args[0], app.Listed(shells))
			}
			if err != nil {
				return err
			}
			return a.Answer(struct {
				Shell  string `json:"shell"`
				Script string `json:"script"`
			}{shell, script.String()}, func() { fmt.Fprint(a.Stdout, script.String()) })
		},
	}
}
