package publish

import (
	"cmp"
	"iter"
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// A Lineage is some artifacts and all that they rest on, oldest first: their ancestors, the originals of
// grafts, and the lists and commands of steps.
type Lineage struct {
	Artifacts []work.Artifact
	Lists     []string
}

// Beneath returns the artifacts and lists that an artifact or a list rests on directly.
func Beneath(v *rules.View, id string) []string {
	list, _ := work.GetList(v, id)
	return work.WithList(work.Above(v, id), cmp.Or(list.Command, contest.MarksOf(v, id).Original))
}

// LineageOf visits each artifact and list once.
func LineageOf(v *rules.View, ids []string) (l Lineage) {
	seen := map[string]bool{}
	for todo := slices.Clone(ids); len(todo) > 0; {
		id := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; seen[id] {
			continue
		}
		seen[id], todo = true, append(todo, Beneath(v, id)...)
		if a, err := work.GetArtifact(v, id); err == nil {
			l.Artifacts = append(l.Artifacts, a)
		} else if work.IsList(id) {
			l.Lists = append(l.Lists, id)
		}
	}
	slices.SortFunc(l.Artifacts, func(a, b work.Artifact) int { return state.ByAge(a.ID, b.ID) })
	slices.SortFunc(l.Lists, state.ByAge)
	return l
}

// A Summary says how a lineage stands. An excerpt cannot show that, since it cannot show that no event
// was left out of it.
type Summary struct {
	Artifacts []ArtifactStanding `json:"artifacts,omitempty" since:"2"`
	Needs     []NeedStanding     `json:"needs,omitempty" since:"2"`
}

// An ArtifactStanding is how one artifact of a lineage stands.
type ArtifactStanding struct {
	ID         string   `json:"id"`
	Status     string   `json:"status"`
	Marks      []string `json:"marks,omitempty"`   // as for a file, and then pruned
	Remarks    []string `json:"remarks,omitempty"` // those of its judgements that are in force
	Replicates string   `json:"replicates,omitzero"`
}

// A NeedStanding is how the need of such an artifact stands.
type NeedStanding struct {
	ID            string   `json:"id"`
	Status        string   `json:"status"`
	Results       []string `json:"results,omitempty"`
	OtherAttempts int      `json:"other_attempts,omitzero"` // claims with no artifact in the lineage
}

// Pruned is the one mark that an ancestor can have and a file cannot.
const Pruned = "pruned"

var judgementWords = []string{contest.Confirm, contest.Dispute, contest.Veto, contest.Prune, contest.Graft, contest.Merge}

// Judgements yields the remarks that judge an artifact or tell how it was made, in force or not, and then
// the objections to other records that mark it too. It leaves out those that tell what else was made from it.
func Judgements(v *rules.View, id string) iter.Seq[contest.Remark] {
	return func(yield func(contest.Remark) bool) {
		for r := range contest.About(v, id) {
			if r.Artifact == id && slices.Contains(judgementWords, r.Word) && !yield(r) {
				return
			}
		}
		if m := contest.MarksOf(v, id); !m.Vetoed() && !m.Disputed() {
			return
		}
		a, _ := work.GetArtifact(v, id)
		for _, r := range contest.Objections(v, a) {
			if r.Artifact != id && !yield(r) {
				return
			}
		}
	}
}

// Summarize says how a lineage stands now.
func Summarize(v *rules.View, l Lineage) (s Summary) {
	claims := map[string]bool{}
	var needs []string
	for _, a := range l.Artifacts {
		standing := ArtifactStanding{ID: a.ID, Status: a.Status, Marks: Marks(v, a), Replicates: a.Replicates}
		if contest.MarksOf(v, a.ID).Pruned() {
			standing.Marks = append(standing.Marks, Pruned)
		}
		for r := range Judgements(v, a.ID) {
			if r.Status == contest.Standing {
				standing.Remarks = append(standing.Remarks, r.ID)
			}
		}
		s.Artifacts, claims[a.Claim], needs = append(s.Artifacts, standing), true, append(needs, a.Need)
	}
	slices.SortFunc(needs, state.ByAge)
	for _, id := range slices.Compact(needs) {
		n, _ := work.GetNeed(v, id)
		standing := NeedStanding{ID: id, Status: n.Status, Results: work.Results(v, n)}
		for k := range work.ClaimsFrom(v, n.LastClaim) {
			if !claims[k.ID] {
				standing.OtherAttempts++
			}
		}
		s.Needs = append(s.Needs, standing)
	}
	return s
}

// check refuses a stated summary that is not the true one.
func (s Summary) check(truth Summary) error {
	wrong := cmp.Or(
		firstUnlike(s.Artifacts, truth.Artifacts, func(x, y ArtifactStanding) (string, bool) {
			return cmp.Or(y.ID, x.ID), x.ID == y.ID && x.Status == y.Status && x.Replicates == y.Replicates &&
				slices.Equal(x.Marks, y.Marks) && slices.Equal(x.Remarks, y.Remarks)
		}),
		firstUnlike(s.Needs, truth.Needs, func(x, y NeedStanding) (string, bool) {
			return cmp.Or(y.ID, x.ID), x.ID == y.ID && x.Status == y.Status && x.OtherAttempts == y.OtherAttempts && slices.Equal(x.Results, y.Results)
		}),
	)
	if wrong == "" && len(s.Artifacts) == len(truth.Artifacts) && len(s.Needs) == len(truth.Needs) {
		return nil
	}
	return rules.Refuse("misstated", "the release does not say how %.40s stands now; if that changed meanwhile, release it again", cmp.Or(wrong, "its lineage"))
}

// firstUnlike returns the id of the first true item that is not stated as it is.
func firstUnlike[T any](stated, truth []T, compare func(stated, truth T) (id string, same bool)) string {
	for i, y := range truth {
		var x T
		if i < len(stated) {
			x = stated[i]
		}
		if id, same := compare(x, y); !same {
			return id
		}
	}
	return ""
}
