package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/record/record/ledger"
)

func init() { register(groupRead, statusCommand) }

func statusCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "status",
		Short:   "Show the ledger at a glance",
		Example: "  record status",
		Args:    cobra.NoArgs,
		RunE: a.withLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
			s, err := l.Status(ctx)
			if err != nil {
				return err
			}
			return a.answer(s, func() {
				a.fields("ledger", l.Location(), "head", fmt.Sprintf("%s (%s)", s.Head, counted(s.Events, "event")),
					"needs", tally(s.Needs), "artifacts", tally(s.Artifacts))
				section(a, "claimed", s.Claims, func(k ledger.Claim) []string {
					return []string{k.Need, k.ID, clip(k.Actor), "until " + moment(k.Expires)}
				})
				needRow := func(n ledger.Need) []string { return []string{n.ID, needStanding(n), clip(n.Kind), clip(n.Subject)} }
				section(a, "next by pressure", s.Open, needRow)
				section(a, "parked", s.Parked, needRow)
			})
		}),
	}
}

func tally(counts map[string]int) string {
	var parts []string
	for _, status := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[status], status))
	}
	return cmp.Or(listed(parts), "none")
}

// section prints a titled table, or nothing if there are no items.
func section[T any](a *app, title string, items []T, row func(T) []string) {
	if len(items) == 0 {
		return
	}
	a.printf("\n%s:\n", title)
	rows := make([][]string, len(items))
	for i, item := range items {
		rows[i] = append([]string{""}, row(item)...)
	}
	a.table(rows)
}
