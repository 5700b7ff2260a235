package hook

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// settings is an agent's settings file, as a syntax tree, so that its order, spacing and comments
// all survive. Its shape is {"hooks": {EVENT: [{"matcher": …, "hooks": [{"command": …}]}]}}.
type settings struct {
	Runtime
	tree    hujson.Value
	newline string
}

func parseSettings(r Runtime, text []byte) (*settings, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	tree, err := hujson.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("it is not JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	s := &settings{Runtime: r, tree: tree, newline: "\n"}
	if bytes.Contains(text, []byte("\r\n")) {
		s.newline = "\r\n"
	}
	shapes := map[string]hujson.Kind{"": '{', "/hooks": '{'}
	for _, w := range r.wirings() {
		shapes["/hooks/"+w.event] = '['
	}
	for pointer, kind := range shapes {
		if v := s.tree.Find(pointer); v != nil && v.Value.Kind() != kind {
			return nil, fmt.Errorf("the value at %q should start with %c", pointer, kind)
		}
	}
	for _, pointer := range []string{"", "/hooks"} {
		if name := repeatedKey(s.tree.Find(pointer)); name == "hooks" || name != "" && pointer != "" {
			return nil, fmt.Errorf("it has the key %q twice, and only the last counts", name)
		}
	}
	return s, nil
}

// repeatedKey returns a key that an object has twice, "hooks" before any other.
func repeatedKey(v *hujson.Value) (repeated string) {
	if v == nil {
		return ""
	}
	seen := map[string]bool{}
	for _, member := range v.Value.(*hujson.Object).Members {
		name := textOf(&member.Name)
		if seen[name] && repeated != "hooks" {
			repeated = name
		}
		seen[name] = true
	}
	return repeated
}

func elements(v *hujson.Value) []hujson.Value {
	if v != nil {
		if array, ok := v.Value.(*hujson.Array); ok {
			return array.Elements
		}
	}
	return nil
}

func textOf(v *hujson.Value) string {
	if v != nil {
		if literal, ok := v.Value.(hujson.Literal); ok {
			return literal.String()
		}
	}
	return ""
}

// An entry is one place where settings run the hook.
type entry struct {
	wiring
	command string
	pointer string // to the handler
}

func (s *settings) entries() (found []entry) {
	for _, w := range s.wirings() {
		for i, group := range elements(s.tree.Find("/hooks/" + w.event)) {
			for k, handler := range elements(group.Find("/hooks")) {
				if command := textOf(handler.Find("/command")); s.programIn(command) != "" {
					found = append(found, entry{wiring{w.event, textOf(group.Find("/matcher"))}, command, fmt.Sprintf("/hooks/%s/%d/hooks/%d", w.event, i, k)})
				}
			}
		}
	}
	return found
}

// wire makes command the only way in which the settings run the hook, or removes it for "".
func (s *settings) wire(command string) error {
	old := s.entries()
	// Codex trusts a hook by its hash, so what is right already is left alone.
	if slices.EqualFunc(old, s.wirings(), func(e entry, w wiring) bool { return e.wiring == w && e.command == command }) {
		return nil
	}
	for _, e := range slices.Backward(old) {
		s.remove(e.pointer)
	}
	for _, w := range s.wirings() {
		if command == "" {
			break
		}
		if err := s.add(w, command); err != nil {
			return err
		}
	}
	return nil
}
