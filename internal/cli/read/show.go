package read

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/agents"
	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/describe"
	"github.com/record/record/internal/cli/missions"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/printed"
	"github.com/record/record/ledger"
)

// shows prints each kind of thing, by the letter of its ids.
var shows = map[byte]func(ctx context.Context, a *app.App, l *ledger.Ledger, id string) error{
	'n': showNeed, 'c': showClaim, 'a': showArtifact, 'i': showStep, 'r': showRemark, 'm': missions.ShowMission,
	's': agents.ShowScope, 'g': agents.ShowAgreement, 'q': agents.ShowMessage, 't': agents.ShowMessage,
}

func Show(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:               "show ID",
		Short:             "Show a need, a claim, an artifact or anything else with an id",
		Long:              "Show one thing by its id. Name an artifact by its id, its digest, its path or a file with its bytes.",
		Example:           "  record show n2\n  record show raw.csv",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.AnyThing),
		RunE: a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
			id, err := a.Resolve(ctx, l, args[0])
			if err != nil {
				return err
			}
			return shows[id[0]](ctx, a, l, id)
		}),
	}
}

func showNeed(ctx context.Context, a *app.App, l *ledger.Ledger, id string) error {
	n, err := l.GetNeed(ctx, id)
	if err != nil {
		return err
	}
	attempts, err := l.ListAttempts(ctx, ledger.ListAttemptsRequest{Need: id})
	if err != nil {
		return err
	}
	remarks, err := l.ListRemarks(ctx, ledger.ListRemarksRequest{ID: id})
	if err != nil {
		return err
	}
	return a.Answer(struct {
		ledger.Need
		Attempts []ledger.Claim  `json:"attempts"`
		Remarks  []ledger.Remark `json:"remarks"`
	}{n, attempts.Items, remarks.Items}, func() {
		var hold, backoff string
		if n.Backoff != nil {
			backoff = param.Backoff(&n.Backoff).String()
		}
		if n.Hold != nil && n.Hold.Actor == "" { // a worker is not told who holds it, or why
			hold = "until " + app.Moment(n.Hold.Expires)
		} else if n.Hold != nil {
			hold = fmt.Sprintf("by %s until %s: %s", n.Hold.Actor, app.Moment(n.Hold.Expires), n.Hold.Reason)
		}
		a.Fields(withAttrs(n.Attrs, "need", n.ID, "status", describe.NeedStanding(n), "kind", n.Kind, "subject", n.Subject, "mission", n.Mission,
			"urgency", fmt.Sprint(n.Urgency), "posted", app.Moment(n.Posted)+" by "+n.Actor, "signed", n.Signer.Describe(), "parent", n.Parent, "after", app.Listed(n.After),
			"inputs", app.Listed(n.Inputs), "back-off", backoff, "not before", app.Moment(n.NotBefore),
			"hold", hold, "claim", n.Claim, "expires", app.Moment(n.Expires), "results", app.Listed(n.Results), "marks", app.Listed(n.Marks), "replications", app.Listed(n.Replications))...)
		for i, k := range attempts.Items {
			attempts.Items[i].Reason = printed.Reason(ctx, (*op.Handle)(l), k)
		}
		describe.Attempts(a, "attempts", attempts.Items)
		printRemarks(a, remarks.Items)
	})
}

func showClaim(ctx context.Context, a *app.App, l *ledger.Ledger, id string) error {
	k, err := l.GetClaim(ctx, id)
	return a.AnswerUnless(err, k, func() {
		pairs := []string{"claim", k.ID, "status", k.Status, "reason", printed.Reason(ctx, (*op.Handle)(l), k), "need", k.Need, "granted", app.Moment(k.Granted) + " to " + k.Actor, "signed", k.Signer.Describe(),
			"expires", app.Moment(k.Expires), "ended", app.Moment(k.Ended), "artifacts", app.Listed(k.Artifacts)}
		a.Fields(withAttrs(k.Attrs, append(pairs, describe.ClaimBudget(k)...)...)...)
	})
}

func showArtifact(ctx context.Context, a *app.App, l *ledger.Ledger, id string) error {
	f, err := l.GetArtifact(ctx, id)
	if err != nil {
		return err
	}
	remarks, err := l.ListRemarks(ctx, ledger.ListRemarksRequest{ID: f.ID})
	if err != nil {
		return err
	}
	return a.Answer(struct {
		ledger.Artifact
		Remarks []ledger.Remark `json:"remarks"`
	}{f, remarks.Items}, func() {
		if f.Status == "failed" {
			f.Reason = printed.Reason(ctx, (*op.Handle)(l), ledger.Claim{Status: f.Status, Reason: f.Reason, Artifacts: []string{f.ID}})
		}
		a.Fields(withAttrs(f.Attrs, "artifact", f.ID, "status", describe.ArtifactStanding(f), "reason", f.Reason, "name", f.Name, "path", pathAndMode(f), "type", f.Type,
			"need", f.Need, "claim", f.Claim, "submitted", app.Moment(f.Time)+" by "+f.Actor, "signed", f.Signer.Describe(), "parents", app.Listed(f.Parents), "graft of", f.Original,
			"answer", f.Answer, "source", f.Source, "vintage", f.Vintage, "fetched", app.Moment(f.Fetched), "replicates", f.Replicates,
			"redacted", f.RedactedReason, "size", app.Counted(f.Size, "byte"), "blake3", f.Digest.String(), "sha256", f.SHA256.String())...)
		printed.Verdicts(ctx, (*op.Handle)(l), f.Review, "")
		printReview(a, f.Review)
		printRemarks(a, remarks.Items)
	})
}

func pathAndMode(f ledger.Artifact) string {
	var notes []string
	for i, holds := range []bool{f.Path != "", f.Executable, f.Unstored, f.Dropped, f.Private} {
		if holds {
			notes = append(notes, []string{f.Path, "executable", "recorded by reference", "bytes dropped by gc", "private"}[i])
		}
	}
	return app.Listed(notes)
}

func withAttrs(attrs map[string]string, pairs ...string) []string {
	for _, name := range slices.Sorted(maps.Keys(attrs)) {
		pairs = append(pairs, "· "+name, attrs[name])
	}
	return pairs
}
