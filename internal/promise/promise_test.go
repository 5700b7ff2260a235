// Package promise_test holds the public packages and the operations to api.txt, which lists what
// no release may remove or change.
package promise_test

import (
	"errors"
	"flag"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

const listing = "api.txt"

var update = flag.Bool("update", false, "add the lines that "+listing+" lacks")

// Updating only adds, so that no promise is broken by a command run out of habit.
func TestTheAPIIsAsPromised(t *testing.T) {
	text, err := os.ReadFile(listing)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	present := append(exports(t, "artifact", "chain", "ledger", "lineage", "manifest"), operations()...)

	for _, line := range without(promised, present) {
		t.Errorf("promised, but removed or changed: %s", line)
	}
	added := without(present, promised)
	if *update {
		all := slices.Compact(slices.Sorted(slices.Values(append(promised, added...))))
		if err := os.WriteFile(listing, []byte(strings.Join(all, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if len(added) > 0 {
		t.Errorf("%s lacks these lines; to promise them for good: go test ./internal/promise -update\n%s", listing, strings.Join(added, "\n"))
	}
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}
