package agreement

import (
	"slices"
	"strings"
	"unicode"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// The terms: what a lapse does to the commitments that are not delivered.
const (
	Recover  = "recover"  // anyone may take them over
	Release  = "release"  // they are withdrawn
	Escalate = "escalate" // they stay with their owners, and a person is asked
)

// NeedKind is the kind of the needs that commitments become.
const NeedKind = "commitment"

const (
	maxParties     = 32
	maxCommitments = 200
)

// A Plan is one version of an agreement.
type Plan struct {
	Text          string       `json:"text"`
	TargetBranch  string       `json:"target_branch"`
	OnLeaseExpiry string       `json:"on_lease_expiry"`
	Expires       rules.Time   `json:"expires"` // the end of the window, for accepting and for delivering
	Commitments   []Commitment `json:"commitments"`
}

// A Commitment is one party's piece of a plan.
type Commitment struct {
	ID        string   `json:"id"`
	Owner     string   `json:"owner"`
	Text      string   `json:"text"`
	DependsOn []string `json:"depends_on,omitempty"`
	// Base is where the target branch stood, locally and as fetched, when the commitment was first offered.
	Base []string `json:"base,omitempty" since:"2"`
	// Commit may deliver the commitment though it is no newer than Base.
	Commit string `json:"commit,omitzero" since:"2"`
}

// CheckCommit refuses what is no full hash of a git commit.
func CheckCommit(hash string) error {
	if n := len(hash); n != 40 && n != 64 || strings.Trim(hash, "0123456789abcdef") != "" {
		return rules.Invalid("the commit %.80q must be a full hash in lower case", hash)
	}
	return nil
}

func (p Plan) check(now rules.Time, parties []string) error {
	if rules.Blank(p.Text) {
		return rules.Invalid("the plan has no text")
	}
	if p.Expires <= now || p.Expires > now.Add(work.MaxLease) {
		return rules.Invalid("the plan needs a window of 1 ms to 366 days, such as 2h")
	}
	if !slices.Contains([]string{Recover, Release, Escalate}, p.OnLeaseExpiry) {
		return rules.Invalid("on_lease_expiry must be recover, release or escalate, not %.40q", p.OnLeaseExpiry)
	}
	if err := rules.CheckName("target branch", p.TargetBranch); err != nil {
		return err
	}
	if len(p.Commitments) == 0 || len(p.Commitments) > maxCommitments {
		return rules.Invalid("a plan must have from 1 to %d commitments, not %d", maxCommitments, len(p.Commitments))
	}
	for i, m := range p.Commitments {
		if err := m.check(parties); err != nil {
			return err
		}
		if p.Index(m.ID) != i {
			return rules.Invalid("two commitments have the id %s", m.ID)
		}
	}
	_, err := p.InOrder()
	return err
}

func (m Commitment) check(parties []string) error {
	odd := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) && !strings.ContainsRune("-_.", r)
	}
	if m.ID == "" || len(m.ID) > 64 || strings.ContainsFunc(m.ID, odd) {
		return rules.Invalid("the commitment id %.80q must be 1 to 64 bytes of letters, digits, -, _ and .", m.ID)
	}
	if rules.Blank(m.Text) {
		return rules.Invalid("the commitment %s has no text", m.ID)
	}
	if !slices.Contains(parties, m.Owner) {
		return rules.Invalid("the owner of %s is %.200q, and must be one of the parties: %s", m.ID, m.Owner, strings.Join(parties, ", "))
	}
	if len(slices.Compact(slices.Sorted(slices.Values(m.DependsOn)))) < len(m.DependsOn) {
		return rules.Invalid("%s lists a dependency twice", m.ID)
	}
	for _, hash := range m.Base {
		if err := CheckCommit(hash); err != nil {
			return err
		}
	}
	if m.Commit != "" {
		return CheckCommit(m.Commit)
	}
	return nil
}

// Index returns the place of the commitment with an id, or -1.
func (p Plan) Index(id string) int {
	return slices.IndexFunc(p.Commitments, func(m Commitment) bool { return m.ID == id })
}

// InOrder returns the commitments, each after those that it depends on.
func (p Plan) InOrder() ([]Commitment, error) {
	var order []Commitment
	placed := map[string]bool{}
	var place func(m Commitment, path []string) error
	place = func(m Commitment, path []string) error {
		if placed[m.ID] {
			return nil
		}
		if from := slices.Index(path, m.ID); from >= 0 {
			return &rules.Refusal{Class: rules.BadInput, Code: "cycle",
				Message: "depends_on has a cycle, so none of these could start: " + strings.Join(append(path[from:], m.ID), " -> ")}
		}
		for _, id := range m.DependsOn {
			at := p.Index(id)
			if at < 0 {
				return rules.Invalid("%s depends on %.80q, which is no commitment of the plan", m.ID, id)
			}
			if err := place(p.Commitments[at], append(path, m.ID)); err != nil {
				return err
			}
		}
		placed[m.ID], order = true, append(order, m)
		return nil
	}
	for _, m := range p.Commitments {
		if err := place(m, nil); err != nil {
			return nil, err
		}
	}
	return order, nil
}

// After returns the needs that a commitment's own need waits for.
func (m Commitment) After(needs map[string]string) (after []string) {
	for _, id := range m.DependsOn {
		after = append(after, needs[id])
	}
	return after
}

// describes reports whether a need is the one for m, its reservation aside.
func (m Commitment) describes(n work.Need, needs map[string]string) bool {
	return n.Kind == NeedKind && n.Subject == m.Text && slices.Equal(n.After, m.After(needs)) && n.Status != work.Stopped
}

// Carried returns the need that m keeps from the version in force: a delivered one, or one that
// still describes it. needs holds those of the commitments that m depends on.
func (g Agreement) Carried(v *rules.View, m Commitment, needs map[string]string) (string, bool) {
	n, ok := work.Needs.Get(v.State, state.ID(g.Bound.Needs[m.ID]))
	return n.ID, ok && (n.Done() || m.describes(n, needs))
}
