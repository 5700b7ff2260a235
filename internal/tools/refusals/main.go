// Refusals switches each refusal in internal/rules off in turn, and lists those that no test
// misses. Run it from the repository's root:
//
//	go run ./internal/tools/refusals [-only REGEXP] [PACKAGE...]
//
// The switches exist only in an overlay, with which the tests are compiled once. Each test first
// runs alone, to learn which refusals it meets. Then each refusal is switched off under the tests
// that met it, the quickest first, until one fails.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var defaultPackages = []string{"./internal/rules/...", "./ledger", "./internal/cli"}

func main() {
	only := flag.String("only", "", "try only the refusals whose file:line matches")
	flag.Parse()
	packages := flag.Args()
	if len(packages) == 0 {
		packages = defaultPackages
	}
	if err := run(*only, packages); err != nil {
		fmt.Fprintln(os.Stderr, "refusals:", err)
		os.Exit(1)
	}
}

func run(only string, packages []string) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	work, err := os.MkdirTemp("", "record-refusals-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	b := bench{work}
	refusals, err := b.writeOverlay("internal/rules")
	if err != nil {
		return err
	}
	tests, err := b.compile(packages)
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "%d refusals, %d tests\n", len(refusals), len(tests))
	metBy := b.survey(tests)

	tried, unnoticed := 0, 0
	for id, r := range refusals {
		if !wanted.MatchString(r.place) {
			continue
		}
		tried++
		slices.SortFunc(metBy[id], func(a, b test) int { return cmp.Compare(a.took, b.took) })
		if !slices.ContainsFunc(metBy[id], func(t test) bool { return !b.passes(&t, id) }) {
			unnoticed++
			fmt.Printf("%s: met by %d tests, missed by none: %.110s\n", r.place, len(metBy[id]), r.text)
		}
	}
	fmt.Printf("%d refusals switched off, %d noticed by a test\n", tried, tried-unnoticed)
	if unnoticed > 0 {
		return errors.New("some refusals have no test")
	}
	return nil
}

// survey leaves out a test that fails with every refusal on, since its failure would show nothing.
func (b bench) survey(tests []test) map[int][]test {
	metBy := map[int][]test{}
	for _, t := range tests {
		_ = os.Remove(b.path(metFile))
		if !b.passes(&t, none) {
			fmt.Fprintf(os.Stderr, "%s fails as it is, and is left out\n", t.name)
			continue
		}
		met, _ := os.ReadFile(b.path(metFile))
		ids := strings.Fields(string(met))
		slices.Sort(ids)
		for _, text := range slices.Compact(ids) {
			id, _ := strconv.Atoi(text)
			metBy[id] = append(metBy[id], t)
		}
	}
	return metBy
}
