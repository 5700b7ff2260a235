package canvas

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

var body = Font{Size: 10}

func TestWrap(t *testing.T) {
	for text, want := range map[string][]string{
		"":                               nil,
		" a\r\n\tb ":                     {"a b"},
		"remove the sensor drift":        {"remove the", "sensor drift"},
		"ForcePathDescriptor":            {"ForcePath", "Descriptor"},
		"data/cleaned/readings":          {"data/cleaned/", "readings"},
		"日本語のラベルは長いです":                   {"日本語のラベル", "は長いです"},
		strings.Repeat("👩‍🔬", 30):        {strings.Repeat("👩‍🔬", 5), strings.Repeat("👩‍🔬", 4) + "…"},
		"bell\a \x1b[2J \u202eevil \xff": {"bell\ufffd \ufffd[2J", "\ufffdevil \ufffd"},
	} {
		if got := body.Wrap(text, 70, 2); !slices.Equal(got, want) {
			t.Errorf("Wrap(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzWrap(f *testing.F) {
	f.Add("some words and AVeryLongNameThatDoesNotFit 日本語 e\u0301")
	f.Fuzz(func(t *testing.T, text string) {
		lines := body.Wrap(text, 70, 3)
		for _, line := range lines {
			if len(lines) > 3 || !utf8.ValidString(line) || body.Width(line) > 70.01 {
				t.Errorf("Wrap(%q) = %q", text, lines)
			}
		}
	})
}

func TestMissingCharactersAreReported(t *testing.T) {
	p := NewPixels(Point{X: 100, Y: 20}, 1)
	p.installed.files = []*fontFile{{path: t.TempDir()}}
	p.Text(Point{Y: 15}, "Größe 本", Font{Size: 10, Colour: Black})
	if got := p.Missing(); got != "本" {
		t.Errorf("missing %q", got)
	}
}
