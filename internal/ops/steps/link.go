package steps

import (
	"path"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// A RunInput is a file that a command reads.
type RunInput struct {
	Name   string          `json:"name"`
	Digest artifact.Digest `json:"digest"`
}

// InputsQuery names inputs that are no version of their paths.
type InputsQuery struct {
	Inputs []RunInput `json:"inputs"`
}

// A Link is what an input's bytes tie it to.
type Link struct {
	ID       string `json:"id,omitzero"`       // an artifact that has no path, and the input's base name
	CopyOf   string `json:"copy_of,omitzero"`  // or else one whose bytes are too many to be equal by chance
	Withheld bool   `json:"withheld,omitzero"` // the bytes were redacted, or only ever recorded by reference
}

var LinkInputs = op.Def[InputsQuery, []Link]{
	Name: "run.inputs", Summary: "Find the artifacts that have the bytes of a command's inputs.", Access: op.ReadAccess,
	Read: func(r op.Reading, query InputsQuery) ([]Link, error) {
		known := twinsOf(r.View)
		links := make([]Link, len(query.Inputs))
		for i, input := range query.Inputs {
			links[i] = known(input.Digest).link(input.Name)
		}
		return links, nil
	},
}

// twins are the best records of some bytes: accepted before others, and then the newest.
type twins struct {
	byName, byBase map[string]candidate // of those without a path
	large          candidate
	withheld       bool
}

type candidate struct {
	id       string
	accepted bool
}

func (c candidate) or(other candidate) candidate {
	if c.id == "" || other.accepted && !c.accepted || other.accepted == c.accepted && state.Seq(other.id) > state.Seq(c.id) {
		return other
	}
	return c
}

// twinsOf reads the records of each digest once, however many inputs have it.
func twinsOf(v *rules.View) func(artifact.Digest) twins {
	seen := map[artifact.Digest]twins{}
	return func(d artifact.Digest) twins {
		t, done := seen[d]
		if done {
			return t
		}
		var recorded, stored bool
		for id := range work.WithDigest(v, d[:]) {
			a, _ := work.GetArtifact(v, id)
			if a.Attrs[ReproducesAttr] != "" {
				continue
			}
			if !recorded {
				t.byName, t.byBase = map[string]candidate{}, map[string]candidate{}
			}
			recorded, stored = true, stored || !a.Unstored
			c := candidate{id, a.Status == work.Accepted}
			if a.Path == "" {
				t.byName[a.Name], t.byBase[path.Base(a.Name)] = t.byName[a.Name].or(c), t.byBase[path.Base(a.Name)].or(c)
			}
			if a.Size >= results.SmallestCopy {
				t.large = t.large.or(c)
			}
		}
		if _, redacted := custody.RedactionOf(v, d); recorded {
			t.withheld = redacted || !stored && t.large.id != ""
			seen[d] = t
		}
		return t
	}
}

func (t twins) link(name string) Link {
	for _, c := range []candidate{t.byName[name], t.byBase[path.Base(name)]} {
		if c.id != "" {
			return Link{ID: c.id}
		}
	}
	return Link{CopyOf: t.large.id, Withheld: t.withheld}
}
