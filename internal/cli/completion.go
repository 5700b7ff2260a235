package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func init() { register(groupKeep, completionCommand) }

func completionCommand(a *app) *cobra.Command {
	shells := []string{"bash", "zsh", "fish", "powershell"}
	return &cobra.Command{
		Use:   "completion bash|zsh|fish|powershell",
		Short: "Print the script that completes commands, flags and ids in a shell",
		Long: `Print the script that completes commands, flags and ids in a shell. Load it from the shell's
start-up file. In bash it needs the package bash-completion, and in zsh compinit.`,
		Example: `  source <(record completion bash)
  record completion fish > ~/.config/fish/completions/record.fish`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeArgs(oneOf(shells...)),
		RunE: func(command *cobra.Command, args []string) (err error) {
			var script strings.Builder
			root, shell := command.Root(), squeeze(args[0])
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
				err = usagef("there is no script for the shell %.40q; choose from %s", args[0], listed(shells))
			}
			if err != nil {
				return err
			}
			return a.answer(struct {
				Shell  string `json:"shell"`
				Script string `json:"script"`
			}{shell, script.String()}, func() { fmt.Fprint(a.stdout, script.String()) })
		},
	}
}

// A completer says what the word that is being typed may become.
type completer struct {
	words  []string
	things []things
	// otherwise is what the shell does when neither fits. The zero value completes paths.
	otherwise cobra.ShellCompDirective
}

var (
	noWord   = completer{otherwise: cobra.ShellCompDirectiveNoFileComp}
	aPath    = completer{}
	aFolder  = completer{otherwise: cobra.ShellCompDirectiveFilterDirs}
	aNeed    = idOf(anyNeeds)
	aResult  = idOrPathOf(artifacts)
	aNode    = idOrPathOf(artifacts, anyNeeds)
	anyThing = idOrPathOf(artifacts, anyNeeds, claims, missions, scopes, agreements(), questions)
)

func oneOf(words ...string) completer { return completer{words: words, otherwise: noWord.otherwise} }

func idOf(kinds ...things) completer { return completer{things: kinds, otherwise: noWord.otherwise} }

func idOrPathOf(kinds ...things) completer { return completer{things: kinds} }

// byValueName completes a flag by what its help calls its value. Any other value is free text.
var byValueName = map[string]completer{
	"file": aPath, "path": aPath, "key": aPath, "folder": aFolder, "ledger": aFolder,
	"need": idOf(unfinishedNeeds), "artifact": aResult, "id": aNode, "kind": idOf(kindsOfNeed),
	"mission": idOf(missions, missionNames), "scope": idOf(ownScopes), "actor": idOf(actors), "addressee": idOf(addressees),
}

const choicesKey = "choices"

// suggest makes the shell offer words for a flag. It is for the code that reads it to check them.
func suggest(command *cobra.Command, flag string, words ...string) {
	_ = command.Flags().SetAnnotation(flag, choicesKey, words) // the tests complete every such flag
}

// completeArgs takes a completer for each argument. The last one repeats if the usage has "...".
func (a *app) completeArgs(each ...completer) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= len(each) && !strings.Contains(command.Use, "...") {
			return nil, noWord.otherwise
		}
		return a.complete(command.Context(), each[min(len(args), len(each)-1)], typed)
	}
}

// completeRest completes all flags, and keeps paths from the arguments that have no completer. It
// runs only when the shell asks, so that no other command pays for it.
func (a *app) completeRest(command *cobra.Command) {
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		name, _ := pflag.UnquoteUsage(flag)
		c, known := byValueName[name]
		if !known {
			c = oneOf(flag.Annotations[choicesKey]...)
		}
		_ = command.RegisterFlagCompletionFunc(flag.Name, func(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
			var earlier string
			if flag.Value.Type() == "stringSlice" {
				at := strings.LastIndex(typed, ",") + 1
				earlier, typed = typed[:at], typed[at:]
			}
			found, directive := a.complete(command.Context(), c, typed)
			for i := range found {
				found[i] = earlier + found[i]
			}
			return found, directive
		})
	})
	if command.ValidArgsFunction == nil {
		command.ValidArgsFunction = cobra.NoFileCompletions
	}
	for _, sub := range members(command) {
		a.completeRest(sub)
	}
}
