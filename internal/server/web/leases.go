package web

import (
	"net/http"

	"github.com/record/record/ledger"
)

type lease struct {
	Claim ledger.Claim `json:"claim"`
	Need  ledger.Need  `json:"need"`
}

// leases pairs live claims with their needs, which would cost a browser a request for each.
func leases(w http.ResponseWriter, r *http.Request, l *ledger.Ledger) error {
	limit, err := limitOf(r)
	if err != nil {
		return err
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
