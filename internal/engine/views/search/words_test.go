package search

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/record/record/internal/rules/state"
)

// finds goes the whole way: a text must be a candidate, and match.
func finds(text, words string) bool {
	s := state.New(nil)
	post(s, 7, text)
	q, ok := Parse(words)
	return ok && slices.Equal(slices.Collect(candidates(s, q.terms)), []uint64{7}) && q.matches(text)
}

func TestWordsInAnyCaseOrScript(t *testing.T) {
	for _, c := range [][3]string{ // a text, words that find it, words that do not
		{"Dry wells, north (2025)", "2025 WELLS dry", "well"},
		{"dry wells", "dry", "dry springs"},
		{"https://example.org/t1?x=raw_data", "example.org RAW", "ample"},
		{"Straße in Köln", "STRASSE koln", "strase"},
		{"cafe\u0301", "CAFÉ", "cafes"},
		{"ΟΔΌΣ", "οδος", "οδο"},
		{"Колодцы севера", "КОЛОДЦЫ", "колод"},
		{"İstanbul ve Isparta", "istanbul ısparta", "stanbul"},
		{"ᏣᎳᎩ", "ꮳꮃꭹ", "ꮳꮃ"},
		{"ＷＥＬＬＳ ｶﾞｲﾄﾞ", "wells ガイド", "カイト"},
		{"soft\u00adware", "software", "soft"},
		{"北部地区的水井数量", "水井", "井水"},
		{"北部地区的水井数量", "井", "泉"},
		{"東京都の井戸と京都の井", "京都の井戸", "東京都の井と"},
		{"井戸の数を2025年にCSVで", "csv 2025 井戸", "202"},
		{"データベースサーバー", "ベース", "ペース"},
		{"จำนวนบ่อน้ำในภาคเหนือ", "บ่อน้ำ", "บอน้ำ"},
		{"북부의 우물을 세다", "우물", "우무"},
		{"عَدَدُ الآبار", "عدد", "عد"},
		{"בְּאֵר שֶׁבַע", "באר", "בא"},
		{"कुओं की संख्या", "संख्या", "सखय"},
		{"done✅", "✅ done", "❌"},
	} {
		if !finds(c[0], c[1]) || finds(c[0], c[2]) {
			t.Errorf("%q: found by %q is %t, and by %q is %t", c[0], c[1], finds(c[0], c[1]), c[2], finds(c[0], c[2]))
		}
	}
}

func TestCandidatesFollowAPlainScanAcrossBatches(t *testing.T) {
	s, random := state.New(nil), rand.New(rand.NewPCG(6, 6))
	word := func() string { return fmt.Sprint("w", random.IntN(1+random.IntN(300))) }
	texts := make([][]string, 5000)
	for i := range texts {
		for range random.IntN(30) {
			texts[i] = append(texts[i], word())
		}
		// A refused change must leave no trace, even if it filled a batch.
		savepoint := s.Savepoint()
		post(s, uint64(i+1), "w1 w2 refused")
		s.Rollback(savepoint)
		post(s, uint64(i+1), strings.Join(texts[i], " "))
	}
	if g, _ := gatheringRow.Get(s, ""); g.Batches < 3 {
		t.Fatalf("the texts filled only %d batches", g.Batches)
	}
	for i := range 100 {
		terms := []string{word(), word(), word()}[:1+i%3]
		if i == 0 {
			terms = []string{"refused"}
		}
		var want []uint64
		for i, text := range slices.Backward(texts) {
			if !slices.ContainsFunc(terms, func(term string) bool { return !slices.Contains(text, term) }) {
				want = append(want, uint64(i+1))
			}
		}
		if got := slices.Collect(candidates(s, terms)); !slices.Equal(got, want) {
			t.Fatalf("%v: got %d events, want %d", terms, len(got), len(want))
		}
	}
}

func FuzzATextFindsItself(f *testing.F) {
	f.Add("Straße 北部の井戸 2025 บ่อน้ำ")
	f.Fuzz(func(t *testing.T, text string) {
		if _, hasWords := Parse(text); finds(text, text) != hasWords {
			t.Fatalf("%q does not find itself", text)
		}
	})
}

func FuzzPlainWordsAreThoseOfTheGeneralWay(f *testing.F) {
	var ascii []byte
	for c := range byte(128) {
		ascii = append(ascii, 'a', c, c, 'B')
	}
	f.Add(string(ascii))
	f.Add(" é ")
	f.Fuzz(func(t *testing.T, text string) {
		var got, want []string
		for run := range runs(fold(text)) {
			want = append(want, run)
		}
		if plain := eachPlainWord(text, func(term string) { got = append(got, term) }); plain && !slices.Equal(got, want) || !plain && got != nil {
			t.Errorf("%q has the words %q, want %q", text, got, want)
		}
	})
}
