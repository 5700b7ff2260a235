// Package recipe is what a step's command object holds: all that it takes to run the step again. It may
// have secrets, so it is an object, which can be erased, and never part of an event.
package recipe

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/text/bounded"
	"github.com/record/record/internal/text/shellword"
	"github.com/record/record/internal/workspace"
)

// Largest is the size of the largest command object that is read. A recipe names each input that is outside
// the workspace, and there may be a million.
const Largest = 512 << 20

var limits = bounded.JSON{Items: 5_000_000, Members: 20_000_000}

// A Recipe says how a step was run. Its files are named by their places.
type Recipe struct {
	Action
	Subject   string    `json:"subject,omitzero"`      // if one was given
	Dir       string    `json:"dir,omitzero"`          // where it ran, as an absolute location
	Workspace string    `json:"workspace,omitzero"`    // and the top of that workspace
	Outside   []Outside `json:"outside,omitempty"`     // the declared inputs that have no path
	Fresh     []string  `json:"fresh,omitempty"`       // folders for outputs that were not there at the start
	Withheld  int       `json:"env_withheld,omitzero"` // how many variables were left behind when it left its ledger
	Git       *Checkout `json:"git,omitzero"`
	Started   time.Time `json:"started,omitzero"`
	Seal      string    `json:"seal,omitzero"`
}

// An Action is the part of a recipe that is the same each time that a step is run.
type Action struct {
	Command []string            `json:"command"`
	Folder  string              `json:"folder,omitzero"` // the place that it runs in
	Reads   []workspace.Pattern `json:"in,omitempty"`
	Refs    []workspace.Pattern `json:"ref,omitempty"` // read too, and not stored
	Writes  []workspace.Pattern `json:"out,omitempty"`
	Stdin   string              `json:"stdin,omitzero"`
	Stdout  string              `json:"stdout,omitzero"`
	Stderr  string              `json:"stderr,omitzero"` // if it is an output
	Append  bool                `json:"append,omitzero"` // to Stdout
	Env     map[string]*string  `json:"env,omitempty"`   // nil for a variable that was not set

	Type        string `json:"type,omitzero"` // of the outputs
	UnchangedOK bool   `json:"unchanged_ok,omitzero"`
	Trace       bool   `json:"trace,omitzero"`
	// Block says that the step was only a part of what Command does, so that it cannot be run by itself.
	Block bool `json:"block,omitzero"`
}

// Outside is an input that was read outside the workspace.
type Outside struct {
	Place  string          `json:"place"`
	Digest artifact.Digest `json:"digest"`
}

// Parse reads a command object.
func Parse(r io.Reader) (Recipe, error) {
	var parsed Recipe
	text, err := io.ReadAll(io.LimitReader(r, Largest))
	if excess := limits.Check(text); err == nil && excess != nil {
		err = fmt.Errorf("it %w", excess)
	}
	if err == nil {
		err = json.Unmarshal(text, &parsed, jsontext.AllowInvalidUTF8(true))
	}
	if err == nil && len(parsed.Command) == 0 {
		err = errors.New("it has no command")
	}
	if err != nil {
		return Recipe{}, fmt.Errorf("the step's command object cannot be read: %w", err)
	}
	return parsed, nil
}

// Encode returns the text of the command object.
func (r Recipe) Encode() string { return encode(r) }

// Key is equal for two runs of the same step.
func (a Action) Key() string { return encode(a) }

func encode(value any) string {
	// Nothing in a recipe can fail to be encoded. Bytes that are no UTF-8 become U+FFFD.
	encoded, _ := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.WithIndent("  "))
	return string(encoded) + "\n"
}

// Inputs returns the patterns of all that the step was declared to read.
func (a Action) Inputs() []workspace.Pattern { return slices.Concat(a.Reads, a.Refs) }

// Line writes the command as it would be typed in its folder, with its redirections.
func (a Action) Line() string {
	words := make([]string, len(a.Command))
	for i, word := range a.Command {
		words[i] = shellword.Quote(word)
	}
	if a.Stdin != "" {
		words = append(words, "<", shellword.Quote(a.fromFolder(a.Stdin)))
	}
	if a.Stdout != "" {
		words = append(words, map[bool]string{false: ">", true: ">>"}[a.Append], shellword.Quote(a.fromFolder(a.Stdout)))
	}
	if a.Stderr != "" && a.Stderr == a.Stdout {
		words = append(words, "2>&1")
	} else if a.Stderr != "" {
		words = append(words, "2>", shellword.Quote(a.fromFolder(a.Stderr)))
	}
	return strings.Join(words, " ")
}

func (a Action) fromFolder(place string) string {
	if relative, err := filepath.Rel(filepath.FromSlash(a.Folder), filepath.FromSlash(place)); err == nil && workspace.IsPath(place) {
		return filepath.ToSlash(relative)
	}
	return place
}

// Public returns what may leave in a release: nothing that tells where the workspace was, and the
// variables only if they are asked for.
func (r Recipe) Public(withEnv bool) Recipe {
	public := Recipe{Action: r.Action, Fresh: r.Fresh, Withheld: r.Withheld}
	for _, patterns := range []*[]workspace.Pattern{&public.Reads, &public.Refs, &public.Writes} {
		*patterns = slices.DeleteFunc(slices.Clone(*patterns), func(p workspace.Pattern) bool { return !workspace.IsPath(string(p)) })
	}
	for _, place := range []*string{&public.Folder, &public.Stdin, &public.Stdout, &public.Stderr} {
		if !workspace.IsPath(*place) {
			*place = ""
		}
	}
	if !withEnv {
		public.Env, public.Withheld = nil, r.Withheld+len(r.Env)
	}
	return public
}

// Environment returns some variables with those of the step in force.
func (a Action) Environment(inherited []string) []string {
	env := slices.DeleteFunc(slices.Clone(inherited), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		_, recorded := a.Env[name]
		return recorded
	})
	for _, name := range slices.Sorted(maps.Keys(a.Env)) {
		if value := a.Env[name]; value != nil {
			env = append(env, name+"="+*value)
		}
	}
	return env
}

var absolute = regexp.MustCompile(`\B/[^\s'";|&<>()=,:]+`)

// Mentions reports whether an argument or a variable names a folder by its absolute location.
func (a Action) Mentions(dir string) bool {
	if dir == "" {
		return false
	}
	// /srv/shop-2 is another folder than /srv/shop.
	named := regexp.MustCompile(regexp.QuoteMeta(strings.ToValidUTF8(dir, "\uFFFD")) + `($|[^\pL\pN._-])`)
	mentions := func(text string) bool {
		// A shell's $PWD keeps the links by which the folder was entered.
		return named.MatchString(text) || slices.ContainsFunc(absolute.FindAllString(text, -1), func(file string) bool {
			return workspace.IsPath(workspace.At(dir).PlaceOf(file))
		})
	}
	for _, value := range a.Env {
		if value != nil && mentions(*value) {
			return true
		}
	}
	return slices.ContainsFunc(a.Command, mentions)
}
