package importers

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/record/record/internal/importers/plan"
)

// Within these limits the ledger admits every step, so a source is never refused half way through.
const (
	longestName   = 200 // a kind or a type
	longestText   = 4 << 10
	longestOrigin = 16 << 10
	mostParents   = 50_000
)

// fit shortens the plan's texts to what an event holds, and refuses what cannot be shortened. The
// artifacts' bytes keep every text whole.
func fit(p *plan.Plan) error {
	for _, step := range p.Steps {
		longest := 0
		fitCommon := func(origin string, attrs plan.Attrs) {
			longest = max(longest, len(origin))
			for key, value := range attrs {
				attrs[key] = shorten(value, longestText)
			}
		}
		if n := step.Need; n != nil {
			n.Kind, n.Subject = oneLine(n.Kind), shorten(strings.TrimSpace(n.Subject), longestText)
			fitCommon(n.Origin, n.Attrs)
		}
		if t := step.Attempt; t != nil {
			t.Failed = shorten(t.Failed, longestText)
			fitCommon(t.Origin, t.Attrs)
			for i := range t.Artifacts {
				a := &t.Artifacts[i]
				a.Type, a.Name = oneLine(a.Type), shorten(a.Name, longestText)
				fitCommon(a.Origin, a.Attrs)
				if len(a.Parents) > mostParents {
					return step.At.Errorf("%d parents are over the limit of %d for one artifact", len(a.Parents), mostParents)
				}
			}
		}
		if longest > longestOrigin {
			return step.At.Errorf("an id or name is over the limit of %d KiB", longestOrigin>>10)
		}
	}
	return nil
}

// eventBytes estimates the size of a step's events.
func eventBytes(step plan.Step) int {
	const perEvent, perParent = 1 << 10, 12
	size := 2 * perEvent
	if step.Attempt == nil {
		return size
	}
	for _, a := range step.Attempt.Artifacts {
		size += perEvent + len(a.Origin) + len(a.Name) + perParent*len(a.Parents)
		for _, value := range a.Attrs {
			size += len(value)
		}
	}
	return size
}

func shorten(text string, limit int) string {
	const mark = "…"
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len(mark)], "") + mark
}

func oneLine(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return shorten(cmp.Or(strings.Join(words, " "), "unknown"), longestName)
}
