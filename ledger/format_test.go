package ledger_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/internal/rules/rulebook"
)

func TestTheFormatLeadsToEveryEventType(t *testing.T) {
	read := func(page string) string {
		text, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", page))
		ledgertest.Check(t, err)
		return string(text)
	}
	format := read("format.md")
	for _, link := range regexp.MustCompile(`\((format/\w+\.md)\)`).FindAllStringSubmatch(format, -1) {
		format += read(link[1])
	}
	for _, name := range rulebook.Types() {
		if !strings.Contains(format, "`"+name+"`") {
			t.Errorf("neither docs/format.md nor a page that it links describes %s", name)
		}
	}
}
