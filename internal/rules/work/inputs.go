package work

import (
	"slices"
	"strings"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
)

// InputsListed names the parents of several artifacts once, so that N inputs and M outputs cost N + M.
// A list with a command is a step: one run, whose outputs are the artifacts that name the list.
type InputsListed struct {
	Proof
	Inputs  []string `json:"inputs,omitempty"`
	Extends string   `json:"extends,omitzero"` // the list just before, since a long one takes several events
	Places  []Place  `json:"places,omitempty"`
	Command string   `json:"command,omitzero"`  // the artifact that holds it
	Changed []string `json:"changed,omitempty"` // names of inputs that changed while it ran
}

// A Place is the path at which a step read an artifact that has no path of its own.
type Place struct {
	Artifact string `json:"artifact"`
	Path     string `json:"path"`
}

// An InputList is a list as the state holds it. Its artifacts are a row apart, as they may be many.
type InputList struct {
	ID, Claim, Extends, Command string
	Changed                     []string
	Own                         int // the artifacts that its own event lists
	Total                       int // with those of the lists that it extends
}

var (
	lists  = state.NewTable[InputList]("i")
	listed = state.NewTable[[]string]("listed")
)

// EventType implements rules.Body.
func (InputsListed) EventType() string { return "inputs.listed" }

// Admit implements rules.Body.
func (b InputsListed) Admit(c *rules.Context) error {
	if _, err := proven(&c.View, b.Claim, b.TokenHash); err != nil {
		return err
	}
	if repeats(b.Inputs) {
		return rules.Invalid("an input is listed twice")
	}
	list := InputList{ID: c.NewID('i'), Claim: b.Claim, Extends: b.Extends, Command: b.Command, Changed: b.Changed, Own: len(b.Inputs), Total: len(b.Inputs)}
	if b.Extends != "" {
		earlier, _ := GetList(&c.View, b.Extends)
		if earlier.Claim != b.Claim || earlier.Command != "" || state.Seq(b.Extends)+1 != c.Seq {
			return rules.Invalid("a list can extend only the one just before it, under the same claim and with no command")
		}
		list.Total += earlier.Total
		link(c, b.Extends, Derives, list.ID)
	}
	if command, _ := GetArtifact(&c.View, b.Command); b.Command != "" && command.Claim != b.Claim {
		return rules.Invalid("a step's command must be an artifact of its own claim")
	}
	for _, place := range b.Places {
		if a, err := GetArtifact(&c.View, place.Artifact); err != nil || a.Path != "" || !ValidPath(place.Path) {
			return rules.Invalid("a place must give a path to an artifact that has none")
		}
	}
	lists.Put(c.State, state.ID(list.ID), list)
	listed.Put(c.State, state.ID(list.ID), b.Inputs)
	return linkParents(c, b.Inputs, list.ID)
}

// GetList returns a list of inputs.
func GetList(v *rules.View, id string) (InputList, bool) { return lists.Get(v.State, state.ID(id)) }

// IsList tells the id of a list from that of an artifact.
func IsList(id string) bool { return strings.HasPrefix(id, "i") }

// ListedIn returns the artifacts of a list, with those of the lists that it extends.
func ListedIn(v *rules.View, id string) []string {
	list, ok := GetList(v, id)
	if !ok {
		return nil
	}
	own, _ := listed.Get(v.State, state.ID(id))
	return append(ListedIn(v, list.Extends), own...)
}

// ParentsOf returns all of an artifact's parents, which cost as much as its list is long.
func ParentsOf(v *rules.View, a Artifact) []string {
	if a.Inputs == "" {
		return slices.Clone(a.Parents)
	}
	return slices.Concat(a.Parents, ListedIn(v, a.Inputs))
}

// HasParent reports whether an artifact is a parent of a, without reading a's list.
func HasParent(v *rules.View, a Artifact, parent string) bool {
	for list, ok := GetList(v, a.Inputs); ok; list, ok = GetList(v, list.Extends) {
		if _, linked := Derives.links.Get(v.State, state.ID(parent)+state.ID(list.ID)); linked {
			return true
		}
	}
	return slices.Contains(a.Parents, parent)
}

// ChildrenOf yields the artifacts that have an artifact, or those of a list, as parents.
func ChildrenOf(v *rules.View, id string) []string {
	var children []string
	for _, child := range slices.Collect(Linked(v, id, Derives)) {
		if IsList(child) {
			children = append(children, ChildrenOf(v, child)...)
		} else {
			children = append(children, child)
		}
	}
	return children
}

// Above returns what an artifact or a list is linked to by Derives: artifacts, and at most one list.
// A walk that follows it visits each list once, where ParentsOf would repeat it for every output.
func Above(v *rules.View, id string) []string {
	if list, ok := GetList(v, id); ok {
		own, _ := listed.Get(v.State, state.ID(id))
		return WithList(own, list.Extends)
	}
	a, _ := Artifacts.Get(v.State, state.ID(id))
	return WithList(a.Parents, a.Inputs)
}

// CountAbove is the length of Above, at the cost of one row.
func CountAbove(v *rules.View, id string) int {
	if list, ok := GetList(v, id); ok {
		return list.Own + len(WithList(nil, list.Extends))
	}
	return len(Above(v, id))
}

// WithList adds a list, if there is one, to some ids.
func WithList(ids []string, list string) []string {
	if list == "" {
		return ids
	}
	return append(slices.Clip(ids), list)
}

func linkParents(c *rules.Context, parents []string, child string) error {
	for _, parent := range parents {
		if _, ok := Artifacts.Peek(c.State, state.ID(parent)); !ok {
			return rules.NotFound("artifact", parent)
		}
		link(c, parent, Derives, child)
	}
	return nil
}

// useList ties an artifact to the list that it names.
func useList(c *rules.Context, a Artifact) error {
	list, _ := GetList(&c.View, a.Inputs)
	if a.InputsChanged != (len(list.Changed) > 0) {
		return rules.Invalid("an output must say that its inputs changed if its list does, and not otherwise")
	}
	if a.Inputs == "" {
		return nil
	}
	if list.Claim != a.Claim {
		return rules.Invalid("%.40q is no list of inputs under the claim %s", a.Inputs, a.Claim)
	}
	link(c, a.Inputs, Derives, a.ID)
	return nil
}
