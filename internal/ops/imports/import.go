// Package imports has the operations that record work from other tools.
package imports

import (
	"maps"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/foreign"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// ImportRequest brings in work that was done elsewhere. Each need, attempt and artifact has an
// origin: a key that is the same whenever its source is read. What the ledger holds is left out.
type ImportRequest struct {
	Steps []ImportStep `json:"steps"`
	Files []op.File    `json:"files,omitempty"` // the artifacts' bytes
}

func (req ImportRequest) Uploads() []op.File { return req.Files }

// An ImportStep is a need, an attempt, or a need and then an attempt.
type ImportStep struct {
	Need    *ImportNeed    `json:"need,omitzero"`
	Attempt *ImportAttempt `json:"attempt,omitzero"`
}

// An ImportRef points at something that was imported, by an earlier step or an earlier import. A
// parent that is not found is noted in the attribute missing_parents, and is linked when it comes.
type ImportRef struct {
	Origin string `json:"origin"`
	// Name is its id in its own tool. If nothing has the origin, it finds an artifact by its source_id.
	Name string `json:"name,omitzero"`
}

// An ImportNeed is a need to post.
type ImportNeed struct {
	Origin   string            `json:"origin"`
	Kind     string            `json:"kind"`
	Subject  string            `json:"subject"`
	Attempts int               `json:"attempts,omitzero"`
	Parent   ImportRef         `json:"parent,omitzero"`
	Attrs    map[string]string `json:"attrs,omitempty"`
}

// An ImportAttempt is a claim and what was submitted under it. With no artifacts the claim is given
// back. If its need cannot be claimed, the attempt gets a copy of that need.
type ImportAttempt struct {
	Origin    string            `json:"origin"`
	Need      string            `json:"need"`            // the need's origin
	Failed    string            `json:"failed,omitzero"` // the reason, if it failed
	Artifacts []ImportArtifact  `json:"artifacts,omitempty"`
	Attrs     map[string]string `json:"attrs,omitempty"`
}

// An ImportArtifact is one result of an attempt. It is refused if the ledger holds its origin with
// another value of the attribute content_hash.
type ImportArtifact struct {
	Origin  string            `json:"origin"`
	File    int               `json:"file"` // a position in the request's Files
	Name    string            `json:"name,omitzero"`
	Type    string            `json:"type,omitzero"`
	Parents []ImportRef       `json:"parents,omitempty"`
	Attrs   map[string]string `json:"attrs,omitempty"`
}

// Imported counts what an import added. A need or claim whose attribute made_by is "import" is not
// in the source, and is counted apart.
type Imported struct {
	Artifacts      int `json:"artifacts"` // but for those of failed attempts
	ParentLinks    int `json:"parent_links"`
	Needs          int `json:"needs"`
	Claims         int `json:"claims"`
	FailedAttempts int `json:"failed_attempts"`
	NeedsMade      int `json:"needs_made"`
	ClaimsMade     int `json:"claims_made"`
	Events         int `json:"events"`
	// MissingParents maps the id of each thing that has such a note to the note.
	MissingParents map[string]string `json:"missing_parents"`
}

const (
	attrMadeBy      = "made_by"
	attrAgent       = "source_agent"
	attrTime        = "source_time"
	attrProducer    = "producer"
	attrContentHash = "content_hash"
	madeByImport    = "import"
)

var Import = op.Def[ImportRequest, Imported]{
	Name: "import", Summary: "Record needs, attempts and artifacts from another tool, each only once.", Access: op.WriteAccess,
	Plan: func(w op.Writing, req ImportRequest) error {
		for _, step := range req.Steps {
			if err := planImport(w, step); err != nil {
				return err
			}
		}
		return nil
	},
	Reply: func(v *rules.View, _ ImportRequest, events []rules.Event) (Imported, error) {
		return countImported(v, events), nil
	},
}

type ImportQuery struct {
	Steps []ImportStep `json:"steps"`
}

var NotImported = op.Def[ImportQuery, []int]{
	Name: "import.check", Summary: "List the steps of an import that would add something.", Access: op.ReadAccess,
	Read: func(r op.Reading, query ImportQuery) ([]int, error) {
		positions := []int{}
		for i, step := range query.Steps {
			rest, err := step.remainder(r.View)
			if err != nil {
				return nil, err
			}
			if rest.Need != nil || rest.Attempt != nil || len(step.lackingLinks(r.View)) > 0 {
				positions = append(positions, i)
			}
		}
		return positions, nil
	},
}

func countImported(v *rules.View, events []rules.Event) Imported {
	sum := Imported{Events: len(events), MissingParents: map[string]string{}}
	for _, e := range events {
		count := func(letter byte, attrs map[string]string, own, made *int) {
			if attrs[attrMadeBy] == madeByImport {
				own = made
			}
			*own++
			if note := attrs[work.AttrMissingParents]; note != "" && len(work.ProvenanceOf(v, state.MakeID(letter, e.Seq)).MissingParents()) > 0 {
				sum.MissingParents[state.MakeID(letter, e.Seq)] = note
			}
		}
		switch b := e.Content.(type) {
		case work.NeedPosted:
			count('n', b.Attrs, &sum.Needs, &sum.NeedsMade)
		case work.ClaimGranted:
			count('c', b.Attrs, &sum.Claims, &sum.ClaimsMade)
		case foreign.ParentsLinked:
			if b.Child[0] != 'n' && state.Seq(b.Child) < events[0].Seq {
				sum.ParentLinks += len(b.Add)
			}
		case work.ArtifactSubmitted:
			list, _ := work.GetList(v, b.Inputs)
			sum.ParentLinks += len(b.Parents) + list.Total
			if b.Type == steps.CommandType && b.Mode == work.Partial {
				continue
			}
			if b.Mode != work.Failed {
				count('a', b.Attrs, &sum.Artifacts, &sum.Artifacts)
			} else if b.Part <= 1 {
				count('a', b.Attrs, &sum.FailedAttempts, &sum.FailedAttempts)
			}
		}
	}
	return sum
}

// Add counts more into the sum.
func (sum *Imported) Add(more Imported) {
	sum.Artifacts += more.Artifacts
	sum.ParentLinks += more.ParentLinks
	sum.Needs += more.Needs
	sum.Claims += more.Claims
	sum.FailedAttempts += more.FailedAttempts
	sum.NeedsMade += more.NeedsMade
	sum.ClaimsMade += more.ClaimsMade
	sum.Events += more.Events
	if sum.MissingParents == nil {
		sum.MissingParents = map[string]string{}
	}
	maps.Copy(sum.MissingParents, more.MissingParents)
}
