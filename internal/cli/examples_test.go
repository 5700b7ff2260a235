package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/testenv"
)

// allCommands lists every command below record, each family before its members.
func allCommands() (all []*cobra.Command) {
	for _, command := range app.Members(newRoot(new(app.App))) {
		all = append(append(all, command), app.Members(command)...)
	}
	return all
}

func nameOf(command *cobra.Command) string {
	return strings.TrimPrefix(command.CommandPath(), "record ")
}

func examplesOf(command *cobra.Command) []string {
	return strings.Split(strings.ReplaceAll(command.Example, "\\\n", ""), "\n")
}

func TestEveryCommandHasExamplesOfItself(t *testing.T) {
	for _, command := range allCommands() {
		for _, example := range examplesOf(command) {
			if !strings.HasPrefix(example, "  ") || !strings.Contains(example, command.CommandPath()) {
				t.Errorf("%s needs an indented example that runs it, and has %q", command.CommandPath(), example)
			}
		}
	}
}

var (
	// These examples run until they are stopped, or need a server or another program.
	onlyParsed = regexp.MustCompile(`record serve|--every|--ledger \w+://|claude mcp`)
	// These speak another program's protocol on stdout, or name a format.
	notForJSON = regexp.MustCompile(`record mcp|record hook run|--format|<\(`)
)

func TestEveryExampleWorks(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "git")
	scene := t.TempDir()
	ledgertest.Check(t, os.Mkdir(filepath.Join(scene, "home"), 0o777))
	inScene(t, scene, "scene")
	for _, command := range allCommands() {
		if app.IsFamily(command) {
			continue // its examples are its members'
		}
		for i, example := range examplesOf(command) {
			t.Run(fmt.Sprint(nameOf(command), " ", i+1), func(t *testing.T) {
				t.Parallel()
				if onlyParsed.MatchString(example) {
					ledgertest.Check(t, parseOnly(strings.Fields(example[strings.LastIndex(example, "record "):])[1:]))
					return
				}
				run := func(script string) (dir string) {
					dir = t.TempDir()
					ledgertest.Check(t, os.CopyFS(dir, os.DirFS(scene)))
					inScene(t, dir, fmt.Sprintf("before %q\n%s", nameOf(command), script))
					return dir
				}
				if run(example); i == 0 && !notForJSON.MatchString(example) {
					dir := run(`record() { command record --json "$@" >../answer; }` + "\n" + example)
					checkAnswer(t, filepath.Join(dir, "answer"))
				}
			})
		}
	}
}

func inScene(t *testing.T, dir, script string) {
	t.Helper()
	const enter = `mkdir -p work; cd work; . "$REPO/internal/cli/testdata/examples.sh"`
	if out, err := RunBash(t, dir, enter+"\n"+script, "HOME="+filepath.Join(dir, "home"), "RECORD_CONFIG="+filepath.Join(dir, "home")); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

func parseOnly(words []string) error {
	command, rest, err := newRoot(new(app.App)).Find(words)
	for _, step := range []func() error{
		func() error { return command.ParseFlags(rest) },
		func() error { return command.ValidateArgs(command.Flags().Args()) },
		command.ValidateRequiredFlags,
		command.ValidateFlagGroups,
	} {
		if err == nil {
			err = step()
		}
	}
	return err
}

var memberName = regexp.MustCompile(`^[a-z][a-z0-9]*(_[a-z0-9]+)*$`)

// checkAnswer holds the output of --json to what all commands have in common.
func checkAnswer(t *testing.T, path string) {
	t.Helper()
	text, err := os.ReadFile(path)
	ledgertest.Check(t, err)
	var answer any
	ledgertest.Check(t, json.Unmarshal(text, &answer))
	var check func(name string, value any)
	check = func(name string, value any) {
		switch value := value.(type) {
		case nil:
			t.Errorf("%s is null; leave it out, or give an empty list", name)
		case []any:
			for _, item := range value {
				check(name, item)
			}
		case map[string]any:
			for member, inner := range value {
				if !memberName.MatchString(member) {
					t.Errorf("%s.%s is not in snake case", name, member)
				}
				check(name+"."+member, inner)
			}
		}
	}
	check("the answer", answer)
	things, isList := answer.([]any)
	if !isList {
		things = []any{answer}
	}
	for _, thing := range things {
		// A proof has the id of what it proves, and says nothing of how that stands now.
		object := thing.(map[string]any)
		if id, _ := object["id"].(string); app.IDLetter(id) != 0 && object["status"] == nil && object["proof"] == nil {
			t.Errorf("%s has no status", id)
		}
	}
}
