package search

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// fold makes spellings alike that differ in letter case, width, accents or invisible characters.
func fold(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(text)
	}
	return norm.NFC.String(strings.Map(plain, cases.Fold().String(norm.NFKD.String(text))))
}

// optionalMarks are those that people leave out when they type: accents, and the vowel points of
// Hebrew and Arabic. In other scripts a mark is part of the spelling.
var optionalMarks = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x0300, Hi: 0x036f, Stride: 1}, {Lo: 0x0591, Hi: 0x05bd, Stride: 1}, {Lo: 0x05bf, Hi: 0x05c1, Stride: 2},
	{Lo: 0x05c2, Hi: 0x05c7, Stride: 5}, {Lo: 0x0640, Hi: 0x0640, Stride: 1}, {Lo: 0x064b, Hi: 0x0652, Stride: 1},
}}

func plain(r rune) rune {
	switch {
	case r < utf8.RuneSelf:
		return r
	case r == 'ı': // its capital is I
		return 'i'
	case unicode.In(r, optionalMarks, unicode.Cf, unicode.Variation_Selector):
		return -1
	}
	return unicode.ToLower(r) // cases.Fold swaps the cases of Cherokee instead of joining them
}

type class int

const (
	gap      class = iota
	spaced         // of a script whose words have spaces between them
	unspaced       // of one in which only a dictionary could find the words
)

func classOf(r rune) class {
	switch {
	case 'a' <= r && r <= 'z', '0' <= r && r <= '9':
		return spaced
	case r < utf8.RuneSelf, !unicode.In(r, unicode.L, unicode.M, unicode.N, unicode.So):
		return gap
	case r < 0x0e00:
		return spaced
	// Korean has spaces, but none before its particles. The long-vowel sign belongs to no script.
	case r == 'ー', unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Bopomofo, unicode.Yi,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan, unicode.Javanese, unicode.Balinese, unicode.So):
		return unspaced
	}
	return spaced
}

// runs yields the stretches of folded text that are of one class, other than gaps.
func runs(folded string) iter.Seq2[string, class] {
	return func(yield func(string, class) bool) {
		start, current := 0, gap
		for i, r := range folded {
			if next := classOf(r); next != current {
				if current != gap && !yield(folded[start:i], current) {
					return
				}
				start, current = i, next
			}
		}
		if current != gap {
			yield(folded[start:], current)
		}
	}
}

// grams yields every stretch of n characters.
func grams(run string, n int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start := range run {
			end := start
			for range n {
				if end == len(run) {
					return
				}
				_, size := utf8.DecodeRuneInString(run[end:])
				end += size
			}
			if !yield(run[start:end]) {
				return
			}
		}
	}
}

// longestGram bounds the stretches that are indexed. Three characters keep chance candidates few
// in alphabets such as Thai.
const longestGram = 3

// eachTerm passes on what a text is indexed under: its words, and in scripts without spaces every
// short stretch of characters.
func eachTerm(text string, use func(term string)) {
	if eachPlainWord(text, use) {
		return
	}
	for run, class := range runs(fold(text)) {
		if class == spaced {
			use(run)
			continue
		}
		for n := 1; n <= longestGram; n++ {
			for gram := range grams(run, n) {
				use(gram)
			}
		}
	}
}

// eachPlainWord is eachTerm for ASCII, and reports whether the text is that.
func eachPlainWord(text string, use func(term string)) bool {
	var seen byte
	for _, c := range []byte(text) {
		seen |= plainClass[c]
	}
	if seen&notASCII != 0 {
		return false
	}
	if seen&capital != 0 {
		text = strings.ToLower(text)
	}
	for start, end := 0, 0; start < len(text); start = end + 1 {
		for end = start; end < len(text) && plainClass[text[end]] != 0; {
			end++
		}
		if end > start {
			use(text[start:end])
		}
	}
	return true
}

const (
	inWord = 1 << iota
	capital
	notASCII
)

var plainClass = func() (classes [256]byte) {
	for c := range rune(len(classes)) {
		switch {
		case c >= utf8.RuneSelf:
			classes[c] = notASCII
		case classOf(c) == spaced:
			classes[c] = inWord
		case unicode.IsUpper(c):
			classes[c] = capital
		}
	}
	return classes
}()

// A Query is words that must all be in a text.
type Query struct {
	words, stretches []string
	terms            []string
}

// Parse reads a query. It is not ok if it has no word.
func Parse(text string) (q Query, ok bool) {
	for run, class := range runs(fold(text)) {
		if class == spaced {
			q.words, q.terms = append(q.words, run), append(q.terms, run)
			continue
		}
		q.stretches = append(q.stretches, run)
		for gram := range grams(run, min(utf8.RuneCountInString(run), longestGram)) {
			q.terms = append(q.terms, gram)
		}
	}
	return q, len(q.terms) > 0
}

func (q Query) matches(text string) bool {
	folded := fold(text)
	missing := map[string]bool{}
	for _, word := range q.words {
		missing[word] = true
	}
	for run := range runs(folded) {
		delete(missing, run)
	}
	for _, stretch := range q.stretches {
		if !strings.Contains(folded, stretch) {
			return false
		}
	}
	return len(missing) == 0
}
