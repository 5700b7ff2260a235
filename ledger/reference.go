package ledger

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

const (
	shortestDigest = 8
	idsInMessage   = 20
)

// An idRequest is a request about one thing.
type idRequest struct {
	ID string `json:"id"`
}

// cleanID forgives what typing and pasting do to an id.
func cleanID(id string) string { return strings.ToLower(strings.TrimSpace(id)) }

func cleanIDs(ids []string) []string {
	cleaned := make([]string, len(ids))
	for i, id := range ids {
		cleaned[i] = cleanID(id)
	}
	return distinct(cleaned)
}

func distinct(ids []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(ids, func(id string) bool {
		repeated := seen[id]
		seen[id] = true
		return repeated
	})
}

// findArtifacts returns the records that a reference fits, oldest first, up to a number.
func findArtifacts(v *rules.View, ref string, most int) ([]work.Artifact, error) {
	ref = cleanID(ref)
	if a, ok := work.Artifacts.Get(v.State, state.ID(ref)); ok {
		return []work.Artifact{a}, nil
	}
	if n, ok := work.Needs.Get(v.State, state.ID(ref)); ok {
		return nil, &Error{Class: BadInput, Code: "not-found", Message: fmt.Sprintf("%s is a need, and no artifact; for its artifacts: record show %[1]s", n.ID)}
	}
	start, err := hex.DecodeString(ref[:len(ref)&^1])
	if err != nil || len(ref) < shortestDigest {
		return nil, rules.NotFound("artifact", ref)
	}
	var found []work.Artifact
	for id := range work.WithDigest(v, start) {
		if a, _ := work.GetArtifact(v, id); strings.HasPrefix(a.Digest.String(), ref) {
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

// findArtifact returns the one record that a reference fits.
func findArtifact(v *rules.View, ref string) (work.Artifact, error) {
	found, err := findArtifacts(v, ref, idsInMessage+1)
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
	return work.Artifact{}, ambiguous(fmt.Sprintf("the digest %.12s fits several records", cleanID(ref)), ids)
}

func ambiguous(what string, ids []string) error {
	if len(ids) > idsInMessage {
		ids = append(ids[:idsInMessage:idsInMessage], "and more")
	}
	return &Error{Class: BadInput, Code: "ambiguous", Message: fmt.Sprintf("%s: %s; name one by its id", what, strings.Join(ids, ", "))}
}

func artifactIDs(v *rules.View, refs []string) ([]string, error) {
	ids := make([]string, len(refs))
	for i, ref := range refs {
		a, err := findArtifact(v, ref)
		if err != nil {
			return nil, err
		}
		ids[i] = a.ID
	}
	return distinct(ids), nil
}
