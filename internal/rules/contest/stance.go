package contest

import (
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
)

// Stances list standing remarks by artifact and speaker, so that a voice finds its own without reading the others'.
type stances struct{ state.List[string] }

// A voice has at most one standing verdict and one standing veto on an artifact.
var (
	verdicts = stances{state.NewList[string]("verdict")}  // artifact, speaker
	vetoes   = stances{state.NewList[string]("veto")}     // artifact, speaker
	disputes = stances{state.NewList[string]("disputed")} // artifact, speaker, remark: each dispute that reaches it
)

func speaker(a rules.Author) state.Key { return state.Text(a.Voice()) + state.Text(a.Actor) }

func stance(artifact string, a rules.Author) state.Key { return state.ID(artifact) + speaker(a) }

// own returns the remarks on an artifact that are of the event's voice, oldest first.
func (s stances) own(c *rules.Context, artifact string) []Remark {
	var prefixes []state.Key
	if c.Format() > 1 {
		prefixes = append(prefixes, state.Text(c.Voice()))
	}
	// The same actor may have spoken with no key, or with that of any name above its own.
	for end := range len(c.Actor) + 1 {
		if end == len(c.Actor) || c.Actor[end] == '/' {
			prefixes = append(prefixes, speaker(rules.Author{Actor: c.Actor, Vouched: c.Actor[:end]}))
		}
	}
	var ids []string
	for _, prefix := range prefixes {
		ids = slices.AppendSeq(ids, s.Under(c.State, state.ID(artifact)+prefix))
	}
	slices.SortFunc(ids, state.ByAge)
	return slices.Collect(remarksOf(&c.View, slices.Values(slices.Compact(ids))))
}
