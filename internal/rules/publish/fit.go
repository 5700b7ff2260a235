package publish

import (
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/work"
)

// AllMarks names what keeps an artifact out of a release unless the release states it.
var AllMarks = []string{"vetoed", "tainted", "disputed", "contested", "held"}

// Marks returns those of AllMarks that hold for an artifact, in that order.
func Marks(v *rules.View, a work.Artifact) (names []string) {
	m := contest.MarksOf(v, a.ID)
	for i, holds := range []bool{m.Vetoed(), m.Tainted(), m.Disputed(), contest.Contested(v, a), contest.Held(v, a)} {
		if holds {
			names = append(names, AllMarks[i])
		}
	}
	return names
}

// CheckFit refuses an artifact that no release may publish.
func CheckFit(v *rules.View, a work.Artifact) error {
	if a.Status != work.Accepted {
		return rules.Refuse("not-accepted", "%s is %s, and a release holds only accepted work", a.ID, a.Status)
	}
	if contest.MarksOf(v, a.ID).Pruned() {
		return rules.Refuse("pruned", "%s is pruned, and pruned work is left out of releases", a.ID)
	}
	if a.Private {
		return rules.Refuse("private", "%s is private, and is never published; to publish its bytes, record them again with record add", a.ID)
	}
	if r, redacted := custody.RedactionOf(v, a.Digest); redacted {
		return rules.Refuse("redacted", "the bytes of %s were redacted at event %d, and are never published", a.ID, r.Seq)
	}
	if seq, dropped := custody.DroppedAt(v, a.Digest); dropped {
		return rules.Refuse("unstored", "the bytes of %s were dropped at event %d; record them again first", a.ID, seq)
	}
	return nil
}
