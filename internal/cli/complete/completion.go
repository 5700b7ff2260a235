package complete

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/record/record/internal/cli/app"
)

// A Completer says what the word that is being typed may become.
type Completer struct {
	words  []string
	things []Things
	// otherwise is what the shell does when neither fits. The zero value completes paths.
	otherwise cobra.ShellCompDirective
}

var (
	NoWord   = Completer{otherwise: cobra.ShellCompDirectiveNoFileComp}
	Path     = Completer{}
	Folder   = Completer{otherwise: cobra.ShellCompDirectiveFilterDirs}
	Need     = IDOf(anyNeeds)
	Result   = IDOrPathOf(Artifacts)
	Node     = IDOrPathOf(Artifacts, anyNeeds)
	AnyThing = IDOrPathOf(Artifacts, anyNeeds, claims, Missions, scopes, Agreements(), Questions)
)

func OneOf(words ...string) Completer { return Completer{words: words, otherwise: NoWord.otherwise} }

func IDOf(kinds ...Things) Completer { return Completer{things: kinds, otherwise: NoWord.otherwise} }

func IDOrPathOf(kinds ...Things) Completer { return Completer{things: kinds} }

// byValueName completes a flag by what its help calls its value. Any other value is free text.
var byValueName = map[string]Completer{
	"file": Path, "path": Path, "key": Path, "folder": Folder, "ledger": Folder,
	"need": IDOf(UnfinishedNeeds), "artifact": Result, "id": Node, "kind": IDOf(kindsOfNeed),
	"mission": IDOf(Missions, MissionNames), "scope": IDOf(OwnScopes), "actor": IDOf(Actors), "addressee": IDOf(addressees),
}

const choicesKey = "choices"

// Suggest makes the shell offer words for a flag. It is for the code that reads it to check them.
func Suggest(command *cobra.Command, flag string, words ...string) {
	_ = command.Flags().SetAnnotation(flag, choicesKey, words) // the tests complete every such flag
}

// Args takes a completer for each argument. The last one repeats if the usage has "...".
func Args(a *app.App, each ...Completer) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= len(each) && !strings.Contains(command.Use, "...") {
			return nil, NoWord.otherwise
		}
		return Offers(command.Context(), a, each[min(len(args), len(each)-1)], typed)
	}
}

// Rest completes all flags, and keeps paths from the arguments that have no completer. It
// runs only when the shell asks, so that no other command pays for it.
func Rest(a *app.App, command *cobra.Command) {
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		name, _ := pflag.UnquoteUsage(flag)
		c, known := byValueName[name]
		if !known {
			c = OneOf(flag.Annotations[choicesKey]...)
		}
		_ = command.RegisterFlagCompletionFunc(flag.Name, func(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
			var earlier string
			if flag.Value.Type() == "stringSlice" {
				at := strings.LastIndex(typed, ",") + 1
				earlier, typed = typed[:at], typed[at:]
			}
			found, directive := Offers(command.Context(), a, c, typed)
			for i := range found {
				found[i] = earlier + found[i]
			}
			return found, directive
		})
	})
	if command.ValidArgsFunction == nil {
		command.ValidArgsFunction = cobra.NoFileCompletions
	}
	for _, sub := range app.Members(command) {
		Rest(a, sub)
	}
}
