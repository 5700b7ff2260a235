package web

import (
	"net/http"
	"strconv"

	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/ledger"
)

const maxLeases = 500

type lease struct {
	Claim ledger.Claim `json:"claim"`
	Need  ledger.Need  `json:"need"`
}

// leases pairs live claims with their needs, which would cost a browser a request for each.
func leases(w http.ResponseWriter, r *http.Request, l *ledger.Ledger) error {
	limit, err := strconv.Atoi(r.URL.Query().Get("limit"))
	if err != nil || limit < 1 || limit > maxLeases {
		return apierr.Invalid("give a limit from 1 to %d", maxLeases)
	}
	needs, err := l.ListNeeds(r.Context(), ledger.ListNeedsRequest{Status: "claimed", Limit: limit})
	if err != nil {
		return err
	}
	list := ledger.List[lease]{Cut: needs.Cut}
	for _, need := range needs.Items {
		claim, err := l.GetClaim(r.Context(), need.Claim)
		if err != nil {
			return err
		}
		list.Items = append(list.Items, lease{claim, need})
	}
	return reply(w, http.StatusOK, list)
}
