package scienceclaw

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/internal/importers/plan"
	"github.com/record/record/internal/importers/source"
)

const runSchema = "categoryscienceclaw.v1"

type runArtifactRow struct {
	ID       string         `json:"id"`
	Schema   string         `json:"schema_version"`
	Type     string         `json:"type"`
	Agent    string         `json:"producer_agent"`
	Morphism string         `json:"morphism"`
	Time     string         `json:"timestamp"`
	Hash     string         `json:"content_hash"`
	Payload  jsontext.Value `json:"payload"`
	Parents  []string       `json:"parent_ids"`
	Needs    []runNeedRow   `json:"needs"`
	Metadata struct {
		Need  string `json:"fulfilled_need_id"`
		Claim string `json:"claim_id"`
	} `json:"metadata"`
}

// runNeedRow is a whole need, or only its id and a change of status.
type runNeedRow struct {
	ID          string `json:"id"`
	Type        string `json:"required_type"`
	Query       string `json:"query"`
	Rationale   string `json:"rationale"`
	Parent      string `json:"parent_artifact_id"`
	Time        string `json:"created_at"`
	Status      string `json:"status"`
	FulfilledBy string `json:"fulfilled_by_artifact_id"`
}

type runNeed struct {
	runNeedRow
	at     source.Place
	claims []*claim
	plan   *plan.Need
}

type run struct {
	catalog
	needs    []*runNeed
	needByID map[string]*runNeed
	claimOf  map[*artifact]string // the claim id that an artifact names
	claims   map[claimKey]*claimHistory
}

// Run reads a run export: the given file of artifacts, and the needs, claims and events beside it.
func (r *Reader) Run(artifacts string) error {
	x := &run{
		catalog: r.newCatalog(runDialect), needByID: map[string]*runNeed{},
		claimOf: map[*artifact]string{}, claims: map[claimKey]*claimHistory{},
	}
	dir := filepath.Dir(artifacts)
	if err := rows(artifacts, x.readArtifact); err != nil {
		return err
	}
	if err := optionalRows(filepath.Join(dir, "needs.index.jsonl"), x.readNeed); err != nil {
		return err
	}
	if err := optionalRows(filepath.Join(dir, "claims.jsonl"), x.readClaim); err != nil {
		return err
	}
	if err := optionalRows(filepath.Join(dir, "events.jsonl"), x.readEvent); err != nil {
		return err
	}
	steps, err := x.steps()
	r.addSteps(steps)
	return err
}

func (x *run) readArtifact(at source.Place, row runArtifactRow, line []byte) error {
	if row.Schema != "" && row.Schema != runSchema {
		return at.Errorf("schema_version is %q, and a run export must have %q", row.Schema, runSchema)
	}
	if err := at.Require("id", row.ID, "type", row.Type); err != nil {
		return err
	}
	a := &artifact{
		// Some ids are made from the run's name and come again in its next run, so the time is
		// part of the origin.
		at: at, id: row.ID, origin: artifactOrigin(row.ID) + "@" + row.Time, kind: row.Type, hash: row.Hash,
		agent: row.Agent, stamp: row.Time, parents: row.Parents, need: row.Metadata.Need,
		subject: strings.ReplaceAll(row.Morphism, "_", " "),
		attrs:   attrs(row.ID, row.Agent, row.Time).With("morphism", row.Morphism),
	}
	if added, err := x.add(a, row.Payload, line); !added {
		return err
	}
	x.claimOf[a] = row.Metadata.Claim
	for _, need := range row.Needs {
		need.Parent = cmp.Or(need.Parent, row.ID)
		if err := at.Require("needs/id", need.ID, "needs/required_type", need.Type); err != nil {
			return err
		}
		if err := x.readNeed(at, need, nil); err != nil {
			return err
		}
	}
	return nil
}

func (x *run) readNeed(at source.Place, row runNeedRow, _ []byte) error {
	if err := at.Require("id", row.ID); err != nil {
		return err
	}
	if _, err := optionalTime(at, "created_at", row.Time); err != nil {
		return err
	}
	need := x.need(at, row.ID)
	status := cmp.Or(row.Status, need.Status)
	if need.Type == "" && row.Type != "" {
		need.runNeedRow, need.at = row, at
	}
	need.Status = status
	if a := x.byID[row.FulfilledBy]; a != nil {
		a.need = cmp.Or(a.need, row.ID)
	} else if row.FulfilledBy != "" {
		x.Plan.Warn(at, "need %s is fulfilled by %s, which is not in the run", row.ID, row.FulfilledBy)
	}
	return nil
}

// need returns the need with an id, which a row may mention before or without its definition.
func (x *run) need(at source.Place, id string) *runNeed {
	need := x.needByID[id]
	if need == nil {
		need = &runNeed{runNeedRow: runNeedRow{ID: id}, at: at}
		x.needs, x.needByID[id] = append(x.needs, need), need
	}
	return need
}

func (x *run) steps() ([]plan.Step, error) {
	for _, a := range x.list {
		if a.need != "" {
			x.need(a.at, a.need)
		}
	}
	var steps []plan.Step
	for _, need := range x.needs {
		step, err := x.needStep(need)
		if err != nil {
			return nil, err
		}
		steps = append(steps, step)
	}
	for _, a := range x.list {
		if need := x.needByID[a.need]; need != nil {
			steps = append(steps, x.step(a, need.plan, x.claimThatMade(a, need)))
		} else {
			steps = append(steps, x.step(a, nil, nil))
		}
	}
	for _, need := range x.needs {
		steps = append(steps, x.fruitlessClaims(need)...)
	}
	return steps, nil
}

func (x *run) needStep(need *runNeed) (plan.Step, error) {
	need.plan = &plan.Need{
		Origin: "scienceclaw:need:" + need.ID + "@" + need.Time,
		Kind:   need.Type, Subject: cmp.Or(strings.TrimSpace(need.Query), need.Type),
		Attrs: attrs(need.ID, "", need.Time).With("rationale", need.Rationale, "source_status", need.Status),
	}
	if need.Type == "" {
		x.Plan.Warn(need.at, "need %s is mentioned but never defined; the import makes one in its place", need.ID)
		need.plan.Kind, need.plan.Subject = "unknown", need.ID
		need.plan.Attrs.Made()
	}
	if need.Parent != "" {
		need.plan.Parent = x.ref(need.Parent)
	}
	if parent := x.byID[need.Parent]; parent != nil {
		need.plan.Attrs.With(plan.AttrAgent, parent.agent)
	}
	posted, err := optionalTime(need.at, "created_at", need.Time)
	return plan.Step{Need: need.plan, At: need.at, Time: posted}, err
}
