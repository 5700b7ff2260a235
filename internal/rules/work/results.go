package work

import (
	"cmp"
	"slices"
	"strings"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
)

// A rival is a standing result other than a need's first. Its place among them counts from 1.
type rival struct {
	ID    string
	Place int
}

// A need's own row names only its first result, so that it stays small however many more come.
var (
	rivals       = state.NewList[string]("rival")       // need, place
	rivalsSaying = state.NewTable[rival]("rival-says")  // the first rival under each of its sayings
	replications = state.NewList[string]("replication") // need, result
)

// Results lists the first file of each of a need's standing results; see Files.
func Results(v *rules.View, n Need) []string {
	switch {
	case n.Result == "":
		return nil
	case n.Rivals == 0:
		return []string{n.Result}
	}
	return slices.AppendSeq([]string{n.Result}, rivals.Under(v.State, state.ID(n.ID)))
}

// FirstResults is the start of Results, at the cost of that many rows.
func FirstResults(v *rules.View, n Need, most int) []string {
	if n.Rivals < most {
		return Results(v, n)
	}
	first := []string{n.Result}
	for id := range rivals.Under(v.State, state.ID(n.ID)) {
		if len(first) == most {
			break
		}
		first = append(first, id)
	}
	return first
}

// Replications is Results for those that repeat a standing result, oldest first.
func Replications(v *rules.View, n Need) []string {
	if !n.Replicated {
		return nil
	}
	return slices.Collect(replications.Under(v.State, state.ID(n.ID)))
}

// Stands reports whether an artifact is a file of one of its need's results or replications.
func (a Artifact) Stands() bool { return a.Status == Accepted && !a.Late }

// ResultsOf lists every file of a need's standing results.
func ResultsOf(v *rules.View, n Need) (ids []string) {
	for _, first := range Results(v, n) {
		for _, a := range Files(v, first) {
			ids = append(ids, a.ID)
		}
	}
	return ids
}

// Accept makes the files that start at first a result of n, and saves n. Beside an earlier result
// they are a replication if they agree with it, and otherwise leave the need contested.
func Accept(c *rules.Context, n Need, first string) {
	if n.Result == "" {
		n.Result, n.AllVetoed = first, false
		SaveNeed(c, n.ByResults())
		return
	}
	files := Files(&c.View, first)
	earlier := AgreesWith(&c.View, n, files)
	if earlier == "" {
		n.Rivals, n.AllVetoed = n.Rivals+1, false
		putRival(c, n.ID, n.Rivals, files)
		SaveNeed(c, n.ByResults())
		return
	}
	for _, a := range files {
		a.Replicates = earlier
		SaveArtifact(c, a)
	}
	replications.Put(c.State, state.ID(n.ID)+state.ID(first), first)
	n.Replicated = true
	SaveNeed(c, n)
}

// Rearrange gives a need other results and replications, from among those that it has, and saves it.
func Rearrange(c *rules.Context, n Need, results, repeats []string) {
	for i, id := range Results(&c.View, n)[1:] {
		rivals.Delete(c.State, state.ID(n.ID)+state.Num(uint64(i+1)))
		said, _ := sayings(n.ID, Files(&c.View, id))
		for _, key := range said {
			rivalsSaying.Delete(c.State, key)
		}
	}
	for i, id := range results[1:] {
		putRival(c, n.ID, i+1, Files(&c.View, id))
	}
	left := repeats
	for _, id := range Replications(&c.View, n) {
		if len(left) > 0 && left[0] == id {
			left = left[1:]
		} else {
			replications.Delete(c.State, state.ID(n.ID)+state.ID(id))
		}
	}
	n.Result, n.Rivals, n.Replicated = results[0], len(results)-1, len(repeats) > 0
	SaveNeed(c, n.ByResults())
}

func putRival(c *rules.Context, need string, place int, files []Artifact) {
	rivals.Put(c.State, state.ID(need)+state.Num(uint64(place)), files[0].ID)
	said, _ := sayings(need, files)
	for _, key := range said {
		if _, taken := rivalsSaying.Get(c.State, key); !taken {
			rivalsSaying.Put(c.State, key, rival{files[0].ID, place})
		}
	}
}

// sayings is Agree as keys: two results of a need agree if one has said what the other seeks.
func sayings(need string, files []Artifact) (said, sought []state.Key) {
	bytes := digestsOf(files)
	anyBytes, bareBytes := state.Long("bytes "+need+" "+bytes), state.Long("bare "+need+" "+bytes)
	if files[0].Answer == "" {
		return []state.Key{anyBytes, bareBytes}, []state.Key{anyBytes}
	}
	answer := state.Long("answer " + need + " " + files[0].Words())
	return []state.Key{answer, anyBytes}, []state.Key{answer, bareBytes}
}

// AgreesWith returns the first of a need's standing results that some files agree with, or "".
func AgreesWith(v *rules.View, n Need, files []Artifact) string {
	if n.Result == "" || Agree(files, Files(v, n.Result)) {
		return n.Result
	}
	var first rival
	_, sought := sayings(n.ID, files)
	for _, key := range sought {
		if r, ok := rivalsSaying.Get(v.State, key); ok && r.Place <= cmp.Or(first.Place, r.Place) {
			first = r
		}
	}
	return first.ID
}

// Agree compares two results by their answers, apart from spacing, or else by their files' bytes.
// Letter case counts, as it does between mW and MW.
func Agree(x, y []Artifact) bool {
	if len(x) > 0 && len(y) > 0 && x[0].Answer != "" && y[0].Answer != "" {
		return x[0].Words() == y[0].Words()
	}
	return digestsOf(x) == digestsOf(y)
}

func digestsOf(files []Artifact) string {
	all := make([]string, len(files))
	for i := range files {
		all[i] = string(files[i].Digest[:])
	}
	slices.Sort(all)
	return strings.Join(all, "")
}
