package audit

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/storage/durable"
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
	keyFlag(command, &s.KeyFile)
	return s
}

func keyFlag(command *cobra.Command, path *string) {
	command.Flags().Var(param.Text(path), "key", "the private key's `file`, made on first use (default: in your configuration folder)")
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
		a.Advise("check it with: record verify %s %s --trust %s", flag, app.PathArgument(output), publicKey)
	})
}
