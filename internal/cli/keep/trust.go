package keep

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/chain"
	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/storage/signkey"
	"github.com/record/record/ledger"
)

func Trust(a *app.App) *cobra.Command {
	return app.Family("trust", "Sign every event, and manage the keys that may",
		trustInitCommand(a), trustIDCommand(a), trustGrantCommand(a), trustListCommand(a), trustRevokeCommand(a))
}

func signingKeyFlag(a *app.App, command *cobra.Command) {
	command.Flags().Var(param.Text(&a.SigningKey), "signing-key", "the `file` of the private key to sign with (default: RECORD_SIGNING_KEY, or your own)")
}

func trustInitCommand(a *app.App) *cobra.Command {
	command := &cobra.Command{
		Use:   "init",
		Short: "Make the ledger signed, with your key as its root",
		Long: `Make the ledger signed. From then on only granted keys can write, each under its own name, and every
command signs by itself. This cannot be undone.

Others can demand your key as the root, with record verify --signed-by. A recovery key is made
too: keep it away from this machine, for the day when every admin's key is lost or stolen.`,
		Example: "  record trust init",
		Args:    cobra.NoArgs,
		RunE: a.WithLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
			root, err := l.InitTrust(ctx)
			return a.AnswerUnless(err, root, func() { printRoot(a, root) })
		}),
	}
	signingKeyFlag(a, command)
	return command
}

func printRoot(a *app.App, root ledger.TrustRoot) {
	if root.Created {
		a.Printf("the ledger is signed from event %d on, and its root is the key of %s\n", root.Seq, root.Name)
	} else {
		a.Printf("the ledger is signed already, and its root is the key of %s\n", root.Name)
	}
	a.Printf("public key: %s\n", string(root.PublicKey))
	if root.RecoveryKey != "" {
		a.Printf("recovery key: %s\n", root.RecoveryKey)
		a.Advise("move the recovery key off this machine: it can replace every other key")
	}
}

func trustIDCommand(a *app.App) *cobra.Command {
	var use string
	command := &cobra.Command{
		Use:   "id",
		Short: "Print your public key, and make one if need be",
		Long: `Print the public key that you sign events with, for an admin to grant. One key serves all your
ledgers.

With --use, you sign with an OpenSSH Ed25519 key from now on. If it has a passphrase, ssh-agent must
hold it.`,
		Example: "  record trust id",
		Args:    cobra.NoArgs,
	}
	command.Flags().Var(param.Text(&use), "use", "the `file` of an OpenSSH key to sign with from now on")
	command.RunE = func(*cobra.Command, []string) error {
		if use != "" {
			if _, err := signkey.Load(use); err != nil {
				return app.Usagef("%v", err)
			}
			if err := signkey.Choose(use); err != nil {
				return err
			}
		}
		key, made, err := op.OwnSigningKey(ledger.Options{SigningKey: use})
		return a.AnswerUnless(err, struct {
			PublicKey chain.Signer `json:"public_key"`
			File      string       `json:"file"`
			Created   bool         `json:"created"`
		}{key.Public, key.File, made}, func() {
			a.Printf("%s\n", string(key.Public))
			if made {
				a.Advise("made a signing key in %s; keep it secret, and back it up", key.File)
			}
		})
	}
	return command
}

func trustGrantCommand(a *app.App) *cobra.Command {
	var req ledger.GrantTrustRequest
	command := &cobra.Command{
		Use:   "grant NAME PUBLIC_KEY",
		Short: "Let a key write under a name",
		Long: `Let a key write as NAME, and as NAME/WORKER. PUBLIC_KEY is what record trust id printed, an OpenSSH
Ed25519 public key, or a file that holds either. Grant the same key again to change its role.

The role write works and judges. The role server also signs for the clients of record serve, and
forces, redacts and moves the ledger. The role admin also grants and revokes.`,
		Example:           "  record trust grant bo \"$BO_KEY\"\n  record trust grant cy cy.pub --role admin",
		Args:              cobra.MinimumNArgs(2),
		ValidArgsFunction: complete.Args(a, complete.IDOf(complete.Actors), complete.Path),
	}
	command.Flags().Var(param.Text(&req.Role), "role", "the key's `role`: write, server, admin or recovery (default write)")
	complete.Suggest(command, "role", "write", "server", "admin", "recovery")
	signingKeyFlag(a, command)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		// An OpenSSH key that is pasted without quotes is several words.
		if len(args) > 2 && !strings.HasPrefix(args[1], "ssh-") {
			return app.Usagef("give one name and one public key; put a name with spaces in quotes")
		}
		req.Name, req.PublicKey = args[0], app.KeyOrFile(strings.Join(args[1:], " "))
		k, err := l.GrantTrust(ctx, req)
		return a.AnswerUnless(err, k, func() { a.Printf("%s writes with the key %s, in the role %s\n", k.Name, string(k.PublicKey), k.Role) })
	})
	return command
}

func trustListCommand(a *app.App) *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List the keys that may sign, and those that were revoked", Example: "  record trust list", Args: cobra.NoArgs}
	limit := param.LimitFlag(a, command)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
		keys, err := l.ListTrust(ctx, ledger.ListTrustRequest{Limit: limit()})
		if err != nil {
			return err
		}
		heading := []string{"NAME", "ROLE", "STATUS", "GRANTED", "PUBLIC KEY"}
		return app.AnswerTable(a, keys, "the ledger is not signed; to make it so: record trust init", heading, func(k ledger.TrustedKey) []string {
			if k.Root {
				k.Role += ", root"
			}
			return []string{app.Clip(k.Name), k.Role, k.Status, app.Moment(k.Granted) + " by " + app.Clip(k.GrantedBy), string(k.PublicKey)}
		})
	})
	return command
}

func trustRevokeCommand(a *app.App) *cobra.Command {
	var req ledger.RevokeTrustRequest
	command := &cobra.Command{
		Use:   "revoke NAME|PUBLIC_KEY",
		Short: "End a key from now on",
		Long: `End a key from now on. What it signed before stays signed, and is shown as the work of a revoked
key. A name will do if it has only one key in force. The last key that can grant cannot be
revoked.`,
		Example:           `  record trust revoke bo --reason "laptop lost"`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.IDOf(complete.Actors)),
	}
	param.ReasonFlag(command, &req.Reason)
	signingKeyFlag(a, command)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		// A file that holds no key is only a namesake of the actor.
		req.Key = args[0]
		if key, err := signkey.ParsePublic(app.KeyOrFile(args[0])); err == nil {
			req.Key = string(key)
		}
		k, err := l.RevokeTrust(ctx, req)
		return a.AnswerUnless(err, k, func() { a.Printf("the key %s of %s is %s\n", string(k.PublicKey), k.Name, k.Status) })
	})
	return command
}
