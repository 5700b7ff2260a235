// Package missionfile reads the YAML or JSON file that describes a mission.
package missionfile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/record/record/internal/rules/gate"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/text/bounded"
	"github.com/record/record/internal/text/interruptible"
	"github.com/record/record/internal/text/textfile"
	"github.com/record/record/ledger"
)

const (
	maxSize  = 16 << 20
	maxMarks = 1_000_000 // a need takes from four to ten
)

// A File is a mission, and the commands of its gate, which the ledger never holds.
type File struct {
	Path     string
	Request  ledger.StartMissionRequest // with the default verifiers and quorum filled in
	Commands []Command
}

// read waits on a pipe or a terminal only as long as ctx lasts.
func read(ctx context.Context, path string) (text []byte, err error) {
	f, err := interruptible.Open(ctx, path)
	if err == nil {
		defer f.Close()
		text, err = textfile.ReadAll(f, path, maxSize)
	}
	if err != nil && ctx.Err() == nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, apierr.Invalid("%v", err)
	}
	return text, err
}

// LoadNeeds reads a file of needs to add to a mission. It has them as a mission file does, under the
// key needs or as a bare list.
func LoadNeeds(ctx context.Context, path string) (needs []ledger.MissionNeed, err error) {
	text, err := read(ctx, path)
	if err != nil {
		return nil, err
	}
	root, err := document(text)
	if err != nil {
		return nil, apierr.Invalid("%s: %v", path, err)
	}
	r, nodes := &reader{}, root.Content
	if root.Kind != yaml.SequenceNode {
		nodes = r.mapping(root, "a file of more needs, which can never change the gate,", "needs").list("needs")
	}
	for _, node := range nodes {
		if needs = append(needs, readNeed(r, node)); r.err != nil {
			break
		}
	}
	if r.err != nil {
		return nil, apierr.Invalid("%s: %v", path, r.err)
	}
	return needs, nil
}

// Load reads a mission file.
func Load(ctx context.Context, path string) (*File, error) {
	text, err := read(ctx, path)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	f, err := parse(text, dir)
	if err != nil {
		return nil, apierr.Invalid("%s: %v", path, err)
	}
	f.Path = path
	for i, v := range f.Request.Verifiers {
		if c, ok := f.Command(v.Name); ok {
			// A file that cannot be read fails its test, and says no to every result.
			f.Request.Verifiers[i].Program, _ = c.HashProgram()
			pins, _ := c.HashPins()
			f.Request.Verifiers[i].Pins = pins.Digest()
		}
	}
	return f, nil
}

// Command returns the command of the verifier with a name.
func (f *File) Command(name string) (Command, bool) {
	for _, c := range f.Commands {
		if c.Name == name {
			return c, true
		}
	}
	return Command{}, false
}

func document(text []byte) (*yaml.Node, error) {
	if err := bounded.YAMLText(text, maxMarks); err != nil {
		return nil, fmt.Errorf("it %w; if it has that many needs, add some later with: record mission amend", err)
	}
	// JSON has escapes that YAML lacks, such as surrogate pairs.
	if value := jsontext.Value(text); bytes.ContainsRune(text, '\\') && value.IsValid() {
		if err := value.Format(jsontext.Multiline(true), jsontext.WithIndent("")); err == nil {
			text = value
		}
	}
	var root, second yaml.Node
	documents := yaml.NewDecoder(bytes.NewReader(text))
	if err := documents.Decode(&root); errors.Is(err, io.EOF) {
		return nil, errors.New("it is empty; a mission has a name, a budget, a deadline and needs")
	} else if err != nil {
		return nil, fmt.Errorf("it is neither YAML nor JSON: %w", err)
	}
	if err := documents.Decode(&second); !errors.Is(err, io.EOF) && (err != nil || !isNull(second.Content[0])) {
		return nil, errors.New("something follows the mission; give each mission a file of its own")
	}
	if err := bounded.YAMLTree(&root); err != nil {
		return nil, fmt.Errorf("it %w", err)
	}
	return root.Content[0], nil
}

func parse(text []byte, dir string) (*File, error) {
	root, err := document(text)
	if err != nil {
		return nil, err
	}
	r := &reader{}
	top := r.mapping(root, "the mission", "name", "budget", "deadline", "attempts", "quorum", "verifiers", "needs")
	top.require("name", "budget", "deadline", "needs")
	budget := r.mapping(top.values["budget"], "the budget", "ceiling", "reserve", "unit")
	budget.require("ceiling", "reserve")
	f := &File{Request: ledger.StartMissionRequest{
		Name:     top.text("name"),
		Budget:   ledger.Budget{Ceiling: budget.amount("ceiling"), Reserve: budget.amount("reserve"), Unit: budget.text("unit")},
		Deadline: top.duration("deadline"),
		Attempts: top.number("attempts", 1),
	}}
	for _, node := range top.list("needs") {
		if f.Request.Needs = append(f.Request.Needs, readNeed(r, node)); r.err != nil {
			return nil, r.err
		}
	}

	g := gate.Gate{Verifiers: gate.Defaults()}
	if top.has("verifiers") {
		g.Verifiers = nil
	}
	for _, node := range top.list("verifiers") {
		if g.Verifiers = append(g.Verifiers, f.readVerifier(r, node, dir)); r.err != nil {
			return nil, r.err
		}
	}
	if g.Quorum = g.Voters(); top.has("quorum") {
		g.Quorum = top.number("quorum", 0)
	}
	for _, v := range g.Verifiers {
		f.Request.Verifiers = append(f.Request.Verifiers, ledger.Verifier(v))
	}
	f.Request.Quorum = g.Quorum
	return f, cmp.Or(r.err, g.Check())
}

func readNeed(r *reader, node *yaml.Node) ledger.MissionNeed {
	n := r.mapping(node, "a need", "kind", "subject", "urgency", "attempts", "name", "after")
	n.require("kind", "subject")
	return ledger.MissionNeed{
		Kind: n.text("kind"), Subject: n.text("subject"), Urgency: n.number("urgency", 1), Attempts: n.number("attempts", 1),
		Name: n.text("name"), After: n.texts("after"),
	}
}
