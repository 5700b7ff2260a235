package pull

import (
	"cmp"
	"slices"
	"strings"

	"github.com/record/record/internal/ops/pulls"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/publish"
	"github.com/record/record/internal/rules/pulled"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// A doubt is what stands against an artifact in the source, and does not travel.
type doubt struct {
	work.Artifact
	marks []string
}

func (s *source) doubts() (all []doubt) {
	for a := range work.Artifacts.Under(s.State, "") {
		marks := slices.DeleteFunc(publish.Marks(s.View, a), func(mark string) bool { return mark == "vetoed" || mark == "tainted" })
		if a.Status == contest.Superseded {
			marks = append(marks, contest.Superseded)
		}
		if contest.MarksOf(s.View, a.ID).Pruned() {
			marks = append(marks, "pruned")
		}
		if len(marks) > 0 {
			all = append(all, doubt{a, marks})
		}
	}
	return all
}

// doubted tells of all the work here that the source doubts, unless it does not stand here either.
func (p *pulling) doubted(doubts []doubt, recorded pulls.Recorded) (notices []Notice) {
	added := map[[2]string]pulls.PulledAs{}
	for _, a := range recorded.Artifacts {
		added[[2]string{a.Attrs[work.AttrPulledFrom], a.Attrs[work.AttrPulledID]}] = pulls.PulledAs{ID: a.ID, Fallen: a.Status != work.Accepted}
	}
	for _, d := range doubts {
		first := p.firsts[d.ID]
		here := cmp.Or(added[[2]string{first.Ledger, state.MakeID('a', first.Line.Head().Seq)}], p.here[d.ID])
		if here.ID != "" && !here.Fallen {
			notices = append(notices, Notice{ID: here.ID, Path: d.Path, Reason: strings.Join(d.marks, ", ")})
		}
	}
	return notices
}

// unfetched tells of the chosen work that was here without its bytes, and stays so.
func (p *pulling) unfetched(chosen []work.Artifact) (notices []Notice) {
	for _, a := range chosen {
		switch here := p.here[a.ID]; {
		case p.options.Ref || !here.Unstored:
		case here.Redacted || pulled.Barred(p.View, a.Digest):
			notices = append(notices, Notice{ID: here.ID, Path: a.Path, Reason: "they were redacted"})
		case !p.gives(a):
			notices = append(notices, Notice{ID: here.ID, Path: a.Path, Reason: "the source gives none either"})
		}
	}
	return notices
}
