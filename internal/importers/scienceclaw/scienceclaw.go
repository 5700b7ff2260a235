// Package scienceclaw reads the two layouts that ScienceClaw agents write: the export of a finished
// run, and the live stores that agents append to.
package scienceclaw

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/internal/importers/plan"
	"github.com/record/record/internal/importers/source"
	"github.com/record/record/internal/ops/imports"
)

// The files by which the layouts are known.
const (
	RunFile   = "artifacts.jsonl"
	StoreFile = "store.jsonl"
	IndexFile = "global_index.jsonl"
)

// Reader adds ScienceClaw's files to a plan.
type Reader struct {
	Plan *plan.Plan
	// KeepMismatched imports an artifact whose content_hash is wrong, with a note, instead of
	// refusing the source.
	KeepMismatched bool

	withID map[string][]*artifact // in all that has been read
}

// artifact is what the two layouts have in common.
type artifact struct {
	at                     source.Place
	id, origin, kind, hash string
	agent, stamp           string
	parents                []string
	subject                string // of the need made for it if it has none
	need                   string // the id of the need that it fulfils
	attrs                  plan.Attrs

	time  time.Time
	bytes plan.Blob
}

// catalog holds a source's artifacts in the order read.
type catalog struct {
	*Reader
	dialect dialect
	list    []*artifact
	byID    map[string]*artifact
}

func (r *Reader) newCatalog(d dialect) catalog {
	if r.withID == nil {
		r.withID = map[string][]*artifact{}
	}
	return catalog{Reader: r, dialect: d, byID: map[string]*artifact{}}
}

// add checks an artifact and keeps its line. It reports false for one that is listed already.
func (c *catalog) add(a *artifact, payload jsontext.Value, line []byte) (bool, error) {
	if err := a.at.Require("payload", string(payload), "content_hash", a.hash); err != nil {
		return false, err
	}
	a.hash = strings.ToLower(a.hash)
	a.attrs.With(plan.AttrContentHash, a.hash)
	got, ok, err := c.dialect.check(payload, a.hash)
	if err != nil {
		return false, a.at.Errorf("the payload is not valid JSON: %v", err)
	}
	if !ok {
		if err := c.mismatch(a, a.at, "its payload hashes to "+got); err != nil {
			return false, err
		}
	}
	if first := c.byID[a.id]; first != nil {
		if first.hash != a.hash {
			return false, a.at.Errorf("artifact %s is also at %s, with other content; give one of them another id", a.id, first.at)
		}
		c.Plan.Warn(a.at, "artifact %s is also at %s; only that line is imported", a.id, first.at)
		return false, nil
	}
	if a.time, err = optionalTime(a.at, "timestamp", a.stamp); err != nil {
		return false, err
	}
	if a.bytes, err = c.Plan.Keep(line); err != nil {
		return false, err
	}
	c.list, c.byID[a.id] = append(c.list, a), a
	c.withID[a.id] = append(c.withID[a.id], a)
	return true, nil
}

func (c *catalog) mismatch(a *artifact, at source.Place, but string) error {
	if !c.KeepMismatched {
		return at.Errorf("artifact %s has content_hash %s, but %s; restore the line, or import it with a note by adding --keep-mismatched", a.id, a.hash, but)
	}
	c.Plan.Warn(at, "artifact %s has content_hash %s, but %s", a.id, a.hash, but)
	a.attrs.With("content_hash_mismatch", but)
	return nil
}

// ref points at an artifact, which may be in another export or another import.
func (c *catalog) ref(id string) plan.Ref {
	if a := c.byID[id]; a != nil {
		return plan.Ref{Origin: a.origin, Name: id}
	}
	return plan.Ref{Origin: artifactOrigin(id), Name: id}
}

func artifactOrigin(id string) string { return "scienceclaw:artifact:" + id }

// step submits a under the given need and claim. The import makes whichever of them is nil.
func (c *catalog) step(a *artifact, need *plan.Need, claim *plan.Attempt) plan.Step {
	step := plan.Step{At: a.at, Time: a.time}
	if need == nil {
		need = a.madeNeed()
		step.Need = need
	}
	if claim == nil {
		claim = &plan.Attempt{Origin: "scienceclaw:claim-for:" + a.origin, Attrs: attrs("", a.agent, "").Made()}
	}
	result := plan.Artifact{Origin: a.origin, Type: a.kind, Name: a.kind, Attrs: a.attrs, Bytes: a.bytes}
	for _, id := range a.parents {
		if id != "" {
			result.Parents = append(result.Parents, c.ref(id))
		}
	}
	claim.Need, claim.Artifacts = need.Origin, []plan.Artifact{result}
	step.Attempt = claim
	return step
}

func (a *artifact) madeNeed() *plan.Need {
	return &plan.Need{
		Origin: "scienceclaw:need-for:" + a.origin, Kind: a.kind,
		Subject: cmp.Or(strings.TrimSpace(a.subject), a.kind), Attrs: attrs("", "", "").Made(),
	}
}

func (r *Reader) addSteps(steps []plan.Step) {
	slices.SortStableFunc(steps, func(a, b plan.Step) int { return a.Time.Compare(b.Time) })
	r.Plan.Steps = append(r.Plan.Steps, steps...)
}

// Finish finds the parents that are in other exports than their children, and puts the plan in order.
func (r *Reader) Finish() (err error) {
	for _, step := range r.Plan.Steps {
		if step.Need != nil {
			r.locate(&step.Need.Parent, step.Time)
		}
		if step.Attempt == nil {
			continue
		}
		for _, a := range step.Attempt.Artifacts {
			for i := range a.Parents {
				r.locate(&a.Parents[i], step.Time)
			}
		}
	}
	r.Plan.Steps, err = plan.Order(r.Plan.Steps)
	return err
}

func (r *Reader) locate(ref *plan.Ref, child time.Time) {
	if ref.Origin != artifactOrigin(ref.Name) {
		return // it is in the child's own export
	}
	var times []time.Time
	for _, a := range r.withID[ref.Name] {
		if a.origin == ref.Origin {
			return
		}
		times = append(times, a.time)
	}
	if i := imports.LikeliestParent(times, child); i >= 0 {
		ref.Origin = r.withID[ref.Name][i].origin
	}
}

func attrs(id, agent, stamp string) plan.Attrs {
	return plan.Attrs{}.With(plan.AttrSource, "scienceclaw", plan.AttrID, id, plan.AttrAgent, agent, plan.AttrTime, stamp)
}

func optionalTime(at source.Place, field, stamp string) (time.Time, error) {
	if stamp == "" {
		return time.Time{}, nil
	}
	return at.Time(field, stamp)
}

// rows decodes each line of a file into a new T.
func rows[T any](path string, visit func(at source.Place, row T, line []byte) error) error {
	return source.Lines(path, func(at source.Place, line []byte) error {
		var row T
		if err := at.Decode(hideNonFinite(line), &row); err != nil {
			return err
		}
		return visit(at, row, line)
	})
}

// optionalRows is rows for a file that need not exist.
func optionalRows[T any](path string, visit func(at source.Place, row T, line []byte) error) error {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return rows(path, visit)
}
