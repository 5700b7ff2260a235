package main

import (
	"go/parser"
	"go/token"
	"strings"
	"testing"
)

func TestEachFormOfRefusalGetsItsSwitch(t *testing.T) {
	text := []byte(`package rules
func tooLate() error { return rules.Refuse("late", "") }
func checkAge(n int) error {
	if n < 0 { return rules.Invalid("young") }
	return tooLate()
}
func admit() (int, error) {
	if err := checkAge(1); err != nil { return 0, err }
	switch {
	default: return 0, rules.Busy("busy", "")
	}
}`)
	positions := token.NewFileSet()
	tree, err := parser.ParseFile(positions, "p.go", text, 0)
	if err != nil {
		t.Fatal(err)
	}
	s := source{"p.go", text, tree}
	found := newFinder(positions, []source{s}).find(s)
	changed := string(addSwitches(text, found, 0))
	for _, want := range []string{
		`{ if refusalOn("0") { return rules.Invalid("young") } }`,
		`return refusalIfOn("1", tooLate())`,
		`err := refusalIfOn("2", checkAge(1));`,
		`return 0, refusalIfOn("3", rules.Busy("busy", ""))`,
	} {
		if len(found) != 4 || !strings.Contains(changed, want) {
			t.Errorf("%s is not in:\n%s", want, changed)
		}
	}
}
