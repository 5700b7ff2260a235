package planfile

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/record/record/ledger"
)

const sample = `text: Café first
window: 2h
on_lease_expiry: recover
commitments:
  - {id: 1, owner: &me ana, text: no}
  - id: b
    owner: *me
    text: two
    depends_on: 1
`

func TestSpellingsReadAlike(t *testing.T) {
	want := ledger.Plan{Text: "Café first", Window: 2 * time.Hour, OnLeaseExpiry: "recover", Commitments: []ledger.PlannedCommitment{
		{ID: "1", Owner: "ana", Text: "no"}, {ID: "b", Owner: "ana", Text: "two", DependsOn: []string{"1"}},
	}}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	for _, text := range []string{
		sample, "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n"), wide, "---\n" + sample + "target_branch:\n---\n",
		strings.Replace(sample, "on_lease_expiry", "On-Lease-Expiry", 1),
		"{\n\t\"text\":\"Caf\\u00e9 first\",\"window\":\"2h\",\"on_lease_expiry\":\"recover\",\"commitments\":[" +
			`{"id":"1","owner":"ana","text":"no","depends_on":[]},{"id":"b","owner":"ana","text":"two","depends_on":["1"]}]}`,
	} {
		if got, err := Read(strings.NewReader(text)); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%q gave %+v, %v", text, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for words, text := range map[string]string{
		"it is empty":                          "# nothing\n",
		`line 10: unknown key "windows"`:       sample + "windows: 1h\n",
		"text is given twice":                  sample + "Text: again\n",
		"a second document":                    sample + "---\n" + sample,
		`the window "soon"`:                    "window: soon",
		"expected a text":                      "text: [a]",
		"expected the keys commit, depends_on": "commitments: [a]",
		"an alias":                             "commitments: [&a {id: a}, *a]",
		"more than 1048576 bytes":              strings.Repeat("#", maxSize+1),
	} {
		if _, err := Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		if plan, err := Read(strings.NewReader(text)); err == nil && len(plan.Commitments) > len(text) {
			t.Fatalf("%d bytes gave %d commitments", len(text), len(plan.Commitments))
		}
	})
}
