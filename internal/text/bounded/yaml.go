package bounded

import (
	"math"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

// The limits of a YAML document, with each alias counted as what it stands for.
const (
	yamlDepth  = 100
	yamlValues = 4_000_000
	yamlMiB    = 64
)

// YAMLText refuses a text with more than a number of marks. The parser builds a whole document before
// anything can look at it, and it takes a mark to make one or two of its nodes. Marks inside quotes
// count too, since only the parser can tell where those are.
func YAMLText(text []byte, marks int) error {
	count, open, deepest := 0, 0, 0
	for at, c := range text {
		switch c {
		case ',', ':', '?', '#':
			count++
		case '[', '{':
			count, open, deepest = count+1, open+1, max(deepest, open+1)
		case ']', '}':
			open = max(open-1, 0)
		case '\n':
			open = 0
		case '-':
			// Some line breaks lie beyond ASCII.
			if at+1 == len(text) || text[at+1] <= ' ' || text[at+1] >= 0x80 {
				count++
			}
		}
	}
	if count > marks {
		return over(marks, "separators (, : [ { ? # and a list's -)")
	}
	// The parser is slow on a line that opens many brackets. In JSON, which may be one line, those in quotes can be told apart.
	if deepest > JSONDepth && (JSON{Items: math.MaxInt, Members: math.MaxInt}.Check(text) != nil || !jsontext.Value(text).IsValid()) {
		return tooDeep(yamlDepth)
	}
	return nil
}

// YAMLTree refuses a document that is too deep, or that its aliases make too large.
func YAMLTree(root *yaml.Node) error {
	values, size := 0, 0
	var walk func(node *yaml.Node, depth int) error
	walk = func(node *yaml.Node, depth int) error {
		if node.Kind == yaml.AliasNode {
			node = node.Alias
		}
		if node.Kind == yaml.MappingNode || node.Kind == yaml.SequenceNode {
			depth++
		}
		switch values, size = values+1, size+len(node.Value); {
		case depth > yamlDepth:
			return tooDeep(yamlDepth)
		case values > yamlValues:
			return over(yamlValues, "values, with its aliases written out")
		case size > yamlMiB<<20:
			return over(yamlMiB, "MiB of text, with its aliases written out")
		}
		for _, inner := range node.Content {
			if err := walk(inner, depth); err != nil {
				return err
			}
		}
		return nil
	}
	return walk(root, 0)
}
