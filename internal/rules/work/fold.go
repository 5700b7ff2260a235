package work

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/record/record/internal/rules/state"
)

// Fold returns a kind or a subject in the form in which two are compared, whatever their letter case.
func Fold(text string) string {
	if isFolded(text) {
		return text
	}
	// By way of the capital, a final sigma meets the other.
	return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, strings.TrimSpace(text))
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
