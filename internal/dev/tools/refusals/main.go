// Refusals switches each refusal in internal/rules off in turn, and lists those that no test
// notices. Run it from the repository's root:
//
//	go run ./internal/dev/tools/refusals [-only REGEXP] [PACKAGE...]
//
// The switches exist only in an overlay, with which the tests are compiled once. Each test first
// runs alone, to learn which refusals it meets, and then once with each of those off that no earlier
// test has noticed.
package main

import (
	"errors"
	"flag"
	"fmt"
	"maps"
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
	unnoticed := map[int]int{} // how many tests met each
	for id, r := range refusals {
		if wanted.MatchString(r.place) {
			unnoticed[id] = 0
		}
	}
	tried := len(unnoticed)
	for _, t := range tests {
		if len(unnoticed) == 0 {
			break
		}
		for _, id := range b.survey(&t) {
			if _, open := unnoticed[id]; open && b.passes(&t, id) {
				unnoticed[id]++
			} else if open {
				delete(unnoticed, id)
				fmt.Fprintf(os.Stderr, "%s: noticed by %s; %d to go\n", refusals[id].place, t.name, len(unnoticed))
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(unnoticed)) {
		fmt.Printf("%s: met by %d tests, noticed by none: %.110s\n", refusals[id].place, unnoticed[id], refusals[id].text)
	}
	fmt.Printf("%d refusals switched off, %d noticed by a test\n", tried, tried-len(unnoticed))
	if len(unnoticed) > 0 {
		return errors.New("some refusals have no test")
	}
	return nil
}

// survey returns the refusals that a test meets. One that fails with every refusal on meets none,
// since its failure would show nothing.
func (b bench) survey(t *test) (ids []int) {
	_ = os.Remove(b.path(metFile))
	if !b.passes(t, none) {
		fmt.Fprintf(os.Stderr, "%s fails as it is, and is left out\n", t.name)
		return nil
	}
	met, _ := os.ReadFile(b.path(metFile))
	for text := range strings.FieldsSeq(string(met)) {
		id, _ := strconv.Atoi(text)
		ids = append(ids, id)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
