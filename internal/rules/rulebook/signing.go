package rulebook

import (
	"errors"

	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/publish"
	"github.com/record/record/internal/rules/trust"
	"github.com/record/record/internal/rules/work"
)

// SignsItself reports whether an event has a signature of its own, even amid a change. These are the
// events that must prove their author in an excerpt, where the rest of their change is left out.
func SignsItself(body rules.Body) bool {
	switch body.(type) {
	case work.ArtifactSubmitted, work.InputsListed, trust.Granted, trust.Revoked, publish.ReleasePublished,
		contest.ArtifactConfirmed, contest.ArtifactDisputed, contest.ArtifactVetoed, contest.VetoLifted:
		return true
	}
	return false
}

var errNoSignature = errors.New("the line names a signer, and lacks the signature that it must end with")

// CheckSignature checks a line of the ledger with an id against the signer that it names. It needs no state.
func CheckSignature(line []byte, e *rules.Event, ledger string) error {
	switch {
	case e.Signer == "":
	case e.Sig != nil:
		return chain.CheckSignature(line, ledger, e.Signer)
	case !e.More || SignsItself(e.Content):
		return errNoSignature
	}
	return nil
}

// Authorize refuses an event of a signed ledger that its signer may not write.
func Authorize(c *rules.Context, body rules.Body) error {
	return trust.Authorize(c, body, isUpkeep(body))
}

// isUpkeep lists the events of the operations that take an admin's key at a server.
func isUpkeep(body rules.Body) bool {
	switch b := body.(type) {
	case rules.LedgerUpgraded, custody.LedgerSealed, custody.LedgerResumed, custody.ArtifactRedacted, custody.ObjectsDropped, work.ClaimRevoked:
		return true
	case contest.NeedUnheld:
		return b.Force
	}
	return false
}
