// Package audit has the commands for audits, lineage and manifests.
package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/chain"
	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/storage/folder"
	"github.com/record/record/internal/text/textfile"
	"github.com/record/record/ledger"
)

const (
	largestCheckpoint = 1 << 20
	largestProof      = 4 << 20
)

type verifyFlags struct {
	quick, sinceLast               bool
	head, checkpoint, proof, trust string
	demand                         ledger.WitnessDemand
	signedBy                       string
}

func Verify(a *app.App) *cobra.Command {
	var f verifyFlags
	command := &cobra.Command{
		Use:   "verify [DIR | --proof FILE [ARTIFACT_FILE]]",
		Short: "Check every hash, link, rule and object",
		Long: `Check every hash, link and signature, replay every rule, hash every object again and compare the
index with the chain. All faults are listed, and then the exit code is 1. Nothing is written, and
writers go on.

The ledger alone cannot show that its tail was cut off, or that all of it was rewritten. For that,
give a checkpoint or an event's hash that was kept elsewhere, or demand witnesses. They also say by
when the events existed.

--since-last goes on from your last clean audit with that flag, which it keeps in your cache
folder. It reads only what was added, so it is cheap enough for every minute, but it cannot see
damage to older bytes. Its first run reads everything.

If DIR is a release, its files are checked against its manifest, the manifest against its last
event, and its events against its own checkpoint.`,
		Example: `  record verify
  record verify --since-last
  record verify --checkpoint monday.checkpoint --trust "$PUBLIC_KEY"
  record verify v1 --trust "$PUBLIC_KEY"
  record verify --proof a4.tlog-proof --trust "$PUBLIC_KEY" raw.csv`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: complete.Args(a, complete.Path),
		RunE: func(command *cobra.Command, args []string) error {
			path := strings.Join(args, "")
			if len(args) > 0 && path == "" {
				return app.Usagef("the name to verify is empty")
			}
			options, err := f.options()
			if err != nil {
				return err
			}
			if f.proof != "" {
				return verifyProof(a, f.proof, options, path)
			}
			return verifyLedger(command.Context(), a, path, options)
		},
	}
	flags := command.Flags()
	flags.BoolVar(&f.quick, "quick", false, "check only hashes, links, --head and --checkpoint")
	flags.BoolVar(&f.sinceLast, "since-last", false, "read only what was added since your last clean audit with this flag")
	flags.Var(param.Text(&f.head), "head", "the `hash` of an event that the chain must hold")
	flags.Var(param.Text(&f.checkpoint), "checkpoint", "a checkpoint `file` that the chain must extend")
	flags.Var(param.Text(&f.proof), "proof", "a proof `file` to check in place of a ledger")
	flags.Var(param.Text(&f.trust), "trust", "the public `key` that must have signed it, or a file that holds the key")
	flags.Var(param.Text(&f.signedBy), "signed-by", "the public `key` that the ledger must have as its root, or a file that holds it")
	flags.StringArrayVar(&f.demand.Witnesses, "witness", nil, "the public `key` of a witness that must have cosigned, or a file that holds it; repeat it for more")
	flags.Var(param.Count(&f.demand.Quorum), "quorum", "how many of those witnesses are enough (default all)")
	for _, other := range []string{"quick", "since-last", "head", "checkpoint", "signed-by"} {
		command.MarkFlagsMutuallyExclusive("proof", other)
	}
	return command
}

func (f verifyFlags) options() (options ledger.VerifyOptions, err error) {
	options.Quick, options.Trust, options.SignedBy = f.quick, app.KeyOrFile(f.trust), app.KeyOrFile(f.signedBy)
	options.SinceLast, options.Demand.Quorum = f.sinceLast, f.demand.Quorum
	for _, key := range f.demand.Witnesses {
		options.Demand.Witnesses = append(options.Demand.Witnesses, app.KeyOrFile(key))
	}
	// A witness cosigns only for the keys that its operator has registered.
	if f.trust == "" && (f.proof != "" || f.checkpoint != "" && len(f.demand.Witnesses) == 0) {
		return options, app.Usagef("anyone can sign, so name the signer: --trust PUBLIC_KEY, as record checkpoint printed it")
	}
	if f.head != "" {
		if options.Head, err = chain.ParseHash(app.Squeeze(f.head)); err != nil || options.Head == (chain.Hash{}) {
			return options, app.Usagef("--head takes an event's whole hash, 64 hex digits, as record verify prints it")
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
		return nil, app.Usagef("%v", err)
	}
	return text, err
}

func verifyLedger(ctx context.Context, a *app.App, dir string, options ledger.VerifyOptions) error {
	if !options.Quick {
		app.ExpectLargeHeap()
	}
	if dir != "" {
		a.Location = dir
	}
	if dir := cmp.Or(a.Location, os.Getenv("RECORD_LEDGER"), folder.ReleaseAround(".")); dir != "" && folder.IsRelease(dir) {
		if options.SinceLast {
			return app.Usagef("%s is a release, which never grows; verify it without --since-last", dir)
		}
		return verifyRelease(ctx, a, dir, options)
	}
	l, err := a.Open(ctx)
	if err != nil {
		return err
	}
	report, err := l.Verify(ctx, options)
	if ledger.Code(err) == "needs-upgrade" {
		_ = a.Answer(struct {
			ledger.Report
			app.WithError
		}{report, app.ErrorMember(err)}, func() { printScope(a, report.Checked, report.Unchecked) })
	} else if err == nil {
		err = printReport(a, report)
	}
	return a.CloseAfter(l, err)
}

// printReport ends in errFaults unless the report is clean.
func printReport(a *app.App, report ledger.Report) error {
	return app.VerdictOf(report.OK, a.Answer(report, func() { PrintAudit(a, report) }))
}

// doctorAdvice is left out where each fault names its own fix. doctor does not look at the last clean audit, nor at
// a checkpoint that was given, and would find nothing.
func doctorAdvice(faults []ledger.Fault) string {
	for _, fault := range faults {
		if fault.Code != "other-ledger" && !strings.Contains(fault.Message, "record repair --accept-loss") {
			return "; for the fix: record doctor"
		}
	}
	return ""
}

func PrintAudit(a *app.App, report ledger.Report) {
	printFaults(a, report.Faults)
	objects := ""
	if report.Objects > 0 || report.Redacted > 0 || report.Dropped > 0 {
		objects = ", " + app.Counted(report.Objects, "object")
	}
	if report.Redacted > 0 {
		objects += fmt.Sprintf(" and %d redacted", report.Redacted)
	}
	if report.Dropped > 0 {
		objects += fmt.Sprintf(" and %d dropped", report.Dropped)
	}
	if report.Since > 0 {
		objects = fmt.Sprintf(", %d new%s", report.Events-min(report.Since, report.Events), objects)
	}
	if report.OK {
		a.Printf("ok: %s%s, head %s\n", app.Counted(report.Events, "event"), objects, report.Head)
	} else {
		a.Printf("FAILED: %s in %s%s%s\n", app.Counted(len(report.Faults), "fault"), app.Counted(report.Events, "event"), objects, doctorAdvice(report.Faults))
	}
	printScope(a, report.Checked, report.Unchecked)
	for _, warning := range report.Warnings {
		a.Printf("warning: %s\n", warning)
	}
}

func printFaults(a *app.App, faults []ledger.Fault) {
	for _, fault := range faults {
		a.Printf("fault: %s (%s)\n", fault.Message, fault.Code)
	}
}

func printScope(a *app.App, checked, unchecked []string) {
	for _, what := range checked {
		a.Printf("  checked      %s\n", what)
	}
	for _, what := range unchecked {
		a.Printf("  not checked  %s\n", what)
	}
}
