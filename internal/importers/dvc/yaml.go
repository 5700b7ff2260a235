package dvc

import (
	"errors"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/record/record/internal/importers/source"
	"github.com/record/record/internal/text/bounded"
	"github.com/record/record/internal/text/textfile"
)

const (
	mostMarks = 2_000_000
	mostKeys  = 50_000
)

// readYAML reads a file's top mapping.
func readYAML(file string) (*yaml.Node, error) {
	text, err := textfile.Read(file, source.MaxRecord)
	if _, failed := errors.AsType[*fs.PathError](err); failed {
		return nil, source.Unreadable(err)
	} else if err != nil {
		return nil, malformed(source.Place{File: file}, err)
	}
	return parseYAML(source.Place{File: file}, text)
}

func parseYAML(at source.Place, text []byte) (*yaml.Node, error) {
	if err := bounded.YAMLText(text, mostMarks); err != nil {
		return nil, at.Errorf("it %v", err)
	}
	var doc yaml.Node
	switch err := yaml.Unmarshal(text, &doc); {
	case err != nil:
		return nil, malformed(at, err)
	case len(doc.Content) == 0:
		return &yaml.Node{Kind: yaml.MappingNode}, nil
	case doc.Content[0].Kind != yaml.MappingNode:
		return nil, at.Errorf("expected lines of the form NAME: VALUE")
	}
	if err := bounded.YAMLTree(&doc); err != nil {
		return nil, at.Errorf("it %v", err)
	}
	return doc.Content[0], checkKeys(at, &doc, new(int64))
}

// checkKeys goes before Decode, which compares all pairs of a mapping's keys, and keeps a message for
// each pair that is equal. It adds to a count of those pairs.
func checkKeys(at source.Place, node *yaml.Node, pairs *int64) error {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node.Kind == yaml.MappingNode {
		keys, seen := int64(len(node.Content)/2), map[string]bool{}
		if *pairs += keys * keys; keys > mostKeys || *pairs > 2*mostKeys*mostKeys {
			return source.Place{File: at.File, Line: node.Line}.Errorf("it is over the limit of 50,000 keys in a mapping, or has several mappings that come near it")
		}
		for pair := range slices.Chunk(node.Content, 2) {
			if seen[pair[0].Value] {
				return notAsWritten(source.Place{File: at.File, Line: pair[0].Line}, "the key "+strconv.Quote(pair[0].Value)+" is already defined")
			}
			seen[pair[0].Value] = true
		}
	}
	for _, inner := range node.Content {
		if err := checkKeys(at, inner, pairs); err != nil {
			return err
		}
	}
	return nil
}

var yamlLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`line (\d+): (.*)`) })

func malformed(at source.Place, err error) error {
	problem := err.Error()
	if match := yamlLine().FindStringSubmatch(problem); match != nil {
		at.Line, _ = strconv.Atoi(match[1]) // one that is too long for a number names no line
		problem = match[2]
	}
	problem, _, _ = strings.Cut(problem, " into ") // the rest names a Go type
	return notAsWritten(at, problem)
}

func notAsWritten(at source.Place, problem string) error {
	return at.Errorf("not as DVC writes it: %.300s; if git left conflict markers, resolve them", problem)
}
