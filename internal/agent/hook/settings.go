package hook

import (
	"fmt"
	"slices"

	"github.com/tailscale/hujson"

	"github.com/record/record/internal/agent/localfile"
)

// settings is an agent's settings file. Its shape is
// {"hooks": {EVENT: [{"matcher": …, "hooks": [{"command": …}]}]}}.
type settings struct {
	Runtime
	*localfile.JSON
}

func parseSettings(r Runtime, text []byte) (*settings, error) {
	shapes := map[string]hujson.Kind{}
	for _, w := range r.wirings() {
		shapes["/hooks/"+w.event] = '['
	}
	parsed, err := localfile.ParseJSON(text, "hooks", shapes)
	return &settings{r, parsed}, err
}

// An entry is one place where settings run the hook.
type entry struct {
	wiring
	command string
	pointer string // to the handler
}

func (s *settings) entries() (found []entry) {
	for _, w := range s.wirings() {
		for i, group := range localfile.Elements(s.Tree.Find("/hooks/" + w.event)) {
			for k, handler := range localfile.Elements(group.Find("/hooks")) {
				if command := localfile.Text(handler.Find("/command")); s.programIn(command) != "" {
					found = append(found, entry{wiring{w.event, localfile.Text(group.Find("/matcher"))}, command, fmt.Sprintf("/hooks/%s/%d/hooks/%d", w.event, i, k)})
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
		s.Remove(e.pointer, 3, 2, 1) // with its group, its event and "hooks"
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

func (s *settings) add(w wiring, command string) error {
	type handler struct {
		Type    string `json:"type"`
		Command string `json:"command"`
		Timeout int    `json:"timeout"`
	}
	group, err := s.Format(struct {
		Matcher string    `json:"matcher,omitzero"`
		Hooks   []handler `json:"hooks"`
	}{w.matcher, []handler{{"command", command, s.timeout}}}, 3)
	if err != nil {
		return err
	}
	hooks := s.Member(&s.Tree, 1, "hooks", &hujson.Object{AfterExtra: s.Indent(1)})
	groups := s.Member(hooks, 2, w.event, &hujson.Array{AfterExtra: s.Indent(2)}).Value.(*hujson.Array)
	group.BeforeExtra = s.Indent(3)
	groups.Elements = append(groups.Elements, group)
	return nil
}
