package keep

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/ops/retention"
	"github.com/record/record/ledger"
)

func policyFlags(command *cobra.Command, policy *ledger.RetentionPolicy) {
	policy.KeepLast = 1
	command.Flags().Var(param.Count(&policy.KeepLast), "keep-last", "keep this `many` of each path's newest contents")
	command.Flags().Var(param.Duration(&policy.OlderThan), "older-than", "keep whatever was recorded more recently, such as 30d")
}

func size(bytes int64) string { return humanize.IBytes(uint64(max(bytes, 0))) }

func amount(t retention.Tally) string {
	return size(t.Bytes) + " in " + app.Counted(t.Objects, "object")
}

func GC(a *app.App) *cobra.Command {
	var options ledger.GCOptions
	command := &cobra.Command{
		Use:   "gc",
		Short: "Drop the bytes of old versions, and keep their lineage",
		Long: `List the objects that nothing gives a reason to keep: old versions of outputs, and failed or
superseded attempts. With --yes, drop their bytes. Their records and lineage stay, and the ledger
still verifies.

These are always kept: sources, added files and edits by hand, each path's newest version, what
any worktree holds now, released files and their ancestors, the results of posted needs, and the
inputs of unfinished needs. Dropped bytes can be recorded again, and record copy never erases them
from a backup.`,
		Example: "  record gc\n  record gc --keep-last 3 --older-than 30d --yes",
		Args:    cobra.NoArgs,
	}
	policyFlags(command, &options.Policy)
	command.Flags().BoolVar(&options.Drop, "yes", false, "drop them, and do not only list them")
	command.Flags().BoolVar(&options.Leftover, "leftover", false, "only free what was dropped before; it writes no event, so it suits a backup")
	limit := param.LimitFlag(a, command)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
		c, err := l.GC(ctx, options)
		if most := limit(); most > 0 {
			c.Items = c.Items[:min(most, len(c.Items))]
		}
		return a.AnswerUnless(err, c, func() { printCollected(a, c) })
	})
	return command
}

func printCollected(a *app.App, c ledger.Collected) {
	var rows [][]string
	for _, o := range c.Items {
		rows = append(rows, []string{o.Artifacts[len(o.Artifacts)-1], size(o.Size), app.Moment(o.Time), o.Name})
	}
	a.Table(rows)
	if more := c.Objects - len(c.Items); more > 0 {
		a.Printf("and %d more; --limit 0 lists them all\n", more)
	}
	switch {
	case c.Objects == 0:
		a.Printf("nothing to drop\n")
	case c.Dropped:
		a.Printf("dropped %s\n", amount(c.Tally))
	default:
		a.Printf("would drop %s; to do so, add --yes\n", amount(c.Tally))
	}
	if c.Freed > c.Bytes {
		a.Printf("freed %s that had been dropped before\n", size(c.Freed-c.Bytes))
	}
}

var reasonTexts = map[string]string{
	retention.Source:     "sources, added files and edits by hand",
	retention.Released:   "released files and their ancestors",
	retention.Newest:     "the newest versions of paths",
	retention.Result:     "results that nothing replaces",
	retention.Unfinished: "the inputs and work of unfinished needs",
	retention.Record:     "commands, verifiers' output and imports",
	retention.Recent:     "newer than --older-than",
	retention.Worktree:   "older versions that a worktree holds",
	retention.Droppable:  "what record gc would drop",
}

func DU(a *app.App) *cobra.Command {
	var options ledger.UsageOptions
	command := &cobra.Command{
		Use:   "du",
		Short: "Say where the ledger's space goes",
		Long: `Say how much room the stored objects take, why each part is kept, and which paths take the most with
all their versions. Equal bytes count once. --keep-last and --older-than show what record gc would
drop with the same flags.`,
		Example: "  record du\n  record du --keep-last 3 --top 5",
		Args:    cobra.NoArgs,
		RunE: a.WithLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
			u, err := l.Usage(ctx, options)
			return a.AnswerUnless(err, u, func() { printUsage(a, u) })
		}),
	}
	policyFlags(command, &options.Policy)
	command.Flags().IntVar(&options.Limit, "top", 10, "how `many` paths to show, or 0 for all")
	return command
}

func printUsage(a *app.App, u ledger.Usage) {
	row := func(t retention.Tally, what string) []string {
		return []string{fmt.Sprintf("%9s", size(t.Bytes)), app.Counted(t.Objects, "object"), what}
	}
	a.Printf("%s\n", amount(u.Tally))
	var kinds [][]string
	add := func(t retention.Tally, what string) {
		if t.Objects > 0 {
			kinds = append(kinds, row(t, what))
		}
	}
	for _, reason := range retention.Reasons {
		add(u.Reasons[reason], reasonTexts[reason])
	}
	add(u.Leftover, "besides: dropped but still here; record gc --leftover --yes frees them")
	add(u.Unerased, "besides: redacted but still here; record verify says how to erase them")
	add(u.Unnamed, "besides: left by writes that did not finish")
	app.Section(a, "By reason", kinds, func(cells []string) []string { return cells })
	app.Section(a, "By path or name", u.Names.Items, func(n retention.Named) []string { return row(n.Tally, cmp.Or(n.Name, "(no name)")) })
	parts := slices.DeleteFunc(slices.Sorted(maps.Keys(u.Folder)), func(part string) bool { return u.Folder[part] == 0 })
	app.Section(a, "In the ledger's folder", parts, func(part string) []string { return []string{fmt.Sprintf("%9s", size(u.Folder[part])), part} })
}
