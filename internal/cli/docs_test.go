package cli

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/testenv"
)

var rewriteReference = flag.Bool("rewrite-reference", false, "write docs/commands.md anew")

const howToRewrite = "go test ./internal/cli -run Reference -rewrite-reference"

func TestTheCommandReferenceIsUpToDate(t *testing.T) {
	path, want := filepath.Join(testenv.Root(), "docs", "commands.md"), reference()
	if *rewriteReference {
		ledgertest.Check(t, os.WriteFile(path, []byte(want), 0o666))
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("docs/commands.md is not what the commands say; write it anew with: %s", howToRewrite)
	}
}

func reference() string {
	var index, pages strings.Builder
	root := newRoot(new(app.App))
	for _, group := range groups() {
		fmt.Fprintf(&pages, "\n## %s\n", group.title)
		var links []string
		for _, command := range app.Members(root) {
			if command.GroupID == group.title {
				links = append(links, fmt.Sprintf("[%s](#record-%[1]s)", command.Name()))
				pages.WriteString(referenceOf(command, "###"))
			}
		}
		fmt.Fprintf(&index, "| %s | %s |\n", group.title, app.Listed(links))
	}
	return fmt.Sprintf("# Commands\n\n<!-- Made from the commands' help by: %s -->\n\n"+
		"This is what `record COMMAND --help` prints. All commands share their [JSON and exit codes](reference/scripting.md),\n"+
		"and ids and flags' values [complete in the shell](install.md#completions).\n\n| Task | Commands |\n|---|---|\n%s\nEvery command takes:\n\n```text\n%s```\n%s",
		howToRewrite, &index, flagsText(root), &pages)
}

func referenceOf(command *cobra.Command, level string) string {
	text := fmt.Sprintf("\n%s %s\n\n%s.\n", level, command.CommandPath(), command.Short)
	var members string
	for _, sub := range app.Members(command) {
		members += referenceOf(sub, level+"#")
	}
	if app.IsFamily(command) {
		return text + members
	}
	text += "\n```text\n" + synopsis(command) + "\n"
	if command.Long != "" {
		text += "\n" + command.Long + "\n"
	}
	if flags := flagsText(command); flags != "" {
		text += "\n" + flags
	}
	return text + "\nExamples:\n" + command.Example + "\n```\n" + members
}

// mention matches a command line in backquotes, or at the start of a line of an example.
var mention = regexp.MustCompile("(?m)`record ([a-z][^`]*)`|^(?:\\$ )?record ([a-z].*)$")

// loneFlag matches a flag that is named without its command, as in a table.
var loneFlag = regexp.MustCompile("[ (]`(?:… )?--([a-z][a-z-]*)")

func TestTheManualNamesOnlyCommandsAndFlagsThatExist(t *testing.T) {
	root, pages := newRoot(new(app.App)), testenv.Manual(t)
	checked, commands := 0, allCommands()
	for page, text := range pages {
		for _, match := range loneFlag.FindAllStringSubmatch(text, -1) {
			if !slices.ContainsFunc(commands, func(command *cobra.Command) bool { return command.Flag(match[1]) != nil }) {
				t.Errorf("%s: no command has the flag --%s", page, match[1])
			}
		}
		for i, part := range strings.Split(text, "```") {
			for _, match := range mention.FindAllStringSubmatch(part, -1) {
				if inBlock := i%2 == 1; !inBlock && match[1] == "" {
					continue
				}
				checked++
				if err := checkMention(root, match[1]+match[2]); err != nil {
					t.Errorf("%s: %s: %v", page, match[0], err)
				}
			}
		}
	}
	if checked < len(pages) {
		t.Errorf("found only %d command lines", checked)
	}
}

var (
	nested    = regexp.MustCompile(`"[^"]*"|'[^']*'|( -- | [|#>] | && ).*`)
	flagWords = regexp.MustCompile(`[ \[](--?)([a-z][a-z-]*)`)
)

func checkMention(root *cobra.Command, line string) error {
	line = nested.ReplaceAllString(line, "")
	command, rest, err := root.Find(strings.Fields(line))
	if err != nil {
		return err
	}
	if command.HasSubCommands() && len(rest) > 0 && memberName.MatchString(rest[0]) {
		return fmt.Errorf("%s has no command %s", command.CommandPath(), rest[0])
	}
	for _, word := range flagWords.FindAllStringSubmatch(line, -1) {
		short := word[1] == "-" && len(word[2]) == 1 && command.Flags().ShorthandLookup(word[2]) != nil
		if !short && word[2] != "help" && command.Flag(word[2]) == nil {
			return fmt.Errorf("%s has no flag %s", command.CommandPath(), word[1]+word[2])
		}
	}
	return nil
}
