package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/chain"
	"github.com/record/record/internal/custody/release"
	"github.com/record/record/internal/text/textfile"
	"github.com/record/record/ledger"
)

const (
	largestCheckpoint = 1 << 20
	largestProof      = 4 << 20
)

func init() { register(groupAudit, verifyCommand) }

type verifyFlags struct {
	quick                          bool
	head, checkpoint, proof, trust string
}

func verifyCommand(a *app) *cobra.Command {
	var f verifyFlags
	command := &cobra.Command{
		Use:   "verify [DIR | --proof FILE [ARTIFACT_FILE]]",
		Short: "Check every hash, link, rule and object",
		Long: `Check every hash and link, replay every rule, hash every object again and compare the index with the
chain. All faults are listed, and then the exit code is 1. Nothing is written, and writers go on.

The ledger alone cannot show that its tail was cut off, or that all of it was rewritten. For that,
give a checkpoint or an event's hash that was kept elsewhere.

If DIR is a release, its files are checked against its manifest, the manifest against its chain, and
the chain against its own checkpoint.`,
		Example: `  record verify
  record verify --checkpoint monday.checkpoint --trust "$PUBLIC_KEY"
  record verify v1 --trust "$PUBLIC_KEY"
  record verify --proof a4.tlog-proof --trust "$PUBLIC_KEY" raw.csv`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeArgs(aPath),
		RunE: func(command *cobra.Command, args []string) error {
			path := strings.Join(args, "")
			if len(args) > 0 && path == "" {
				return usagef("the name to verify is empty")
			}
			options, err := f.options()
			if err != nil {
				return err
			}
			if f.proof != "" {
				return a.verifyProof(f.proof, options.Trust, path)
			}
			return a.verifyLedger(command.Context(), path, options)
		},
	}
	flags := command.Flags()
	flags.BoolVar(&f.quick, "quick", false, "check only hashes, links, --head and --checkpoint")
	flags.Var(textValue{&f.head}, "head", "the `hash` of an event that the chain must hold")
	flags.Var(textValue{&f.checkpoint}, "checkpoint", "a checkpoint `file` that the chain must extend")
	flags.Var(textValue{&f.proof}, "proof", "a proof `file` to check in place of a ledger")
	flags.Var(textValue{&f.trust}, "trust", "the public `key` that must have signed it, or a file that holds the key")
	for _, other := range []string{"quick", "head", "checkpoint"} {
		command.MarkFlagsMutuallyExclusive("proof", other)
	}
	return command
}

func (f verifyFlags) options() (options ledger.VerifyOptions, err error) {
	options.Quick, options.Trust = f.quick, f.trust
	if f.trust == "" && f.checkpoint+f.proof != "" {
		return options, usagef("anyone can sign, so name the signer: --trust PUBLIC_KEY, as record checkpoint printed it")
	}
	if key, err := textfile.Read(f.trust, largestCheckpoint); err == nil {
		options.Trust = string(key) + "\n" // so that an empty file is a bad key, and not none
	}
	if f.head != "" {
		if options.Head, err = chain.ParseHash(squeeze(f.head)); err != nil || options.Head == (chain.Hash{}) {
			return options, usagef("--head takes an event's whole hash, 64 hex digits, as record verify prints it")
		}
	}
	if f.checkpoint != "" {
		options.Checkpoint, err = readSigned(f.checkpoint, largestCheckpoint)
	}
	return options, err
}

func readSigned(path string, limit int64) ([]byte, error) {
	text, err := textfile.Read(path, limit)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, usagef("%v", err)
	}
	return text, err
}

func (a *app) verifyLedger(ctx context.Context, dir string, options ledger.VerifyOptions) error {
	if !options.Quick {
		setGrowth(growthInAudit)
	}
	if dir != "" {
		a.location = dir
	}
	if dir := cmp.Or(a.location, os.Getenv("RECORD_LEDGER"), release.Around(".")); dir != "" && release.Is(dir) {
		return a.verifyRelease(ctx, dir, options)
	}
	l, err := a.open(ctx)
	if err != nil {
		return err
	}
	report, err := l.Verify(ctx, options)
	if ledger.Code(err) == "needs-upgrade" {
		_ = a.answer(struct {
			ledger.Report
			withError
		}{report, errorMember(err)}, func() { a.printScope(report.Checked, report.Unchecked) })
	} else if err == nil {
		err = a.printReport(report)
	}
	return a.closeAfter(l, err)
}

// printReport ends in errFaults unless the report is clean.
func (a *app) printReport(report ledger.Report) error {
	return verdictOf(report.OK, a.answer(report, func() { a.printAudit(report) }))
}

func (a *app) printAudit(report ledger.Report) {
	a.printFaults(report.Faults)
	objects := ""
	if report.Objects > 0 || report.Redacted > 0 {
		objects = ", " + counted(report.Objects, "object")
	}
	if report.Redacted > 0 {
		objects += fmt.Sprintf(" and %d redacted", report.Redacted)
	}
	if report.OK {
		a.printf("ok: %s%s, head %s\n", counted(report.Events, "event"), objects, report.Head)
	} else {
		a.printf("FAILED: %s in %s%s; for the fix: record doctor\n", counted(len(report.Faults), "fault"), counted(report.Events, "event"), objects)
	}
	a.printScope(report.Checked, report.Unchecked)
	for _, warning := range report.Warnings {
		a.printf("warning: %s\n", warning)
	}
}

func (a *app) printFaults(faults []ledger.Fault) {
	for _, fault := range faults {
		a.printf("fault: %s (%s)\n", fault.Message, fault.Code)
	}
}

func (a *app) printScope(checked, unchecked []string) {
	for _, what := range checked {
		a.printf("  checked      %s\n", what)
	}
	for _, what := range unchecked {
		a.printf("  not checked  %s\n", what)
	}
}
