package work_test

import (
	"testing"

	"github.com/record/record/internal/rules/work"
)

func TestSubjectsMatchInAnyLetterCase(t *testing.T) {
	for _, alike := range [][]string{{"count words", "Count WORDS", " count words\t"}, {"οδος", "ΟΔΟΣ", "οδοσ"}, {"été", "ÉTÉ\u00a0"}} {
		for _, subject := range alike {
			if work.SubjectKey(subject) != work.SubjectKey(alike[0]) || work.SubjectKey(subject) == work.SubjectKey(alike[0]+"s") {
				t.Errorf("%q is folded to %q, and %q to %q", subject, work.Fold(subject), alike[0], work.Fold(alike[0]))
			}
		}
	}
}

func TestLettersThatOnlyShareACapitalStayApart(t *testing.T) {
	if work.Fold("kır") == work.Fold("kir") {
		t.Error("two Turkish words are one")
	}
}
