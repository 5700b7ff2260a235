package pulled

import (
	"maps"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// CommandAttr is the attribute in which the outputs of a step name its command, by an id that does not travel.
const CommandAttr = "command"

// Restate returns what a pulled artifact must say of the work that an event first recorded.
func Restate(ledger string, first rules.Event) (work.ArtifactSubmitted, error) {
	b, ok := first.Content.(work.ArtifactSubmitted)
	if !ok {
		return b, rules.Invalid("event %d of %s records no artifact", first.Seq, ledger)
	}
	attrs := map[string]string{}
	maps.Copy(attrs, b.Attrs)
	delete(attrs, CommandAttr)
	delete(attrs, work.AttrSource) // or it would count as imported here, and could gain parents
	attrs[work.AttrPulledFrom], attrs[work.AttrPulledID] = ledger, state.MakeID('a', first.Seq)
	attrs[work.AttrPulledActor], attrs[work.AttrPulledTime] = first.Actor, rules.At(first.Time).String()
	return work.ArtifactSubmitted{
		Record:     artifact.Record{Content: b.Content, Name: b.Name, Type: b.Type},
		Placement:  work.Placement{Path: b.Path, Executable: b.Executable},
		Statement:  b.Statement,
		Provenance: work.Provenance{Origin: work.PulledOrigin + first.Hash.String(), Attrs: attrs},
	}, nil
}

// Work ties an artifact to the event that first recorded it.
type Work struct {
	Artifact string `json:"artifact"`
	First
}

// EventType implements rules.Body.
func (Work) EventType() string { return "work.pulled" }

// Admit implements rules.Body.
func (b Work) Admit(c *rules.Context) error {
	a, err := work.GetArtifact(&c.View, b.Artifact)
	if err != nil {
		return err
	}
	first, err := b.admit(c, a.ID)
	if err != nil {
		return err
	}
	want, err := Restate(b.Ledger, first)
	if err != nil {
		return err
	}
	attrs := maps.Clone(a.Attrs)
	delete(attrs, CommandAttr)
	if a.Content != want.Content || a.Name != want.Name || a.Type != want.Type || a.Path != want.Path || a.Executable != want.Executable ||
		a.Statement != want.Statement || a.Origin != want.Origin || !maps.Equal(attrs, want.Attrs) {
		return rules.Refuse("misstated", "%s is not what event %d of %s recorded", a.ID, first.Seq, b.Ledger)
	}
	return nil
}

// Fetched says that the ledger now stores the bytes of work that was pulled without them.
type Fetched struct {
	Artifact string `json:"artifact"`
	artifact.Content
}

// EventType implements rules.Body.
func (Fetched) EventType() string { return "bytes.pulled" }

// Objects implements custody.Holder.
func (b Fetched) Objects() []artifact.Content { return []artifact.Content{b.Content} }

// Admit implements rules.Body.
func (b Fetched) Admit(c *rules.Context) error {
	a, err := work.GetArtifact(&c.View, b.Artifact)
	if err != nil {
		return err
	}
	if !a.Pulled() || !a.Unstored || a.Content != b.Content {
		return rules.Invalid("%s is no pulled work that lacks these bytes", a.ID)
	}
	a.Unstored = false
	work.SaveArtifact(c, a)
	return nil
}
