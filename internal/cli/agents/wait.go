package agents

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/describe"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/ledger"
)

// An event ends a wait at once. What the clock alone brings about, such as a lapse, is seen this soon.
const clockLook = 500 * time.Millisecond

// A sighting is one look at the thing that is waited for.
type sighting struct {
	thing      any
	id, status string
	arrived    bool
	hopeless   bool // it cannot arrive unless someone steps in
}

func Wait(a *app.App) *cobra.Command {
	var timeout time.Duration
	command := &cobra.Command{
		Use:   "wait ID",
		Short: "Block until a commitment, need, agreement or question is ready",
		Long: `Wait until your own commitment is ready, or another party's is delivered. A need that waits for
others is waited for until it is ready, and any other until it has a result. --until overrides
these. An agreement is waited for until all accept it, and a question until an answer or its default
stands.

The exit code is 3 at the time-out, and 4 if the thing lapsed, or was declined, withdrawn, stopped,
parked or vetoed. A result that has any other mark comes with a warning.`,
		Example:           "  record wait logout --timeout 30m\n  record wait g16 --until done",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.IDOf(complete.UnfinishedNeeds, complete.Commitments, complete.Agreements("proposed", "active"), complete.Questions)),
	}
	until, stages := "", []string{"ready", "done"}
	command.Flags().Var(param.Choice(&until, stages), "until", "the `stage` to wait for: ready (it can start) or done (it has its result)")
	complete.Suggest(command, "until", stages...)
	command.Flags().Var(param.Duration(&timeout), "timeout", "give up after this long (default: never)")
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		var seen ledger.Identity
		for id, start := app.Squeeze(args[0]), time.Now(); ; {
			s, err := sight(ctx, l, id, until)
			switch id = s.id; {
			case err != nil:
				return err
			case s.arrived:
				describe.WarnOfMarks(a, "the result of "+s.id, marksOf(s.thing))
				return a.Answer(s.thing, func() { a.Printf("%s is %s\n", s.id, s.status) })
			case s.hopeless:
				return apierr.New(ledger.Refused, s.status, "no use waiting for %s: it is %s; %s", s.id, s.status, wayOn(s))
			case timeout != 0 && time.Since(start) >= timeout:
				return apierr.New(ledger.Unavailable, "timeout", "%s is still %s after %s; wait again, or give a longer --timeout", s.id, s.status, timeout)
			}
			nap := clockLook
			if timeout != 0 {
				nap = max(min(nap, timeout-time.Since(start)), time.Millisecond)
			}
			if seen, err = l.AwaitEvent(ctx, ledger.AwaitEventRequest{After: seen.Events, Wait: nap}); err != nil {
				return err
			}
		}
	})
	return command
}

func marksOf(thing any) []string {
	switch thing := thing.(type) {
	case ledger.Need:
		return thing.Marks
	case ledger.Commitment:
		return thing.Marks
	}
	return nil
}

// wayOn says what someone can do whose wait is hopeless.
func wayOn(s sighting) string {
	need, agreement := s.id, s.id
	if m, ok := s.thing.(ledger.Commitment); ok {
		need, agreement = m.Need, m.Agreement
	}
	switch s.status {
	case "stopped":
		return fmt.Sprintf("read why with record show %s, and if the work is still wanted: record need post", need)
	case "vetoed":
		return fmt.Sprintf("read why with record page %s, and to offer another result: record claim %[1]s --contest", need)
	case "parked":
		return "to give it more attempts: record need reopen " + need
	case "lapsed":
		return fmt.Sprintf("to open a new window: record agree amend %s --window 2h", agreement)
	}
	return fmt.Sprintf("to offer another plan: record agree amend %s -f PLAN", agreement)
}

func sight(ctx context.Context, l *ledger.Ledger, id, until string) (sighting, error) {
	letter := app.IDLetter(id)
	m, err := l.GetCommitment(ctx, id)
	switch {
	case err == nil:
		return sightCommitment(ctx, l, m, until)
	case ledger.Code(err) != "not-found":
	case letter == 'q':
		q, err := l.GetMessage(ctx, id)
		if q.Answer != "" {
			return sighting{thing: q, id: id, status: q.Status + ": " + q.Answer, arrived: true}, err
		}
		return sighting{id: id, status: q.Status}, err
	case letter == 'g':
		g, err := l.GetAgreement(ctx, id)
		return sightAgreement(g, until), err
	case letter == 'n':
		n, err := l.GetNeed(ctx, id)
		s := sighting{n, id, n.Status, len(n.Results) > 0, n.Status == "stopped" || n.Status == "parked"}
		if n.Status == "vetoed" || n.Status == "stopped" && slices.Contains(n.Marks, "vetoed") {
			s.status, s.arrived, s.hopeless = "vetoed", false, true
		}
		if (until == "ready" || until == "" && len(n.After) > 0) && len(n.WaitingOn) == 0 && !s.hopeless {
			s.arrived = true
		}
		return s, err
	}
	return sighting{}, err
}

func sightAgreement(g ledger.Agreement, until string) sighting {
	status := g.Status
	// The version in force is the one that gets done, unless it has lapsed and another is on offer.
	if until == "done" && g.InForce != nil && (g.InForce.Status != "lapsed" || status != "proposed") {
		status = g.InForce.Status
	}
	return sighting{g, g.ID, status, status == "completed" || status == "active" && until != "done", status == "lapsed" || status == "declined"}
}

func sightCommitment(ctx context.Context, l *ledger.Ledger, m ledger.Commitment, until string) (sighting, error) {
	g, err := l.GetAgreement(ctx, m.Agreement)
	standing := g.Status
	if g.InForce != nil {
		standing = g.InForce.Status
	}
	if until == "" && (m.Owner == l.Actor() || !slices.Contains(g.Parties, l.Actor()) && len(m.DependsOn) > 0) {
		until = "ready"
	}
	s := sighting{thing: m, id: m.Agreement + "/" + m.ID, status: m.Status, hopeless: m.Status == "withdrawn" || m.Status == "parked" || m.Status == "vetoed"}
	s.arrived = m.Status == "delivered" || until == "ready" && (m.Status == "ready" || m.Status == "claimed")
	if !s.arrived && !s.hopeless && (standing == "lapsed" || standing == "declined") {
		s.status, s.hopeless = standing, true
	}
	return s, err
}
