package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/record/record/ledger"
)

func init() { register(groupRead, showCommand) }

// shows prints each kind of thing, by the letter of its ids. Other files add theirs from init.
var shows = map[byte]func(ctx context.Context, a *app, l *ledger.Ledger, id string) error{
	'n': showNeed, 'c': showClaim, 'a': showArtifact, 'r': showRemark,
}

func showCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:               "show ID",
		Short:             "Show a need, a claim, an artifact or anything else with an id",
		Long:              "Show one thing by its id. An artifact can also be named by its digest, or by a file with its bytes.",
		Example:           "  record show n2\n  record show raw.csv",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeArgs(anyThing),
		RunE: a.withLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
			id, err := resolve(ctx, l, args[0])
			if err != nil {
				return err
			}
			return shows[id[0]](ctx, a, l, id)
		}),
	}
}

func showNeed(ctx context.Context, a *app, l *ledger.Ledger, id string) error {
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
	return a.answer(struct {
		ledger.Need
		Attempts []ledger.Claim  `json:"attempts"`
		Remarks  []ledger.Remark `json:"remarks"`
	}{n, attempts.Items, remarks.Items}, func() {
		var hold string
		if n.Hold != nil {
			hold = fmt.Sprintf("by %s until %s: %s", n.Hold.Actor, moment(n.Hold.Expires), n.Hold.Reason)
		}
		a.fields(withAttrs(n.Attrs, "need", n.ID, "status", needStanding(n), "kind", n.Kind, "subject", n.Subject, "mission", n.Mission,
			"urgency", fmt.Sprint(n.Urgency), "posted", moment(n.Posted)+" by "+n.Actor, "parent", n.Parent, "after", listed(n.After),
			"hold", hold, "claim", n.Claim, "expires", moment(n.Expires), "results", listed(n.Results), "replications", listed(n.Replications))...)
		a.printAttempts("attempts", attempts.Items)
		a.printRemarks(remarks.Items)
	})
}

func showClaim(ctx context.Context, a *app, l *ledger.Ledger, id string) error {
	k, err := l.GetClaim(ctx, id)
	if err != nil {
		return err
	}
	return a.answer(k, func() {
		pairs := []string{"claim", k.ID, "status", k.Status, "reason", k.Reason, "need", k.Need, "granted", moment(k.Granted) + " to " + k.Actor,
			"expires", moment(k.Expires), "ended", moment(k.Ended), "artifacts", listed(k.Artifacts)}
		a.fields(withAttrs(k.Attrs, append(pairs, claimBudget(k)...)...)...)
	})
}

func showArtifact(ctx context.Context, a *app, l *ledger.Ledger, id string) error {
	f, err := l.GetArtifact(ctx, id)
	if err != nil {
		return err
	}
	remarks, err := l.ListRemarks(ctx, ledger.ListRemarksRequest{ID: f.ID})
	if err != nil {
		return err
	}
	return a.answer(struct {
		ledger.Artifact
		Remarks []ledger.Remark `json:"remarks"`
	}{f, remarks.Items}, func() {
		a.fields(withAttrs(f.Attrs, "artifact", f.ID, "status", artifactStanding(f), "reason", f.Reason, "name", f.Name, "type", f.Type,
			"need", f.Need, "claim", f.Claim, "submitted", moment(f.Time)+" by "+f.Actor, "parents", listed(f.Parents), "graft of", f.Original,
			"answer", f.Answer, "source", f.Source, "vintage", f.Vintage, "fetched", moment(f.Fetched), "replicates", f.Replicates,
			"redacted", f.RedactedReason, "size", counted(f.Size, "byte"), "blake3", f.Digest.String(), "sha256", f.SHA256.String())...)
		a.printReview(f.Review)
		a.printRemarks(remarks.Items)
	})
}

func artifactStanding(f ledger.Artifact) string {
	return listed(append([]string{f.Status}, f.Marks()...))
}

func withAttrs(attrs map[string]string, pairs ...string) []string {
	for _, name := range slices.Sorted(maps.Keys(attrs)) {
		pairs = append(pairs, "· "+name, attrs[name])
	}
	return pairs
}
