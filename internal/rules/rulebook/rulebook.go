// Package rulebook puts the subjects together. It lists every event type, and every step that one
// subject takes on another's event, in the order in which their refusals are found.
package rulebook

import (
	"maps"
	"slices"

	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/actor"
	"github.com/record/record/internal/rules/agreement"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/foreign"
	"github.com/record/record/internal/rules/mail"
	"github.com/record/record/internal/rules/mission"
	"github.com/record/record/internal/rules/publish"
	"github.com/record/record/internal/rules/pulled"
	"github.com/record/record/internal/rules/scope"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/trust"
	"github.com/record/record/internal/rules/work"
)

var book = rules.Book{
	// Each type is listed with the first format that has it.
	Types: rules.ByName(
		rules.Type[rules.LedgerCreated](1),
		rules.Type[rules.LedgerUpgraded](1),

		rules.Type[trust.Granted](2),
		rules.Type[trust.Revoked](2),

		rules.Type[work.ClaimGranted](1),
		rules.Type[work.ClaimRenewed](1),
		rules.Type[work.ClaimReleased](1),
		rules.Type[work.ClaimRevoked](1),
		rules.Type[work.ClaimLapsed](1),
		rules.Type[work.NeedPosted](1),
		rules.Type[work.NeedReopened](1),
		rules.Type[work.ArtifactSubmitted](1),
		rules.Type[work.InputsListed](2),

		rules.Type[actor.Seen](1),
		rules.Type[actor.ClaimKept](1),
		rules.Type[actor.ClaimResumed](1),

		rules.Type[contest.ClaimHandedOff](1),
		rules.Type[contest.NeedNoted](1),
		rules.Type[contest.NeedHeld](1),
		rules.Type[contest.NeedUnheld](1),
		rules.Type[contest.NeedStopped](1),
		rules.Type[contest.ArtifactForked](1),
		rules.Type[contest.ArtifactPruned](1),
		rules.Type[contest.ArtifactGrafted](1),
		rules.Type[contest.NeedResolved](1),
		rules.Type[contest.ArtifactMerged](1),
		rules.Type[contest.ArtifactConfirmed](1),
		rules.Type[contest.ArtifactDisputed](1),
		rules.Type[contest.ArtifactVetoed](1),
		rules.Type[contest.VetoLifted](1),

		rules.Type[custody.ArtifactRedacted](1),
		rules.Type[custody.ObjectsDropped](2),
		rules.Type[custody.LedgerSealed](1),
		rules.Type[custody.LedgerResumed](1),

		rules.Type[foreign.ParentsLinked](2),
		rules.Type[foreign.RunReported](2),
		rules.Type[foreign.DatasetAliased](2),

		rules.Type[pulled.Work](2),
		rules.Type[pulled.Fetched](2),
		rules.Type[pulled.Veto](2),
		rules.Type[pulled.Reach](2),
		rules.Type[pulled.Lift](2),
		rules.Type[pulled.Redaction](2),

		rules.Type[mail.Sent](1),
		rules.Type[mail.Read](1),
		rules.Type[mail.QuestionAsked](1),
		rules.Type[mail.QuestionAnswered](1),
		rules.Type[mail.QuestionDefaulted](1),

		rules.Type[scope.Declared](1),
		rules.Type[scope.Kept](1),
		rules.Type[scope.GivenUp](1),

		rules.Type[agreement.Lapse](1),
		rules.Type[agreement.Completion](1),
		rules.Type[agreement.Proposal](1),
		rules.Type[agreement.Amendment](1),
		rules.Type[agreement.Acceptance](1),
		rules.Type[agreement.Refusal](1),

		rules.Type[mission.Spent](1),
		rules.Type[mission.Judged](1),
		rules.Type[mission.Started](1),
		rules.Type[mission.Amended](2),

		rules.Type[publish.ReleasePublished](1),
	),
	Before:             before,
	After:              after,
	ClaimEnded:         claimEnded,
	MissionNeedChanged: mission.Recount,
}

// before sees every event ahead of its own rule.
func before(c *rules.Context, body rules.Body) error {
	actor.NoteSeen(c)
	return inTurn(c, body, Authorize, custody.KeepErased, custody.KeepSealed, agreement.AdmitResult)
}

// after shows an event to other subjects once its own rule has admitted it.
func after(c *rules.Context, body rules.Body) error {
	switch b := body.(type) {
	case rules.LedgerUpgraded:
		contest.Upgrade(c)
		mission.Upgrade(c)
	case work.NeedPosted:
		return mission.AdmitNeed(c, b)
	case work.ClaimGranted:
		actor.NoteClaim(c)
		return mission.AdmitClaim(c, b)
	case work.ArtifactSubmitted:
		return inTurn(c, b, custody.NotePrivate, contest.InheritMarks, mission.ChargeOverrun, mission.OpenReview)
	case work.InputsListed:
		contest.PassMarksToList(c, b)
	case contest.ArtifactConfirmed:
		return mission.Vote(c, b.Verdict, true)
	case contest.ArtifactDisputed:
		return mission.Vote(c, b.Verdict, false)
	case mail.QuestionAsked:
		return agreement.AdmitEscalation(c, b)
	case mail.QuestionAnswered:
		return agreement.AdmitRuling(c, b)
	}
	return nil
}

func inTurn[B any](c *rules.Context, body B, steps ...func(*rules.Context, B) error) error {
	for _, step := range steps {
		if err := step(c, body); err != nil {
			return err
		}
	}
	return nil
}

func claimEnded(c *rules.Context, id string) {
	k, _ := work.Claims.Get(c.State, state.ID(id))
	actor.ForgetClaim(c, k)
	mission.SettleClaim(c, k)
}

// Decode reads an event's body. It needs no state, so many events can be read at once.
func Decode(e chain.Event) (rules.Event, error) { return book.Decode(e) }

// Apply judges the next event, and changes s if it is admitted. It leaves hashes and links to its
// caller.
func Apply(s *state.State, e rules.Event) error { return book.Apply(s, e) }

// Types lists the event types.
func Types() []string { return slices.Sorted(maps.Keys(book.Types)) }

// Since returns the first format that has an event type.
func Since(eventType string) int { return book.Types[eventType].Since }
