package work

import (
	"strings"
	"unicode/utf8"

	"github.com/record/record/internal/rules/state"
)

// Fold returns a kind or a subject in the form in which two are compared, whatever their letter case.
func Fold(text string) string {
	if isFolded(text) {
		return text
	}
	// The capital sigma has two small forms.
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(text)), "ς", "σ")
}

func isFolded(text string) bool {
	for _, c := range []byte(text) {
		if c-'A' <= 'Z'-'A' || c >= utf8.RuneSelf {
			return false
		}
	}
	return text != "" && text[0] > ' ' && text[len(text)-1] > ' '
}

// SubjectKey is the key of all the subjects that [Fold] makes equal.
func SubjectKey(subject string) state.Key { return state.Long(Fold(subject)) }

func topicOf(subject string) [16]byte { return state.Digest(Fold(subject)) }
