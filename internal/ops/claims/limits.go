package claims

import (
	"slices"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
)

// within narrows a claim to the kinds and the mission of its key, so that it finds the best need that it may have.
func (req ClaimRequest) within(v *rules.View, key op.Key) (ClaimRequest, error) {
	if req.Contest && key.Role == op.WorkerAccess {
		return req, rules.Refuse("forbidden", "a worker's key cannot contest a result")
	}
	if req.Need != "" {
		n, err := records.FindNeed(v, req.Need)
		switch {
		case err != nil:
			return req, err
		case !key.Covers(n.NeedPosted):
			return req, key.Outside()
		case !key.MayWorkOn(v, n):
			return req, rules.Refuse("forbidden", "%s was posted by %s, and builds on work that its key may not see; leave it to another worker", n.ID, key.Actor)
		}
		return req, nil
	}
	if key.Mission != "" {
		if m, _ := records.FindMission(v, req.Mission); req.Mission != "" && m.ID != key.Mission {
			return req, key.Outside()
		}
		req.Mission = key.Mission
	}
	if len(key.Kinds) == 0 {
		return req, nil
	}
	skills := req.Skills
	req.Skills = slices.DeleteFunc(slices.Clone(key.Kinds), func(kind string) bool {
		return len(skills) > 0 && !slices.ContainsFunc(skills, work.Need{NeedPosted: work.NeedPosted{Kind: kind}}.HasKind)
	})
	if len(req.Skills) == 0 {
		return req, key.Outside()
	}
	return req, nil
}
