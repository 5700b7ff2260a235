package cli

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
)

// helpWidth is the most columns that a line of help takes.
const helpWidth = 100

func helpCommand(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:     "help [COMMAND...]",
		Short:   "Explain a command",
		Example: "  record help verify\n  record help need post",
		ValidArgsFunction: func(command *cobra.Command, args []string, typed string) (names []string, _ cobra.ShellCompDirective) {
			if parent, rest, err := command.Root().Find(args); err == nil && len(rest) == 0 {
				for _, sub := range app.Members(parent) {
					if strings.HasPrefix(sub.Name(), typed) {
						names = append(names, cobra.CompletionWithDesc(sub.Name(), sub.Short))
					}
				}
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(command *cobra.Command, args []string) error {
			topic, rest, err := command.Root().Find(args)
			if err != nil || len(rest) > 0 && topic.HasSubCommands() {
				return app.Usagef("there is no command %q; see: %s --help", strings.Join(args, " "), topic.CommandPath())
			}
			text := helpText(topic)
			return a.Answer(struct {
				Command string `json:"command"`
				Text    string `json:"text"`
			}{topic.CommandPath(), text}, func() { fmt.Fprint(a.Stdout, text) })
		},
	}
}

func helpText(command *cobra.Command) string {
	if !command.HasParent() {
		return overview(command)
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%s\n\nUsage:\n  %s\n", cmp.Or(command.Long, command.Short+"."), synopsis(command))
	if command.HasSubCommands() {
		out.WriteString("\nCommands:\n" + summaries(app.Members(command)))
	}
	fmt.Fprintf(&out, "\nExamples:\n%s\n", command.Example)
	if flags := flagsText(command); flags != "" {
		out.WriteString("\nFlags:\n" + flags)
	}
	out.WriteString("\nFor --as, --json, --ledger and --request-id, which every command takes: record --help\n")
	return out.String()
}

func overview(root *cobra.Command) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s.\n\nUsage: %s   To see it work: record demo   To begin: record init\n", root.Short, synopsis(root))
	brief := false
	for _, group := range groups() {
		everyday, others := make([]*cobra.Command, len(group.everyday)), []string(nil)
		for _, command := range app.Members(root) {
			if at := slices.Index(group.everyday, command.Name()); at >= 0 {
				everyday[at] = command
			} else if command.GroupID == group.title {
				others = append(others, command.Name())
			}
		}
		if !brief {
			out.WriteString("\n")
		}
		if brief = len(everyday) == 0; brief {
			out.WriteString(wrapped(fmt.Sprintf("%-22s", group.title+":"), others))
		} else {
			out.WriteString(group.title + ":\n" + summaries(everyday) + wrapped("  Also:", others))
		}
	}
	fmt.Fprintf(&out, "\nFlags of every command:\n%s\nFor a command's flags and examples: record COMMAND --help\n", flagsText(root))
	return out.String()
}

func synopsis(command *cobra.Command) string {
	if app.IsFamily(command) || !command.HasParent() {
		return command.CommandPath() + " COMMAND"
	}
	return command.Parent().CommandPath() + " " + command.Use
}

func summaries(commands []*cobra.Command) string {
	var out strings.Builder
	for _, command := range commands {
		fmt.Fprintf(&out, "  %-11s %s\n", command.Name(), command.Short)
	}
	return out.String()
}

// flagsText leaves out --help, which the reader has found.
func flagsText(command *cobra.Command) string {
	flags := command.LocalFlags()
	_ = flags.MarkHidden("help") // it exists only on the command that runs
	return regexp.MustCompile(quotedDefault).ReplaceAllString(flags.FlagUsagesWrapped(helpWidth), "$1$2)")
}

// quotedDefault is how pflag writes the default of a string, and of nothing else.
const quotedDefault = `(\(default\s+)"([^"]*)"\)`

// wrapped lists names after a label, and goes on below the first name.
func wrapped(label string, names []string) (text string) {
	line := label
	for _, word := range strings.Fields(app.Listed(names)) {
		if len(line)+1+len(word) > helpWidth {
			text, line = text+line+"\n", strings.Repeat(" ", len(label))
		}
		line += " " + word
	}
	return text + line + "\n"
}
