package agreement

import (
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// The attributes in which a delivery names its commit, and the branch on which its writer found that.
const (
	AttrCommit = "commit"
	AttrBranch = "branch"
)

// IsCommitment reports whether a need stands for a commitment, or once did.
func IsCommitment(v *rules.View, n work.Need) bool {
	if n.Kind != NeedKind {
		return false
	}
	_, bound := byNeed.Get(v.State, state.ID(n.ID))
	return bound
}

// NotADelivery refuses other work than a commit as the result of a commitment's need.
func NotADelivery(need string) error {
	return rules.Refuse("not-a-delivery", "%s is a commitment, whose only result is a commit on its target branch; hand that in with: record agree deliver %[1]s --commit SHA", need)
}

// checkDelivery holds a result of a commitment's need to what can be checked with no repository.
func checkDelivery(c *rules.Context, b work.ArtifactSubmitted) error {
	if c.Format() < 2 {
		return nil
	}
	g, _ := OfNeed(&c.View, b.Need)
	commit := b.Attrs[AttrCommit]
	if CheckCommit(commit) != nil || b.Attrs[AttrBranch] != g.Bound.TargetBranch {
		return NotADelivery(b.Need)
	}
	for _, m := range g.Bound.Commitments {
		if g.Bound.Needs[m.ID] == b.Need && slices.Contains(m.Base, commit) && m.Commit != commit {
			return OldCommit(g.ID, m.ID, commit, g.Bound.TargetBranch)
		}
	}
	return nil
}

// OldCommit refuses a commit that was there before the commitment that it is to deliver.
func OldCommit(agreement, commitment, commit, branch string) error {
	return rules.Refuse("old-commit", "%.12s was on %s before %s was offered, so it is no new work; deliver a later commit, or ask the other parties to accept this one: record agree amend %s --commit %[3]s=%.12[1]s --accept",
		commit, branch, commitment, agreement)
}
