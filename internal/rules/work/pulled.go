package work

import (
	"strings"

	"github.com/record/record/internal/rules/state"
)

// PulledOrigin starts the origin of pulled work. The hash of the event that first recorded it follows.
const PulledOrigin = "record:"

// The attributes in which pulled work repeats what that event says.
const (
	AttrPulledFrom  = "pulled_from" // the ledger that holds the event
	AttrPulledID    = "pulled_id"
	AttrPulledActor = "pulled_actor"
	AttrPulledTime  = "pulled_time"
)

// Pulled reports whether the thing was first recorded in another ledger.
func (p Provenance) Pulled() bool { return strings.HasPrefix(p.Origin, PulledOrigin) }

// Predates reports whether the thing is pulled work that was first recorded before a was. Two ledgers
// share no order but that of their clocks.
func (p Provenance) Predates(a Artifact) bool {
	switch {
	case !p.Pulled() || a.ID == "":
		return false
	case !a.Pulled():
		return p.Attrs[AttrPulledTime] < a.Time.String()
	case p.Attrs[AttrPulledFrom] == a.Attrs[AttrPulledFrom]:
		return state.Seq(p.Attrs[AttrPulledID]) < state.Seq(a.Attrs[AttrPulledID])
	}
	return p.Attrs[AttrPulledTime] < a.Attrs[AttrPulledTime]
}
