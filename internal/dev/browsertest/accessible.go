package browsertest

import (
	"os"
	"path/filepath"

	"github.com/record/record/internal/dev/testenv"
)

// The size of targets is a rule of WCAG 2.2, which axe-core leaves off unless asked.
const violations = `axe.run(document, {iframes: false, preload: false, resultTypes: ["violations"], rules: {"target-size": {enabled: true}}})
	.then(({violations}) => violations.flatMap(v => v.nodes.slice(0, 3).map(n => v.id + " at " + n.target + ": " + n.failureSummary)).join("\n"))`

// Violations returns what axe-core finds wrong with the page as it is now, by the rules of WCAG 2.2 AA and
// its own best practices. It does not look inside frames.
func (b Tab) Violations() string {
	b.Helper()
	if b.Eval(`"axe" in globalThis`) == "false" {
		library, err := os.ReadFile(filepath.Join(testenv.Root(), "node_modules", "axe-core", "axe.min.js"))
		if err != nil {
			testenv.Missing(b, "axe-core, which npm ci installs,")
		}
		_, err = b.session.evaluate(b.id, string(library)+`;""`)
		b.check(err)
	}
	return b.Eval(violations)
}

// ExpectAccessible checks that the page has no [Tab.Violations].
func (b Tab) ExpectAccessible() {
	b.Helper()
	if found := b.Violations(); found != "" {
		b.Errorf("axe-core on %s:\n%s", b.Eval("document.title"), found)
	}
}
