package hook

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

// remove takes out a handler, and the group, event and "hooks" around it if that leaves them empty.
func (s *settings) remove(handler string) {
	steps := strings.Split(handler, "/")
	depth := len(steps)
	for _, outer := range []int{4, 3, 2} {
		if size(s.tree.Find(strings.Join(steps[:depth-1], "/"))) > 1 {
			break
		}
		depth = outer
	}
	target := s.tree.Find(strings.Join(steps[:depth], "/"))
	switch parent := s.tree.Find(strings.Join(steps[:depth-1], "/")).Value.(type) {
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
	return len(elements(v))
}

func (s *settings) add(w wiring, command string) error {
	type handler struct {
		Type    string `json:"type"`
		Command string `json:"command"`
		Timeout int    `json:"timeout"`
	}
	text, err := json.Marshal(struct {
		Matcher string    `json:"matcher,omitzero"`
		Hooks   []handler `json:"hooks"`
	}{w.matcher, []handler{{"command", command, s.timeout}}}, jsontext.WithIndent("  "), jsontext.WithIndentPrefix("      "))
	if err != nil {
		return err
	}
	group, err := hujson.Parse(bytes.ReplaceAll(text, []byte("\n"), []byte(s.newline)))
	if err != nil {
		return err
	}
	hooks := s.member(&s.tree, 1, "hooks", &hujson.Object{AfterExtra: s.indent(1)})
	groups := s.member(hooks, 2, w.event, &hujson.Array{AfterExtra: s.indent(2)}).Value.(*hujson.Array)
	group.BeforeExtra = s.indent(3)
	groups.Elements = append(groups.Elements, group)
	return nil
}

func (s *settings) indent(depth int) hujson.Extra {
	return hujson.Extra(s.newline + strings.Repeat("  ", depth))
}

// member returns a member of an object, which is added as empty if it is missing.
func (s *settings) member(v *hujson.Value, depth int, name string, empty hujson.ValueTrimmed) *hujson.Value {
	if object := v.Value.(*hujson.Object); v.Find("/"+name) == nil {
		if len(object.Members)+len(object.AfterExtra) == 0 {
			object.AfterExtra = s.indent(depth - 1)
		}
		object.Members = append(object.Members, hujson.ObjectMember{
			Name:  hujson.Value{BeforeExtra: s.indent(depth), Value: hujson.String(name)},
			Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: empty},
		})
	}
	return v.Find("/" + name)
}
