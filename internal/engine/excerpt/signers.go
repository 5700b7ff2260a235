package excerpt

import (
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/rulebook"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/trust"
)

// CheckSigners checks the signatures in an excerpt that starts with its ledger's first event, and holds each
// signer against the excerpt's grants. It passes each event to admitted, and stops at the first that fails.
func CheckSigners(lines [][]byte, events []rules.Event, admitted func(*rules.View, *rules.Event)) error {
	ledger, forged := replay.LedgerID(lines[0]), make([]error, len(events))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range events {
		if events[i].Signer != "" {
			group.Go(func() error {
				forged[i] = rulebook.CheckSignature(lines[i], &events[i], ledger)
				return nil
			})
		}
	}
	_ = group.Wait()

	s := state.New(nil)
	for i := range events {
		e, c := &events[i], contextOf(s, &events[i])
		err := forged[i]
		if err == nil {
			err = rulebook.Authorize(c, e.Content)
		}
		switch e.Content.(type) {
		case trust.Granted, trust.Revoked:
			if err == nil {
				err = e.Content.Admit(c)
			}
		}
		if err != nil {
			return &SignerError{Seq: e.Seq, Forged: forged[i] != nil, Err: err}
		}
		admitted(&c.View, e)
		s.Keep()
	}
	return nil
}

// A SignerError reports an event that its signer did not sign, or was not allowed to.
type SignerError struct {
	Seq    uint64
	Forged bool
	Err    error
}

func (e *SignerError) Error() string { return fmt.Sprintf("event %d: %v", e.Seq, e.Err) }

func (e *SignerError) Unwrap() error { return e.Err }
