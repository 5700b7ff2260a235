package cli

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/audit"
	"github.com/record/record/internal/text/termtext"
	"github.com/record/record/ledger"
	"github.com/record/record/lineage"
)

func TestTheOverviewFitsAScreenAndNamesEveryCommand(t *testing.T) {
	root := newRoot(new(app.App))
	text := helpText(root)
	if lines := strings.Count(text, "\n"); lines > 45 {
		t.Errorf("record --help has %d lines", lines)
	}
	var listing []string
	for line := range strings.Lines(text[strings.Index(text, groups()[0].title):strings.Index(text, "Flags")]) {
		if colon := strings.Index(line, ":"); colon >= 0 || strings.HasPrefix(line, "   ") {
			listing = append(listing, strings.Fields(strings.ReplaceAll(line[colon+1:], ",", ""))...)
		} else if words := strings.Fields(line); len(words) > 0 {
			listing = append(listing, words[0])
		}
	}
	var names []string
	for _, command := range app.Members(root) {
		names = append(names, command.Name())
	}
	if listing[0] != "run" || !slices.Equal(slices.Sorted(slices.Values(listing)), names) {
		t.Errorf("record --help lists %v, and the commands are %v", listing, names)
	}
}

func TestHelpFitsItsWidth(t *testing.T) {
	for _, command := range append(allCommands(), newRoot(new(app.App))) {
		for line := range strings.SplitSeq(helpText(command), "\n") {
			if termtext.Width(line) > helpWidth {
				t.Errorf("%s: too wide: %s", command.CommandPath(), line)
			}
		}
	}
}

func TestAFlagsNameMeansOneThing(t *testing.T) {
	// These read as English with either kind of value.
	twoKinds := map[string][]string{
		"for": {"subject", "duration"}, "from": {"seq", "ledger"}, "to": {"id", "addressee"}, "with": {"actor", "file"},
		"output": {"file", "folder"}, "parent": {"artifact", "id"},
		"at": {"time", "seq|time"}, "in": {"duration", "path"}, "version": {"artifact", "int"}, "ref": {"path", ""},
	}
	sameWords := []string{"reason", "token", "limit", "cost", "type", "key", "skill", "mission", "reserve", "answer", "vintage"}
	first, longOf := map[string]*pflag.Flag{}, map[string]string{}
	for _, command := range allCommands() {
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			fault := func(what string) { t.Errorf("%s --%s %s", command.CommandPath(), flag.Name, what) }
			if first[flag.Name] == nil {
				first[flag.Name] = flag
			}
			if longOf[flag.Shorthand] == "" {
				longOf[flag.Shorthand] = flag.Name
			}
			value, usage := pflag.UnquoteUsage(flag)
			firstValue, _ := pflag.UnquoteUsage(first[flag.Name])
			switch {
			case !regexp.MustCompile(`^[a-z]+(-[a-z]+)*$`).MatchString(flag.Name):
				fault("is not in kebab case")
			case flag.Shorthand != first[flag.Name].Shorthand || flag.Shorthand != "" && longOf[flag.Shorthand] != flag.Name:
				fault("differs from another command in its shorthand")
			case value != firstValue && !slices.Contains(twoKinds[flag.Name], value):
				fault("takes a " + value + ", and elsewhere a " + firstValue)
			case value != strings.ToLower(value) || value == "strings" || value == "uint":
				fault("must name its value, in lower case and backquotes")
			case usage == "" || strings.HasSuffix(usage, ".") || usage[0] < 'a':
				fault("needs a phrase in lower case as its help")
			case slices.Contains(sameWords, flag.Name) && flag.Usage != first[flag.Name].Usage:
				fault("is worded otherwise elsewhere; add it with the function that the others use")
			case flag.Value.Type() == "duration" && flag.Value.Set("7 D") != nil:
				fault("must be a durationValue")
			}
		})
	}
}

func TestListsTakeALimit(t *testing.T) {
	for _, command := range allCommands() {
		isList := command.Name() == "list" || slices.Contains([]string{"log", "search", "impact", "inbox", "who", "ls", "stale", "history", "gc"}, command.Name())
		if hasLimit := command.Flag("limit") != nil; hasLimit != isList {
			t.Errorf("%s: is a list: %t; has --limit: %t", command.CommandPath(), isList, hasLimit)
		}
	}
}

func TestArgumentsThatAreIDsOrPathsComplete(t *testing.T) {
	placeholder := regexp.MustCompile(`^\S+ \[?(ID|NEED|ARTIFACT|MISSION|SCOPE|AGREEMENT|COMMITMENT|QUESTION|ACTOR|KEY|FILE|DIR|PATH)\b`)
	for _, command := range allCommands() {
		if placeholder.MatchString(command.Use) && command.ValidArgsFunction == nil {
			t.Errorf("%s needs a ValidArgsFunction", command.CommandPath())
		}
	}
}

func TestAdviceOnALargeGraphNamesOnlyTheCommandsOwnFlags(t *testing.T) {
	graph := &lineage.Graph{Nodes: []lineage.Node{{ID: "a4", Kind: lineage.Artifact}, {ID: "a7", Kind: lineage.Artifact}}}
	_, err := lineage.Select(graph.Source(), lineage.Selection{MaxNodes: 1})
	err = audit.TooLargeFor("use --up", audit.DrawingError(err))
	if ledger.Code(err) != "too-large" || !regexp.MustCompile(`^the graph has [^-]*; use --up$`).MatchString(err.Error()) {
		t.Errorf("got %v", err)
	}
}
