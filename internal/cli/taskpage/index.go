package taskpage

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/record/record/internal/text/portable"
	"github.com/record/record/ledger"
)

// IndexName is the file name of the index.
const IndexName = "who-has-done-x.md"

const maxStem = 100

// An Index names pages, and lists them.
type Index struct {
	rows  document
	taken map[string]bool
}

// Add lists a page and returns its file name, task-KIND-SUBJECT.md. A name that is taken gets the
// need's id as well. So if pages are added oldest first, a new need never renames an old one.
func (x *Index) Add(p ledger.Page) string {
	if x.taken == nil {
		x.taken = map[string]bool{}
	}
	stem := plainName("task " + p.Need.Kind + " " + p.Need.Subject)
	for x.taken[portable.Key(stem)] {
		stem += "-" + p.ID
	}
	x.taken[portable.Key(stem)] = true

	var owner string
	if p.Owner != nil {
		owner = Text(p.Owner.Actor)
	}
	var answers, verified []string
	for _, r := range p.Results {
		if a := r.Files[0]; a.Status != "superseded" {
			answers, verified = append(answers, answer(r)+" by "+Text(a.Actor)), append(verified, labelled(a.ID+": ", verifiers(r)))
		}
	}
	x.rows.row("["+title(p.Need)+"]("+stem+".md)", p.ID, status(p), owner, joined("<br>", answers...), joined("<br>", verified...))
	return stem + ".md"
}

// Markdown returns the index.
func (x *Index) Markdown() string {
	var d document
	d.printf("# Who has done what\n\n")
	d.header("Task", "Need", "Status", "Owner", "Results", "Verified by")
	return d.String() + x.rows.String()
}

// plainName keeps letters and digits of any script, which every file system and link takes.
func plainName(text string) string {
	words := strings.FieldsFunc(strings.ToLower(norm.NFKC.String(text)), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.N) })
	name := strings.Join(words, "-")
	return strings.TrimRight(strings.ToValidUTF8(name[:min(len(name), maxStem)], ""), "-")
}
