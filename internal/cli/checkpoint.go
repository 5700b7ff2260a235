package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/durable"
	"github.com/record/record/internal/termtext"
	"github.com/record/record/internal/textfile"
	"github.com/record/record/ledger"
)

func init() { register(groupAudit, checkpointCommand) }

func checkpointCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "checkpoint",
		Short: "Sign the ledger's size and root, to keep elsewhere",
		Long: `Sign the ledger's size and Merkle root as a C2SP checkpoint, and print the public key. Keep both where
the ledger's writers cannot change them: record verify then exposes a cut tail or a rewrite.

The private key is made on first use, in your configuration folder. A ledger that does not extend
the last checkpoint that this key signed is refused.`,
		Example: "  record checkpoint -o monday.checkpoint",
		Args:    cobra.NoArgs,
	}
	signing := signingFlags(command)
	command.RunE = a.withLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
		c, err := l.Checkpoint(ctx, signing.SignOptions)
		if err != nil {
			return err
		}
		return a.printSigned(signing.output, c, c.Text, c.PublicKey, "a checkpoint of "+counted(c.Size, "event"), "--checkpoint")
	})
	return command
}

type signing struct {
	ledger.SignOptions
	output string
}

func signingFlags(command *cobra.Command) *signing {
	s := new(signing)
	command.Flags().VarP(textValue{&s.output}, "output", "o", "the `file` to write (default: stdout)")
	command.Flags().Var(textValue{&s.KeyFile}, "key", "the private key's `file`, made on first use (default: in your configuration folder)")
	return s
}

// printSigned puts signed text into a file or on stdout, and says how to check it.
func (a *app) printSigned(output string, value any, text, publicKey, what, flag string) error {
	if output == "" || output == "-" {
		return a.answer(value, func() {
			fmt.Fprint(a.stdout, termtext.Block(text))
			_ = a.stdout.Flush()
			a.hint("public key: %s", publicKey)
		})
	}
	if info, err := os.Stat(output); err == nil && !info.Mode().IsRegular() {
		return usagef("%s is not a plain file; leave -o out to write to stdout", output)
	}
	if old, _ := textfile.Read(output, largestCheckpoint); strings.HasPrefix(string(old), "PRIVATE+KEY+") {
		return usagef("%s holds a private key, which is not to be overwritten; give -o another name", output)
	}
	if err := durable.WriteFile(output, []byte(text), 0o666); err != nil {
		return fmt.Errorf("writing %s: %w", output, err)
	}
	return a.answer(value, func() {
		a.printf("wrote %s to %s\npublic key: %s\n", what, output, publicKey)
		_ = a.stdout.Flush()
		a.hint("check it with: record verify %s %s --trust %s", flag, pathArgument(output), publicKey)
	})
}
