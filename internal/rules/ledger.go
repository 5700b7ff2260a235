package rules

import (
	"fmt"

	"github.com/record/record/chain"
	"github.com/record/record/internal/rules/state"
)

// Format is the newest format version that these rules know.
const Format = 2

// The ways to weigh a need's pressure.
const (
	ByUrgency = "urgency"
	ByNovelty = "novelty"
)

var settingsRow = state.NewTable[LedgerCreated]("ledger")

// Settings returns the ledger's id and settings, and the format version now in force.
func Settings(s *state.State) LedgerCreated {
	settings, _ := settingsRow.Get(s, "")
	return settings
}

// LedgerCreated is the first event.
type LedgerCreated struct {
	Format   int    `json:"format"`
	ID       string `json:"id"`
	Pressure string `json:"pressure"`
}

// EventType implements Body.
func (LedgerCreated) EventType() string { return "ledger.created" }

// Admit implements Body.
func (b LedgerCreated) Admit(c *Context) error {
	settingsRow.Put(c.State, "", b)
	return b.Check()
}

// Check refuses settings that no ledger can have.
func (b LedgerCreated) Check() error {
	if b.Format > Format {
		return newerFormat(b.Format)
	}
	if b.Format < 1 {
		return Invalid("there is no format %d", b.Format)
	}
	if b.Pressure != ByUrgency && b.Pressure != ByNovelty {
		return Invalid("the pressure must be %s or %s, not %.40q", ByUrgency, ByNovelty, b.Pressure)
	}
	return CheckName("ledger id", b.ID)
}

// LedgerUpgraded raises the format version for the events after it.
type LedgerUpgraded struct {
	Format int `json:"format"`
}

// EventType implements Body.
func (LedgerUpgraded) EventType() string { return "ledger.upgraded" }

// Admit implements Body.
func (b LedgerUpgraded) Admit(c *Context) error {
	settings := Settings(c.State)
	if b.Format > Format {
		return newerFormat(b.Format)
	}
	if b.Format <= settings.Format {
		return Invalid("format %d is no upgrade", b.Format)
	}
	settings.Format = b.Format
	settingsRow.Put(c.State, "", settings)
	return nil
}

func newerFormat(format int) error {
	return fmt.Errorf("%w: the ledger has format %d, and this release knows formats up to %d", chain.ErrNewer, format, Format)
}
