package records

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
)

// rivalsCompared keeps the cost of a submit from growing with the contest.
const rivalsCompared = 32

// HowItDiffers says what keeps a result from agreeing with the nearest of its first rivals, if it has a rival.
func HowItDiffers(v *rules.View, a work.Artifact) (text string) {
	if a.Status != work.Accepted && a.Status != work.Pending || a.Replicates != "" {
		return ""
	}
	n, _ := work.GetNeed(v, a.Need)
	if n.Result == "" || n.Result == a.First() && n.Rivals == 0 {
		return ""
	}
	own := work.Files(v, a.First())
	if agreed := work.AgreesWith(v, n, own); agreed != "" && agreed != a.First() {
		return ""
	}
	for _, id := range work.FirstResults(v, n, rivalsCompared) {
		if id == a.First() || v.Hides(id) {
			continue
		}
		if how, slight := difference(own, work.Files(v, id)); slight || text == "" {
			text = how
		}
	}
	return text
}

func difference(own, rival []work.Artifact) (text string, slight bool) {
	x, y, id := own[0].Words(), rival[0].Words(), rival[0].ID
	switch {
	case x != "" && y != "":
		how := slightDifference(x, y)
		return strings.TrimSpace(fmt.Sprintf("%.80q differs from %.80q of %s %s", x, y, id, how)), how != ""
	case x != "" || y != "":
		return fmt.Sprintf("its bytes differ from those of %s; only one of the two has an answer, so the bytes were compared", id), false
	case len(own) != len(rival):
		return fmt.Sprintf("its files differ from those of %s in number: %d against %d", id, len(own), len(rival)), false
	}
	return "its bytes differ from those of " + id, false
}

// slightDifference names a difference that may be one of spelling. No rule forgives any of them.
func slightDifference(x, y string) string {
	without := func(drop func(rune) bool) bool {
		keep := func(r rune) rune {
			if drop(r) {
				return -1
			}
			return r
		}
		return strings.Map(keep, x) == strings.Map(keep, y)
	}
	a, errA := strconv.ParseFloat(x, 64)
	b, errB := strconv.ParseFloat(y, 64)
	switch {
	case without(func(r rune) bool { return r == ',' }):
		return "only in a comma, which may separate thousands or be a decimal mark"
	case without(unicode.IsSpace):
		return "only in where its words are split"
	case strings.EqualFold(x, y):
		return "only in letter case, which counts as it does between mW and MW"
	case errA == nil && errB == nil && a == b:
		return "as text, though the two are equal as numbers to 15 digits"
	case without(func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",.'’_", r) }):
		return "only in separators, which may group thousands or be decimal marks"
	}
	return ""
}
