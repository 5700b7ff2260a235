package pulled

import (
	"maps"
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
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
	if err := b.checkRestated(a, first); err != nil || a.Unstored {
		return err
	}
	return checkUnheard(&c.View, a.Digest)
}

// SignedWith returns the key that signed the first record of the artifact, or "" unless the line proves one. It
// takes nothing as admitted, since the reader of an excerpt runs no rule.
func (b Work) SignedWith(v *rules.View) chain.Signer {
	line := []byte(strings.Join(b.Line, ""))
	if _, sig := chain.CutSignature(line); sig == nil {
		return ""
	}
	first, err := b.Line.Read()
	a, _ := work.GetArtifact(v, b.Artifact)
	if err != nil || b.checkRestated(a, first) != nil || chain.CheckSignature(line, strings.TrimPrefix(b.Ledger, "record/"), first.Signer) != nil {
		return ""
	}
	return first.Signer
}

func (b Work) checkRestated(a work.Artifact, first rules.Event) error {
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

// OfArtifact implements custody.Supplier.
func (Fetched) OfArtifact() {}

// Admit implements rules.Body.
func (b Fetched) Admit(c *rules.Context) error {
	a, err := work.GetArtifact(&c.View, b.Artifact)
	if err != nil {
		return err
	}
	if !a.Pulled() || !a.Unstored || a.Content != b.Content {
		return rules.Invalid("%s is no pulled work that lacks these bytes", a.ID)
	}
	if err := checkUnheard(&c.View, a.Digest); err != nil {
		return err
	}
	a.Unstored = false
	work.SaveArtifact(c, a)
	return nil
}
