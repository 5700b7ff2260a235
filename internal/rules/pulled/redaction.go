package pulled

import (
	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

var heard = state.NewTable[string]("pulled-redaction") // by digest, the ledger that redacted it

// RedactedAfar returns the other ledger that is known to have redacted some bytes.
func RedactedAfar(v *rules.View, d artifact.Digest) (ledger string, redacted bool) {
	return heard.Get(v.State, state.Hash(d))
}

// Barred reports whether no pull may carry some bytes into or out of the ledger.
func Barred(v *rules.View, d artifact.Digest) bool {
	_, here := custody.RedactionOf(v, d)
	_, afar := RedactedAfar(v, d)
	return here || afar
}

func checkUnheard(v *rules.View, d artifact.Digest) error {
	if ledger, redacted := RedactedAfar(v, d); redacted {
		return rules.Refuse("redacted", "the bytes with the digest %.12s are known to be redacted in %s", d, ledger)
	}
	return nil
}

// Redaction records that another ledger has redacted the bytes of work that is here too. It erases nothing.
type Redaction struct {
	Artifact string `json:"artifact"`
	First
}

// EventType implements rules.Body.
func (Redaction) EventType() string { return "redaction.pulled" }

// Admit implements rules.Body.
func (b Redaction) Admit(c *rules.Context) error {
	a, err := work.GetArtifact(&c.View, b.Artifact)
	if err != nil {
		return err
	}
	first, err := b.accept(c)
	if err != nil {
		return err
	}
	// Only a part of a command travels, so its digest here is another.
	if r, ok := first.Content.(custody.ArtifactRedacted); !ok || r.Digest != a.Digest && a.Type != work.CommandType {
		return rules.Invalid("event %d of %s is no redaction of %s", first.Seq, b.Ledger, a.ID)
	}
	if err := checkUnheard(&c.View, a.Digest); err != nil {
		return err
	}
	heard.Put(c.State, state.Hash(a.Digest), b.Ledger)
	return nil
}
