package scienceclaw

import (
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/internal/importers/plan"
	"github.com/record/record/internal/importers/source"
)

// claimRow grants a claim or, with Released, gives it back.
type claimRow struct {
	ID       string `json:"claim_id"`
	Need     string `json:"need_id"`
	Agent    string `json:"agent"`
	Time     string `json:"timestamp"`
	Released bool   `json:"released"`
}

type eventRow struct {
	Type  string         `json:"type"`
	Agent string         `json:"agent"`
	Time  string         `json:"timestamp"`
	Data  jsontext.Value `json:"data"`
}

type claim struct {
	claimRow
	at      source.Place
	time    time.Time
	ordinal int // an agent that claims a need again gets the same id
	used    bool

	releasedAt, reason string
	release            plan.Blob
}

type claimKey struct{ need, id string }

// claimHistory is every claim that had one id.
type claimHistory struct {
	all       []*claim
	released  []*claim
	explained int // how many of released have met their ClaimReleased event
}

func (x *run) history(row claimRow) *claimHistory {
	key := claimKey{row.Need, row.ID}
	if x.claims[key] == nil {
		x.claims[key] = &claimHistory{}
	}
	return x.claims[key]
}

func (x *run) readClaim(at source.Place, row claimRow, line []byte) (err error) {
	if err := at.Require("claim_id", row.ID, "need_id", row.Need); err != nil {
		return err
	}
	when, err := optionalTime(at, "timestamp", row.Time)
	if err != nil {
		return err
	}
	h := x.history(row)
	if !row.Released || h.live() == nil {
		c := &claim{claimRow: row, at: at, time: when, ordinal: len(h.all) + 1}
		need := x.need(at, row.Need)
		h.all, need.claims = append(h.all, c), append(need.claims, c)
	}
	if row.Released {
		c := h.all[len(h.all)-1]
		c.Released, c.releasedAt = true, row.Time
		h.released = append(h.released, c)
		c.release, err = x.Plan.Keep(line)
	}
	return err
}

func (h *claimHistory) live() *claim {
	if n := len(h.all); n > 0 && !h.all[n-1].Released {
		return h.all[n-1]
	}
	return nil
}

// readEvent finds why claims were given back: the nth ClaimReleased event of a claim id belongs to
// its nth release.
func (x *run) readEvent(at source.Place, row eventRow, line []byte) (err error) {
	if row.Type != "ClaimReleased" {
		return nil
	}
	var data struct {
		Claim string `json:"claim_id"`
		Need  string `json:"need_id"`
		Error string `json:"error"`
	}
	if err := at.Require("data", string(row.Data)); err != nil {
		return err
	}
	if err := at.Decode(row.Data, &data); err != nil {
		return err
	}
	release := claimRow{ID: data.Claim, Need: data.Need, Agent: row.Agent, Time: row.Time, Released: true}
	h := x.history(release)
	if h.explained == len(h.released) { // claims.jsonl lacks this release
		if err := x.readClaim(at, release, line); err != nil {
			return err
		}
	}
	c := h.released[h.explained]
	h.explained++
	c.reason = strings.TrimSpace(data.Error)
	c.release, err = x.Plan.Keep(line)
	return err
}

// claimThatMade returns the claim that a was made under, or nil if the run does not have it.
func (x *run) claimThatMade(a *artifact, need *runNeed) *plan.Attempt {
	var found *claim
	if id := x.claimOf[a]; id != "" {
		found = x.history(claimRow{Need: need.ID, ID: id}).live()
	} else if n := len(need.claims); n > 0 && need.claims[n-1].Agent == a.agent {
		found = need.claims[n-1]
	}
	if found == nil || found.Released || found.used {
		return nil
	}
	found.used = true
	return found.attempt(need)
}

// fruitlessClaims returns the claims on a need that were given back or had not ended.
func (x *run) fruitlessClaims(need *runNeed) (steps []plan.Step) {
	for _, c := range need.claims {
		if c.used {
			continue
		}
		attempt := c.attempt(need)
		if c.Released {
			// The error's own text may hold anything, so it stays in the artifact's bytes.
			if attempt.Failed = "the claim was given back after an error"; c.reason == "" {
				attempt.Failed = "the claim was given back, and the run does not say why"
			}
			attempt.Artifacts = []plan.Artifact{{
				Origin: attempt.Origin + ":released", Type: need.plan.Kind, Name: "claim given back",
				Attrs: attrs("", c.Agent, c.releasedAt), Bytes: c.release,
			}}
		} else {
			x.Plan.Warn(c.at, "claim %s has no result and was not given back", c.ID)
			attempt.Origin += ":unfinished"
		}
		steps = append(steps, plan.Step{Attempt: attempt, At: c.at, Time: c.time})
	}
	return steps
}

func (c *claim) attempt(need *runNeed) *plan.Attempt {
	return &plan.Attempt{
		Origin: fmt.Sprintf("scienceclaw:claim:%s@%s#%d", c.ID, need.Time, c.ordinal),
		Need:   need.plan.Origin, Attrs: attrs(c.ID, c.Agent, c.Time),
	}
}
