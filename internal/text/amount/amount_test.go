package amount_test

import (
	"strings"
	"testing"

	"github.com/record/record/internal/text/amount"
)

func TestEachNumberHasOneSpelling(t *testing.T) {
	for text, want := range map[string]amount.Amount{
		"10": "10", "010": "10", "\t10\r\n": "10", "+1.50": "1.5", ".5": "0.5", "5.": "5", "0.000": "0", "1e3": "1000", "1.5e-05": "0.000015",
		"9007199254740993": "9007199254740993", "0.30000000000000004": "0.30000000000000004",
	} {
		if got, err := amount.Parse(text); got != want || err != nil {
			t.Errorf("Parse(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
	for _, text := range []string{"", ".", "-1", "1,5", "1 000", "1/3", "0x10", "1_0", "NaN", "Inf", "1e30", "1e-31", "1e999999999", "٣", strings.Repeat("9", 1<<20)} {
		if got, err := amount.Parse(text); err == nil {
			t.Errorf("Parse(%.20q) = %q, want an error", text, got)
		}
	}
}

func TestSumsAreExact(t *testing.T) {
	var sum amount.Amount
	for range 10 {
		sum = sum.Plus("0.1")
	}
	if sum != "1" || sum.Minus("0.7") != "0.3" || sum.Minus("2") != "0" || !amount.Amount("10").Above("9") {
		t.Errorf("ten tenths are %s", sum)
	}
	if amount.Max("", "0") != "0" || amount.Max("0", "") != "0" || amount.Max("", "") != "" {
		t.Error("Max must keep a stated zero apart from no amount")
	}
}

func FuzzParse(f *testing.F) {
	f.Add("12.50e-3")
	f.Fuzz(func(t *testing.T, text string) {
		if a, err := amount.Parse(text); err == nil && (!a.Valid() || a.Plus("0.7").Minus("0.7") != a) {
			t.Errorf("%q gave %q", text, a)
		}
	})
}
