package custody

import (
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
)

// A Seal says where a ledger went.
type Seal struct {
	Seq uint64
	To  string
}

var sealRow = state.NewTable[Seal]("seal")

// SealOf returns the seal that the chain ends with, if it does.
func SealOf(v *rules.View) (Seal, bool) { return sealRow.Get(v.State, "") }

// KeepSealed refuses every event after a seal, except the one that resumes the ledger.
func KeepSealed(c *rules.Context, body rules.Body) error {
	_, resumes := body.(LedgerResumed)
	if seal, sealed := SealOf(&c.View); sealed && !resumes {
		return rules.Refuse("sealed", "this ledger was moved to %s at event %d and takes no writes; point RECORD_LEDGER there", seal.To, seal.Seq)
	}
	return nil
}

// LedgerSealed is the last event in the place that a ledger moves from.
type LedgerSealed struct {
	To string `json:"to"`
}

// EventType implements rules.Body.
func (LedgerSealed) EventType() string { return "ledger.sealed" }

// Admit implements rules.Body.
func (b LedgerSealed) Admit(c *rules.Context) error {
	if rules.Blank(b.To) {
		return rules.Invalid("a seal must say where the ledger goes")
	}
	sealRow.Put(c.State, "", Seal{Seq: c.Seq, To: b.To})
	return nil
}

// LedgerResumed follows the seal in the place that a ledger moves to, and nowhere else.
type LedgerResumed struct {
	At string `json:"at"`
}

// EventType implements rules.Body.
func (LedgerResumed) EventType() string { return "ledger.resumed" }

// Admit implements rules.Body.
func (b LedgerResumed) Admit(c *rules.Context) error {
	if seal, sealed := SealOf(&c.View); !sealed || seal.To != b.At {
		return rules.Refuse("not-moved", "the ledger was not sealed for a move to %.200q", b.At)
	}
	sealRow.Delete(c.State, "")
	return nil
}
