// Package dvc reads the stages of a DVC project from its dvc.lock, and records them as steps.
//
// The lock knows files by MD5 alone, which proves little and is no digest of the ledger's. So each
// file's bytes are looked for: in the workspace, in DVC's cache, and in git.
package dvc

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/record/record/internal/importers/source"
)

// LockFile is the name by which a project is known.
const LockFile = "dvc.lock"

// A stage is what the lock says of one. Its paths are relative to its working folder.
type stage struct {
	name    string
	at      source.Place
	Command commands                  `yaml:"cmd"`
	Deps    []entry                   `yaml:"deps"`
	Outs    []entry                   `yaml:"outs"`
	Params  map[string]map[string]any `yaml:"params"` // by file, and then by dotted key
}

// An entry is a file or a folder.
type entry struct {
	Path  string   `yaml:"path"`
	Hash  string   `yaml:"hash"` // absent before DVC 3, whose MD5 of a text was that with LF line endings
	MD5   string   `yaml:"md5"`  // a folder's ends in .dir
	Files []member `yaml:"files"`
}

// A member is a file of a folder.
type member struct {
	Path string `yaml:"relpath" json:"relpath"`
	MD5  string `yaml:"md5" json:"md5"`
}

const folderSuffix = ".dir"

func (e entry) isFolder() bool { return strings.HasSuffix(e.MD5, folderSuffix) || e.Files != nil }

func isMD5(text string) bool {
	digits := strings.TrimSuffix(text, folderSuffix)
	return len(digits) == 32 && strings.Trim(digits, "0123456789abcdef") == ""
}

// commands is one command line, or several that run in turn.
type commands []string

func (c *commands) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*c = commands{node.Value}
		return nil
	}
	return node.Decode((*[]string)(c))
}

// script joins the commands. Each has a shell of its own in DVC, so one that could affect the next gets one here.
func (c commands) script() string {
	if len(c) == 1 {
		return c[0]
	}
	parts := make([]string, len(c))
	for i, command := range c {
		first, _, _ := strings.Cut(strings.TrimSpace(command), " ")
		switch {
		case strings.ContainsAny(command, "#\n"):
			parts[i] = "(\n" + command + "\n)"
		case strings.ContainsAny(command, ";&|") || strings.Contains(first, "=") || slices.Contains(strings.Fields("cd export . source set unset exit exec umask"), first):
			parts[i] = "( " + command + " )"
		default:
			parts[i] = command
		}
	}
	return strings.Join(parts, " && ")
}

// child returns the value of a key in a mapping, or nil.
func child(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; mapping != nil && mapping.Kind == yaml.MappingNode && i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return cmp.Or(mapping.Content[i+1].Alias, mapping.Content[i+1])
		}
	}
	return nil
}

func readLock(file string) (stages []*stage, err error) {
	top, err := readYAML(file)
	if err != nil {
		return nil, err
	}
	// DVC 1 wrote the stages at the top, with no schema.
	if schema := child(top, "schema"); schema != nil && schema.Kind == yaml.ScalarNode {
		if !strings.HasPrefix(schema.Value, "2.") {
			return nil, source.Place{File: file, Line: schema.Line}.Errorf("the schema is %.20q, and must be 2.0", schema.Value)
		}
		top = cmp.Or(child(top, "stages"), &yaml.Node{})
	}
	for i := 0; top.Kind == yaml.MappingNode && i+1 < len(top.Content); i += 2 {
		s := &stage{name: top.Content[i].Value, at: source.Place{File: file, Line: top.Content[i].Line}}
		if err := top.Content[i+1].Decode(s); err != nil {
			return nil, malformed(s.at, err)
		}
		if err := s.at.Require("name", s.name, "cmd", strings.Join(s.Command, "")); err != nil {
			return nil, err
		}
		stages = append(stages, s)
	}
	if len(stages) == 0 {
		return nil, source.Place{File: file}.Errorf("it has no stages; run dvc repro first")
	}
	return stages, nil
}
