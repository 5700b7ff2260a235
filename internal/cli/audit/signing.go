package audit

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/storage/durable"
	"github.com/record/record/internal/text/shellword"
	"github.com/record/record/internal/text/termtext"
	"github.com/record/record/internal/text/textfile"
	"github.com/record/record/ledger"
)

type signing struct {
	ledger.SignOptions
	output string
}

func signingFlags(command *cobra.Command) *signing {
	s := new(signing)
	param.OutputFlag(command, &s.output)
	param.KeyFlag(command, &s.KeyFile)
	return s
}

// printSigned puts signed text into a file or on stdout, and says how to check it.
func printSigned(a *app.App, output string, value any, text, publicKey, what, flag string) error {
	if output == "" || output == "-" {
		return a.Answer(value, func() {
			fmt.Fprint(a.Stdout, termtext.Block(text))
			a.Advise("public key: %s", publicKey)
		})
	}
	if info, err := os.Stat(output); err == nil && !info.Mode().IsRegular() {
		return app.Usagef("%s is not a plain file; leave -o out to write to stdout", output)
	}
	if old, _ := textfile.Read(output, largestCheckpoint); strings.HasPrefix(string(old), "PRIVATE+KEY+") {
		return app.Usagef("%s holds a private key, which is not to be overwritten; give -o another name", output)
	}
	if err := durable.WriteFile(output, []byte(text), 0o666); err != nil {
		return fmt.Errorf("writing %s: %w", output, err)
	}
	return a.Answer(value, func() {
		a.Printf("wrote %s to %s\npublic key: %s\n", what, output, publicKey)
		a.Advise("check it with: record verify %s %s --trust %s", flag, shellword.Path(output), publicKey)
	})
}

func adviseCosigned(a *app.App, witnesses []ledger.Cosigning) {
	for _, w := range witnesses {
		if w.Cosigned && !a.JSON {
			a.Advise("cosigned by %s at %s", w.Name, app.Moment(w.Time))
		}
	}
}

func Checkpoint(a *app.App) *cobra.Command {
	command := &cobra.Command{
		Use:   "checkpoint",
		Short: "Sign the ledger's size and root, to keep elsewhere",
		Long: `Sign the ledger's size and Merkle root as a C2SP checkpoint, and print the public key. Keep both
where the ledger's writers cannot change them: record verify then exposes a cut tail or a rewrite.

The private key is made on first use, in your configuration folder. A ledger that does not extend
the last checkpoint that this key signed, or that one of your witnesses saw, is refused. A witness
that is down only gets a warning.`,
		Example: "  record checkpoint -o monday.checkpoint",
		Args:    cobra.NoArgs,
	}
	signing := signingFlags(command)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
		c, err := l.Checkpoint(ctx, signing.SignOptions)
		if err != nil {
			return err
		}
		defer adviseCosigned(a, c.Witnesses)
		return printSigned(a, signing.output, c, c.Text, c.PublicKey, "a checkpoint of "+app.Counted(c.Size, "event"), "--checkpoint")
	})
	return command
}

func Prove(a *app.App) *cobra.Command {
	command := &cobra.Command{
		Use:   "prove ID",
		Short: "Write a small proof that one event is in the ledger",
		Long: `Write a proof that the ledger holds the event which made a thing. Anyone who has your public key can
check it, and an artifact's file against it, with no ledger at hand.

ID is an id, an event's number, a digest or a recorded file. The proof discloses that one event, and
signs a checkpoint as record checkpoint does.`,
		Example:           "  record prove a4 -o a4.tlog-proof",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.AnyThing),
	}
	signing := signingFlags(command)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) (err error) {
		ref := args[0]
		if strings.Trim(app.Squeeze(ref), "0123456789") != "" {
			if ref, err = a.DigestOrID(ctx, l, ref); err != nil {
				return err
			}
		}
		proof, err := l.Prove(ctx, ref, signing.SignOptions)
		if err != nil {
			return err
		}
		return printSigned(a, signing.output, proof, proof.Text, proof.PublicKey, "a proof of "+proof.ID, "--proof")
	})
	return command
}
