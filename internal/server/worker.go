package server

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/ledger"
)

// notForWorkers closes a route to the role worker, as every route is that does not say otherwise.
func notForWorkers(name string, h handler) handler {
	return func(w http.ResponseWriter, r *http.Request, l *ledger.Ledger) error {
		if handle(l).Key().Role == ledger.WorkerAccess {
			return op.AsError(handle(l).Key().Closed(name))
		}
		return h(w, r, l)
	}
}

// plainCodes are those of the errors that speak only of the request, and of what its key may see.
var plainCodes = []string{
	"ambiguous", "delayed", "forbidden", "invalid", "lease-lost", "no-result", "not-claimed", "not-found", "nothing-to-claim", "over-quota",
	"overloaded", "past-deadline", "private", "request-reused", "stalled", "too-large", "unauthorized", "unknown-token", "unstored", "wrong-method",
}

// wordsForWorkers stand in for the messages of other errors, which may name anything in the ledger.
var wordsForWorkers = map[string]string{
	"claimed":        "the need has a live claim already",
	"gated":          "this would be outside a mission's gate and budget; give the token of your claim in that mission",
	"held":           "the need is on hold",
	"missing-object": "the ledger has no such object",
	"over-budget":    "the mission's budget, or the claim's reservation, has too little left",
	"redacted":       "those bytes were redacted, and this ledger never holds them again",
	"stopped":        "the need is stopped and takes no more work",
	"waiting":        "the need waits for another",
}

// toWorker keeps an error's class and code, and any message that is known to hide nothing.
func (s *server) toWorker(r *http.Request, err error) error {
	e := toWire(err)
	if slices.Contains(plainCodes, e.Code) {
		return err
	}
	words := "the ledger refuses this, for a reason that a worker's key is not shown"
	if ledger.Class(e.Class) == ledger.Failed {
		words = "the server could not do this; its log says why"
		if e.Code != "missing-object" && r.Context().Err() == nil {
			s.Log.Error("answering a worker: " + e.Message)
		}
	}
	return apierr.New(ledger.Class(e.Class), e.Code, "%s", cmp.Or(wordsForWorkers[e.Code], words))
}
