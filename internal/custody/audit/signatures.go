package audit

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/record/record/chain"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/trust"
)

// Signing is what an audit found of a ledger that is signed.
type Signing struct {
	Root    chain.Signer `json:"root"`
	From    uint64       `json:"from"`     // the first grant
	ByActor uint64       `json:"by_actor"` // events that their author's own key signed
	Vouched uint64       `json:"vouched"`  // events that a server signed for their author
}

// Count adds an event that the rules have just admitted.
func (s *Signing) Count(v *rules.View, e *rules.Event) {
	if e.Signer == "" {
		return
	}
	if s.Root == "" {
		root, _ := trust.RootOf(v)
		s.Root, s.From = root.Key, root.Seq
	}
	if g, _ := trust.GrantOf(v, e.Signer); g.Name == e.Voice {
		s.ByActor++
	} else {
		s.Vouched++
	}
}

// Tally words the counts.
func (s Signing) Tally() string {
	return fmt.Sprintf("%d signed by the actor, and %d vouched for by a server", s.ByActor, s.Vouched)
}

// RootFault returns the fault of a ledger or a release that lacks the root which was demanded, if it does.
func (s Signing) RootFault(want chain.Signer) (Fault, bool) {
	found := "it is not signed, so anyone could have written it"
	if s.Root != "" {
		found = "its root is " + string(s.Root)
	}
	return Fault{Code: "wrong-root", Seq: s.From, Message: fmt.Sprintf("the ledger should have the root %s, and %s", want, found)}, want != "" && want != s.Root
}

// CodeOf returns the code of the fault that a stored event is if the rules refuse it.
func CodeOf(refused error) string {
	var code string
	if refusal, ok := errors.AsType[*rules.Refusal](refused); ok {
		code = map[string]string{trust.Unsigned: "unsigned-event", trust.Untrusted: "untrusted-key", trust.Forbidden: "untrusted-key"}[refusal.Code]
	}
	return cmp.Or(code, "broken-rule")
}

func (c *ruleCheck) seeForged(line *replay.Line) {
	c.fault("bad-signature", line.Seq, "event %d (%s) is forged, or an earlier event of its change is: %v", line.Seq, line.Where(), line.Forged)
}

func (r *Result) finishSigning(o Options) {
	if fault, wrong := r.Signing.RootFault(o.Root); wrong {
		r.add(fault)
	} else if o.Root != "" {
		r.checked("that the ledger's root is the key that was given")
	}
	switch s := r.Signing; {
	case s.Root == "" && r.Replayed:
		r.unchecked("who wrote each event, since the ledger is not signed")
	case s.Root == "":
	default:
		r.checked("each signature and its key's grant, from event %d on: %s", s.From, s.Tally())
		if s.From > 2 {
			r.unchecked("who wrote %s, before the ledger was signed", span(1, s.From-1))
		}
		if o.Root == "" {
			r.unchecked("whose key the root %s is, since no key was demanded", s.Root)
		}
	}
}
