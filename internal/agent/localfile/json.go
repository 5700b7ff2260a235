package localfile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"github.com/record/record/internal/text/bounded"
)

// JSON is a settings file as a syntax tree, so that its order, spacing and comments all survive an edit.
type JSON struct {
	Tree    hujson.Value
	newline string
}

// ParseJSON reads an object. shapes gives the kind that the value at each pointer must have, if it is
// there, and section names the member that is to be edited.
func ParseJSON(text []byte, section string, shapes map[string]hujson.Kind) (*JSON, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	if err := (bounded.JSON{Items: 500_000, Members: 500_000}).Check(text); err != nil {
		return nil, fmt.Errorf("it %w", err)
	}
	tree, err := hujson.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("it is not JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	j := &JSON{Tree: tree, newline: Newline(text)}
	shapes[""], shapes["/"+section] = '{', '{'
	for pointer, kind := range shapes {
		if v := j.Tree.Find(pointer); v != nil && v.Value.Kind() != kind {
			return nil, fmt.Errorf("the value at %q should start with %c", pointer, kind)
		}
	}
	for _, pointer := range []string{"", "/" + section} {
		if name := repeatedKey(j.Tree.Find(pointer), section); name == section || name != "" && pointer != "" {
			return nil, fmt.Errorf("it has the key %q twice, and only the last counts", name)
		}
	}
	return j, nil
}

// repeatedKey returns a key that an object has twice, section before any other.
func repeatedKey(v *hujson.Value, section string) (repeated string) {
	if v == nil {
		return ""
	}
	seen := map[string]bool{}
	for _, member := range v.Value.(*hujson.Object).Members {
		name := Text(&member.Name)
		if seen[name] && repeated != section {
			repeated = name
		}
		seen[name] = true
	}
	return repeated
}

// Elements returns those of an array, and none for any other value.
func Elements(v *hujson.Value) []hujson.Value {
	if v != nil {
		if array, ok := v.Value.(*hujson.Array); ok {
			return array.Elements
		}
	}
	return nil
}

// Text returns a literal as text, and "" for any other value.
func Text(v *hujson.Value) string {
	if v != nil {
		if literal, ok := v.Value.(hujson.Literal); ok {
			return literal.String()
		}
	}
	return ""
}

// Empty reports whether the file holds neither a setting nor a comment.
func (j *JSON) Empty() bool { return strings.Trim(j.Tree.String(), "{} \r\n") == "" }

// Remove takes out a value, and in turn each of the values around it at the given depths that this leaves empty.
func (j *JSON) Remove(pointer string, around ...int) {
	steps := strings.Split(pointer, "/")
	depth := len(steps)
	for _, outer := range around {
		if size(j.Tree.Find(strings.Join(steps[:depth-1], "/"))) > 1 {
			break
		}
		depth = outer + 1
	}
	target := j.Tree.Find(strings.Join(steps[:depth], "/"))
	switch parent := j.Tree.Find(strings.Join(steps[:depth-1], "/")).Value.(type) {
	case *hujson.Array:
		for i := range parent.Elements {
			if &parent.Elements[i] == target {
				keepComments(&parent.AfterExtra, target.BeforeExtra)
				parent.Elements = slices.Delete(parent.Elements, i, i+1)
				break
			}
		}
		if n := len(parent.Elements); n > 0 {
			dropComma(&parent.Elements[n-1], &parent.AfterExtra)
		}
	case *hujson.Object:
		for i := range parent.Members {
			if &parent.Members[i].Value == target {
				keepComments(&parent.AfterExtra, parent.Members[i].Name.BeforeExtra)
				parent.Members = slices.Delete(parent.Members, i, i+1)
				break
			}
		}
		if n := len(parent.Members); n > 0 {
			dropComma(&parent.Members[n-1].Value, &parent.AfterExtra)
		}
	}
}

func keepComments(end *hujson.Extra, before hujson.Extra) {
	if len(bytes.TrimSpace(before)) > 0 {
		*end = slices.Concat(before, *end)
	}
}

// dropComma keeps a value that has become the last from being written with a comma after it.
func dropComma(last *hujson.Value, end *hujson.Extra) {
	*end, last.AfterExtra = slices.Concat(last.AfterExtra, *end), nil
}

func size(v *hujson.Value) int {
	if object, ok := v.Value.(*hujson.Object); ok {
		return len(object.Members)
	}
	return len(Elements(v))
}

// Format lays out a value that is to stand at a depth.
func (j *JSON) Format(value any, depth int) (hujson.Value, error) {
	text, err := json.Marshal(value, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.WithIndentPrefix(strings.Repeat("  ", depth)))
	if err != nil {
		return hujson.Value{}, err
	}
	return hujson.Parse(bytes.ReplaceAll(text, []byte("\n"), []byte(j.newline)))
}

// Indent starts a line at a depth.
func (j *JSON) Indent(depth int) hujson.Extra {
	return hujson.Extra(j.newline + strings.Repeat("  ", depth))
}

// Member returns a member of an object, which is added as empty if it is missing.
func (j *JSON) Member(v *hujson.Value, depth int, name string, empty hujson.ValueTrimmed) *hujson.Value {
	if object := v.Value.(*hujson.Object); v.Find("/"+name) == nil {
		if len(object.Members)+len(object.AfterExtra) == 0 {
			object.AfterExtra = j.Indent(depth - 1)
		}
		object.Members = append(object.Members, hujson.ObjectMember{
			Name:  hujson.Value{BeforeExtra: j.Indent(depth), Value: hujson.String(name)},
			Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: empty},
		})
	}
	return v.Find("/" + name)
}
