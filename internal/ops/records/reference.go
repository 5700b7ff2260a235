// Package records is what replies show of needs, claims, artifacts and remarks, and how a reference finds one.
package records

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/record/record/internal/engine/views/paths"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/actor"
	"github.com/record/record/internal/rules/mail"
	"github.com/record/record/internal/rules/mission"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/text/apierr"
)

const (
	ShortestDigest = 8
	IDsInMessage   = 20
)

// CleanID forgives what typing and pasting do to an id.
func CleanID(id string) string { return strings.ToLower(strings.TrimSpace(id)) }

func CleanIDs(ids []string) []string {
	cleaned := make([]string, len(ids))
	for i, id := range ids {
		cleaned[i] = CleanID(id)
	}
	return Distinct(cleaned)
}

func Distinct(ids []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(ids, func(id string) bool {
		repeated := seen[id]
		seen[id] = true
		return repeated
	})
}

// FindArtifacts returns the records that a reference fits, oldest first, up to a number. A
// ledger sees no workspace, so here a path stands for its newest version, as a dataset does.
func FindArtifacts(v *rules.View, ref string, most int) ([]work.Artifact, error) {
	found, err := byIDOrDigest(v, CleanID(ref), most)
	if v.Sight != nil {
		return found, err // a path or a dataset would tell of its hidden versions
	}
	if head, isPath := paths.HeadOf(v, ref); err != nil && isPath && state.Seq(CleanID(ref)) == 0 {
		if head.Several {
			return nil, Ambiguous(ref+" is a result of several needs", op.Collect(paths.History(v, ref), IDsInMessage+1, func(id string) string { return id }).Items)
		}
		a, err := work.GetArtifact(v, head.Newest.ID)
		return []work.Artifact{a}, err
	}
	if err != nil {
		if _, newest, ambiguous := FindDataset(v, ref); newest != "" || ambiguous != nil {
			a, _ := work.GetArtifact(v, newest)
			return []work.Artifact{a}, ambiguous
		}
	}
	return found, err
}

func byIDOrDigest(v *rules.View, ref string, most int) ([]work.Artifact, error) {
	if a, ok := work.Artifacts.Get(v.State, state.ID(ref)); ok && !v.Hides(ref) {
		return []work.Artifact{a}, nil
	}
	if n, ok := work.Needs.Get(v.State, state.ID(ref)); ok && !v.Hides(ref) {
		return nil, &apierr.Error{Class: apierr.BadInput, Code: "not-found", Message: fmt.Sprintf("%s is a need, and no artifact; for its artifacts: record show %[1]s", n.ID)}
	}
	start, err := hex.DecodeString(ref[:len(ref)&^1])
	if err != nil || len(ref) < ShortestDigest {
		return nil, rules.NotFound("artifact", ref)
	}
	var found []work.Artifact
	for id := range work.WithDigest(v, start) {
		if a, _ := work.GetArtifact(v, id); strings.HasPrefix(a.Digest.String(), ref) && !v.Hides(id) {
			if found = append(found, a); len(found) == most {
				break
			}
		}
	}
	if len(found) == 0 {
		return nil, rules.NotFound("artifact with the digest", ref)
	}
	slices.SortFunc(found, func(a, b work.Artifact) int { return int(state.Seq(a.ID)) - int(state.Seq(b.ID)) })
	return found, nil
}

// FindArtifact returns the one record that a reference fits.
func FindArtifact(v *rules.View, ref string) (work.Artifact, error) {
	found, err := FindArtifacts(v, ref, IDsInMessage+1)
	if err != nil {
		return work.Artifact{}, err
	}
	if len(found) == 1 {
		return found[0], nil
	}
	var ids []string
	for _, a := range found {
		ids = append(ids, fmt.Sprintf("%s (%s)", a.ID, a.Status))
	}
	return work.Artifact{}, Ambiguous(fmt.Sprintf("the digest %.12s fits several records", CleanID(ref)), ids)
}

func Ambiguous(what string, ids []string) error {
	if len(ids) > IDsInMessage {
		ids = append(ids[:IDsInMessage:IDsInMessage], "and more")
	}
	return &apierr.Error{Class: apierr.BadInput, Code: "ambiguous", Message: fmt.Sprintf("%s: %s; name one by its id", what, strings.Join(ids, ", "))}
}

func ArtifactIDs(v *rules.View, refs []string) ([]string, error) {
	ids := make([]string, len(refs))
	for i, ref := range refs {
		a, err := FindArtifact(v, ref)
		if err != nil {
			return nil, err
		}
		ids[i] = a.ID
	}
	return Distinct(ids), nil
}

// Human is the addressee that stands for whichever person reads that inbox.
const Human = mail.Human

func Addressee(v *rules.View, name string) string {
	if strings.EqualFold(strings.TrimSpace(name), Human) {
		return Human
	}
	return actor.Resolve(v, name)
}

// FindMission takes an id or a name.
func FindMission(v *rules.View, ref string) (mission.Mission, error) {
	m, ok := mission.Missions.Get(v.State, state.ID(CleanID(ref)))
	if !ok {
		m, ok = mission.Named(v, strings.TrimSpace(ref))
	}
	if !ok {
		return m, rules.NotFound("mission", ref)
	}
	return m, nil
}
