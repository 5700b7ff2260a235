package growth

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/testenv"
)

var (
	recordFlag = flag.String("record", "bin/record", "the program to measure, from the top of the repository")
	smallSize  = flag.Int("n", 500, "the items in the smaller ledger of each shape")
	printAll   = flag.Bool("all", false, "print every command's cost, and not only those that grow")
)

const (
	larger = 10
	// tolerated is how many times more an item may cost in the larger ledger. Deeper trees and colder caches explain that much.
	tolerated = 2.5
	// noise is the least that a cost counts for, since CPU time varies by about that much from one process to the next.
	noise = 8 * time.Millisecond
	// A round that seems to grow is played up to this often, since any one write may also fold the index.
	mostPlays = 4
)

func program() string {
	if filepath.IsAbs(*recordFlag) {
		return *recordFlag
	}
	return filepath.Join(testenv.Root(), *recordFlag)
}

// growth is how many times more each item costs in the larger ledger.
func (c command) growth(small, large time.Duration) float64 {
	ratio := float64(large) / float64(max(small, noise))
	if c.scans {
		return ratio / larger
	}
	return ratio
}

func (c command) grows(small, large time.Duration) bool {
	return strings.HasPrefix(c.line, "record ") && c.growth(small, large) > tolerated
}

func TestGrowthIsToldFromSizeAndFromNoise(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		command
		small, large time.Duration
		want         bool
	}{
		{scan("verify"), 70 * ms, 6800 * ms, true},
		{scan("verify"), 70 * ms, 900 * ms, false},
		{one("claim"), 10 * ms, 100 * ms, true},
		{one("claim"), 0, 15 * ms, false},
	} {
		if got := c.grows(c.small, c.large); got != c.want {
			t.Errorf("%s at %v and then %v: grows is %v", c.line, c.small, c.large, got)
		}
	}
}

// BenchmarkGrowth fails if some command's cost for each item grows.
func BenchmarkGrowth(b *testing.B) {
	isolate(b)
	for _, sh := range shapes {
		b.Run(sh.name, func(b *testing.B) {
			dir := b.TempDir()
			sites := [2]*site{newSite(b, dir, sh, *smallSize), newSite(b, dir, sh, larger**smallSize)}
			table, start, growing := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0), bareStart(sites[0]), 0
			for _, r := range rounds {
				if r.only != "" && r.only != sh.name {
					continue
				}
				costs := measure(sites, r, start)
				for i, c := range r.commands {
					small, large, verdict := costs[0][i], costs[1][i], ""
					if c.grows(small, large) {
						verdict, growing = "GROWS", growing+1
					} else if !*printAll {
						continue
					}
					fmt.Fprintf(table, "%s\t%.60s\t%d ms\t%d ms\t%.1f× for each item\t%s\n", sh.name, c.line, small.Milliseconds(), large.Milliseconds(), c.growth(small, large), verdict)
				}
			}
			if ledgertest.Check(b, table.Flush()); growing > 0 {
				b.Errorf("%d commands cost more for each item at %d items than at %d", growing, sites[1].size, sites[0].size)
			}
		})
	}
}

// isolate keeps the user's own ledger, keys and settings out of it.
func isolate(b *testing.B) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "RECORD_") || strings.HasPrefix(name, "GIT_") {
			b.Setenv(name, "")
			ledgertest.Check(b, os.Unsetenv(name))
		}
	}
	own := b.TempDir()
	gitConfig := filepath.Join(own, "gitconfig")
	ledgertest.Check(b, os.WriteFile(gitConfig, []byte("[user]\nname = ana\nemail = ana@example.org\n"), 0o666))
	for name, value := range map[string]string{"RECORD_CONFIG": own, "RECORD_CACHE": own, "RECORD_ACTOR": "ana", "GIT_CONFIG_GLOBAL": gitConfig} {
		b.Setenv(name, value)
	}
}

func bareStart(s *site) time.Duration {
	return slices.Min(s.play(slices.Repeat([]command{one("version")}, 9)))
}

// measure returns, for each site, the least CPU time that each command of a round took beyond a bare start.
func measure(sites [2]*site, r round, start time.Duration) (least [2][]time.Duration) {
	for play := range mostPlays {
		for at, s := range sites {
			costs := s.play(r.commands)
			for i := range costs {
				if costs[i] = max(costs[i]-start, 0); play > 0 {
					costs[i] = min(costs[i], least[at][i])
				}
			}
			least[at] = costs
		}
		suspect := false
		for i, c := range r.commands {
			suspect = suspect || c.grows(least[0][i], least[1][i])
		}
		if r.final || !suspect {
			break
		}
	}
	return least
}
