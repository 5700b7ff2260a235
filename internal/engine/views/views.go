// Package views lists what the engine keeps in the state for readers alone. A view refuses nothing
// and no rule reads one, so views can change without a new format.
package views

import (
	"github.com/record/record/internal/engine/views/datasets"
	"github.com/record/record/internal/engine/views/keyed"
	"github.com/record/record/internal/engine/views/needlists"
	"github.com/record/record/internal/engine/views/paths"
	"github.com/record/record/internal/engine/views/recent"
	"github.com/record/record/internal/engine/views/released"
	"github.com/record/record/internal/engine/views/search"
	"github.com/record/record/internal/engine/views/series"
	"github.com/record/record/internal/engine/views/signers"
	"github.com/record/record/internal/engine/views/sourceids"
	"github.com/record/record/internal/engine/views/trail"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
)

// Apply shows every view the event that the rules have just admitted.
func Apply(s *state.State, e *rules.Event) {
	datasets.Apply(s, e)
	keyed.Apply(s, e)
	needlists.Apply(s, e)
	paths.Apply(s, e)
	recent.Apply(s, e)
	released.Apply(s, e)
	search.Apply(s, e)
	series.Apply(s, e)
	sourceids.Apply(s, e)
	signers.Apply(s, e)
	trail.Apply(s, e)
}
