package scienceclaw

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/internal/importers/plan"
	"github.com/record/record/internal/importers/source"
)

type storeRow struct {
	ID            string         `json:"artifact_id"`
	Schema        string         `json:"schema_version"`
	Type          string         `json:"artifact_type"`
	Agent         string         `json:"producer_agent"`
	Skill         string         `json:"skill_used"`
	Investigation string         `json:"investigation_id"`
	Time          string         `json:"timestamp"`
	Hash          string         `json:"content_hash"`
	Payload       jsontext.Value `json:"payload"`
	Parents       []string       `json:"parent_artifact_ids"`
	Quality       string         `json:"result_quality"`
	Summary       string         `json:"summary"`
	Needs         []struct {
		Type      string `json:"artifact_type"`
		Query     string `json:"query"`
		Rationale string `json:"rationale"`
	} `json:"needs"`
}

type indexRow struct {
	ID         string `json:"artifact_id"`
	Hash       string `json:"content_hash"`
	NeedParent string `json:"fulfilled_need_parent_id"`
	NeedIndex  *int   `json:"fulfilled_need_index"`
}

type stores struct {
	catalog
	steps []plan.Step
	needs map[string]*plan.Need
}

// Stores reads agents' live stores, and those of the global indexes that exist. An index says which
// need an artifact fulfils. With whole set, the stores are expected to hold all that it lists.
func (r *Reader) Stores(files, indexes []string, whole bool) error {
	s := &stores{catalog: r.newCatalog(storeDialect), needs: map[string]*plan.Need{}}
	for _, file := range files {
		if err := rows(file, s.readArtifact); err != nil {
			return err
		}
	}
	for _, index := range indexes {
		err := optionalRows(index, func(at source.Place, row indexRow, _ []byte) error { return s.readIndex(at, row, whole) })
		if err != nil {
			return err
		}
	}
	for _, a := range s.list {
		if a.need != "" && s.needs[a.need] == nil {
			s.standIn(a)
		}
		s.steps = append(s.steps, s.step(a, s.needs[a.need], nil))
	}
	r.addSteps(s.steps)
	return nil
}

// standIn makes the need that a fulfils, which is in a store that is not here. It has the real
// need's origin, so the ledger holds only whichever of the two is imported first.
func (s *stores) standIn(a *artifact) {
	need := a.madeNeed()
	need.Origin = storeNeedOrigin(a.need)
	need.Attrs.With(plan.AttrID, a.need)
	s.needs[a.need] = need
	s.steps = append(s.steps, plan.Step{Need: need, At: a.at, Time: a.time})
}

func (s *stores) readArtifact(at source.Place, row storeRow, line []byte) error {
	if major, _, _ := strings.Cut(row.Schema, "."); major != "" && major != "1" {
		return at.Errorf("schema_version is %q, and a live store must have 1.x", row.Schema)
	}
	if err := at.Require("artifact_id", row.ID, "artifact_type", row.Type); err != nil {
		return err
	}
	a := &artifact{
		at: at, id: row.ID, origin: artifactOrigin(row.ID), kind: row.Type, hash: row.Hash,
		agent: row.Agent, stamp: row.Time, parents: row.Parents, need: needNamedIn(row.Payload),
		subject: cmp.Or(strings.TrimSpace(row.Summary), row.Skill),
		attrs: attrs(row.ID, row.Agent, row.Time).With(
			"skill", row.Skill, "investigation", row.Investigation, "result_quality", row.Quality, "summary", row.Summary),
	}
	if added, err := s.add(a, row.Payload, line); !added {
		return err
	}
	for i, wanted := range row.Needs {
		if err := at.Require(fmt.Sprintf("needs/%d/artifact_type", i), wanted.Type); err != nil {
			return err
		}
		id := storeNeedID(row.ID, &i)
		s.needs[id] = &plan.Need{
			Origin: storeNeedOrigin(id), Kind: wanted.Type, Subject: cmp.Or(strings.TrimSpace(wanted.Query), wanted.Type),
			Parent: s.ref(row.ID), Attrs: attrs(id, row.Agent, row.Time).With("rationale", wanted.Rationale),
		}
		s.steps = append(s.steps, plan.Step{Need: s.needs[id], At: at, Time: a.time})
	}
	return nil
}

func (s *stores) readIndex(at source.Place, row indexRow, whole bool) error {
	if err := at.Require("artifact_id", row.ID); err != nil {
		return err
	}
	a := s.byID[row.ID]
	if a == nil {
		if whole {
			s.Plan.Warn(at, "artifact %s is in no agent's store, so it is not imported", row.ID)
		}
		return nil
	}
	a.need = cmp.Or(storeNeedID(row.NeedParent, row.NeedIndex), a.need)
	if row.Hash != "" && !strings.EqualFold(row.Hash, a.hash) {
		return s.mismatch(a, at, "the index has "+row.Hash)
	}
	return nil
}

// needNamedIn returns the need that a payload says it fulfils. The index is written from the same
// fields, a moment after the store.
func needNamedIn(payload jsontext.Value) string {
	var marks struct {
		Need struct {
			Parent string `json:"parent_artifact_id"`
		} `json:"_fulfilled_need"`
		Index *int `json:"_need_index"`
	}
	if json.Unmarshal(payload, &marks, jsontext.AllowInvalidUTF8(true)) != nil {
		return "" // a payload may be any JSON
	}
	return storeNeedID(marks.Need.Parent, marks.Index)
}

// storeNeedID names a need by the artifact that lists it and its position there.
func storeNeedID(parent string, index *int) string {
	if parent == "" || index == nil {
		return ""
	}
	return fmt.Sprintf("%s:%d", parent, *index)
}

func storeNeedOrigin(id string) string { return "scienceclaw:need:" + id }
