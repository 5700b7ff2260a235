package web

import (
	"net/http"
	"slices"

	"github.com/record/record/internal/rules/state"
	"github.com/record/record/ledger"
)

type missionPage struct {
	Report ledger.MissionReport `json:"report"`
	Totals map[string]int       `json:"totals"` // the length of each list before it was cut
}

// mission gives a report with only the start of each list, as a mission may have very many needs.
// Finished work comes newest first.
func mission(w http.ResponseWriter, r *http.Request, l *ledger.Ledger) error {
	limit, err := limitOf(r)
	if err != nil {
		return err
	}
	report, err := l.ReportMission(r.Context(), r.URL.Query().Get("id"))
	if err != nil {
		return err
	}
	slices.SortFunc(report.Merged, func(a, b ledger.GatedResult) int { return newestFirst(a.ID, b.ID) })
	slices.SortFunc(report.Rejected, func(a, b ledger.GatedResult) int { return newestFirst(a.ID, b.ID) })
	slices.SortFunc(report.Overruns, func(a, b ledger.Claim) int { return newestFirst(a.ID, b.ID) })
	totals := map[string]int{
		"merged": cut(&report.Merged, limit), "rejected": cut(&report.Rejected, limit), "vetoed": cut(&report.Vetoed, limit),
		"unfinished": cut(&report.Unfinished, limit), "overruns": cut(&report.Overruns, limit),
	}
	return reply(w, http.StatusOK, missionPage{report, totals})
}

func newestFirst(a, b string) int { return state.ByAge(b, a) }

// cut shortens a list, and returns how long it was.
func cut[T any](list *[]T, limit int) int {
	total := len(*list)
	*list = (*list)[:min(total, limit)]
	return total
}
