package keep

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/ledger"
)

func Key(a *app.App) *cobra.Command {
	return app.Family("key", "Manage the keys that record serve asks for", keyAddCommand(a), keyListCommand(a), keyRevokeCommand(a), keyShowCommand(a))
}

func keyAddCommand(a *app.App) *cobra.Command {
	var req ledger.AddKeyRequest
	command := &cobra.Command{
		Use:   "add ACTOR",
		Short: "Make a key, and print it once",
		Long: `Make a key that acts as ACTOR, and as ACTOR/NAME for its workers. Only its hash is kept.

The role read sees everything, write also works and judges, and admin also forces, redacts, moves
the ledger, reads private files and manages keys. The role worker is for outsiders: it sees only
the needs that it may claim, its own claims and their inputs.

--kind and --mission limit what a write or worker key may claim and post.`,
		Example: `  export RECORD_KEY=$(record key add ana)
  record key add dashboard --role read --for 720h --label "wall screen"
  record key add partner --role worker --kind count --max-stored 10GB`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.IDOf(complete.Actors)),
	}
	command.Flags().Var(param.Text((*string)(&req.Role)), "role", "the key's `role`: worker, read, write or admin (default write)")
	complete.Suggest(command, "role", "worker", "read", "write", "admin")
	command.Flags().Var(param.Duration(&req.For), "for", "how long it lasts (default: until it is revoked)")
	command.Flags().BoolVar(&req.Person, "person", false, "a person holds it, and no agent, so it can answer questions to human")
	command.Flags().StringVar(&req.Label, "label", "", "what it is for")
	command.Flags().StringArrayVar(&req.Kinds, "kind", nil, "a `kind` of need that it may claim and post; repeatable (default: any)")
	param.MissionFlag(command, &req.Mission)
	command.Flags().Var(param.Count(&req.Rate), "rate", "the most requests a second (default 50000, and 2000 for a worker)")
	command.Flags().Var(param.Size(&req.MaxStored), "max-stored", "the most that ACTOR may record in all (default 16 TiB, and 256 GiB for a worker)")
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		req.Actor = args[0]
		issued, err := l.AddKey(ctx, req)
		return a.AnswerUnless(err, issued, func() {
			a.Printf("%s\n", issued.Secret)
			a.Advise("that is the %s key %s of %s; it is not shown again, and its holder puts it in RECORD_KEY", string(issued.Role), issued.ID, issued.Actor)
		})
	})
	return command
}

func keyListCommand(a *app.App) *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List the keys", Example: "  record key list", Args: cobra.NoArgs}
	limit := param.LimitFlag(a, command)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
		keys, err := l.ListKeys(ctx, ledger.ListKeysRequest{Limit: limit()})
		if err != nil {
			return err
		}
		heading := []string{"ID", "ACTOR", "ROLE", "STATUS", "CREATED", "EXPIRES", "LIMITED TO", "RATE", "STORED", "LABEL"}
		return app.AnswerTable(a, keys, "no keys to list; make one with: record key add ACTOR", heading, func(k ledger.Key) []string {
			role := string(k.Role)
			if k.Person {
				role += ", person"
			}
			return []string{
				k.ID, app.Clip(k.Actor), role, k.Status, app.Moment(k.Created), app.Moment(k.Expires), app.Clip(limitedTo(k)),
				fmt.Sprintf("%d/s", k.Rate), humanize.IBytes(uint64(k.Stored)) + " of " + humanize.IBytes(uint64(k.MaxStored)), app.Clip(k.Label),
			}
		})
	})
	return command
}

func limitedTo(k ledger.Key) string {
	kinds := strings.Join(k.Kinds, ", ")
	if k.Mission == "" {
		return kinds
	}
	return cmp.Or(kinds, "any kind") + " in " + k.Mission
}

func keyRevokeCommand(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:               "revoke KEY",
		Short:             "End a key at once, on every server",
		Long:              "End a key at once, on every server. KEY is its id, the key itself, or its actor if that has only\none.",
		Example:           "  record key revoke ana",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.IDOf(complete.ActiveKeys)),
		RunE: a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
			k, err := l.RevokeKey(ctx, args[0])
			return a.AnswerUnless(err, k, func() { a.Printf("the key %s of %s is %s\n", k.ID, k.Actor, k.Status) })
		}),
	}
}

func keyShowCommand(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:     "show",
		Short:   "Ask a server whose key RECORD_KEY is",
		Example: "  record key show --ledger http://127.0.0.1:7411",
		Args:    cobra.NoArgs,
		RunE: a.WithLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
			k, err := l.OwnKey(ctx)
			return a.AnswerUnless(err, k, func() {
				a.Fields("key", k.ID, "actor", k.Actor, "role", string(k.Role), "label", k.Label, "created", app.Moment(k.Created)+" by "+k.CreatedBy, "expires", app.Moment(k.Expires),
					"limited to", limitedTo(k), "rate", fmt.Sprintf("%d/s", k.Rate), "may store", humanize.IBytes(uint64(k.MaxStored)))
			})
		}),
	}
}
