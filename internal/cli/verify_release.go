package cli

import (
	"context"

	"github.com/record/record/ledger"
)

// verifyRelease is record verify for a release's folder.
func (a *app) verifyRelease(ctx context.Context, dir string, options ledger.VerifyOptions) error {
	if options.Quick {
		a.hint("a release is always checked in full")
	}
	report, err := ledger.VerifyRelease(ctx, dir, ledger.VerifyReleaseOptions{
		Trust: options.Trust, Head: options.Head, Checkpoint: options.Checkpoint, Progress: a.progress.update,
	})
	if err != nil && ledger.Code(err) != "needs-upgrade" {
		return err
	}
	printErr := a.answer(struct {
		ledger.ReleaseReport
		withError
	}{report, errorMember(err)}, func() { a.printReleaseReport(report) })
	if err != nil {
		return err
	}
	return verdictOf(report.OK, printErr)
}

func (a *app) printReleaseReport(report ledger.ReleaseReport) {
	a.printFaults(report.Faults)
	if len(report.Faults) > 0 {
		a.printf("FAILED: %s; do not rely on this copy of the release\n", counted(len(report.Faults), "fault"))
	} else if report.OK {
		a.printf("ok: a release of %s by %s at %s; %s, %s, %d left out on purpose\n", counted(report.Files, "file"), report.Release.Actor,
			moment(report.Release.Time), counted(report.Events, "event"), counted(report.Objects, "object"), report.LeftOut+report.Redacted)
	}
	a.printScope(report.Checked, report.Unchecked)
	for _, warning := range report.Warnings {
		a.printf("warning: %s\n", warning)
	}
	if report.OK && !report.Trusted {
		a.printf("warning: the signer is unchecked, so anyone could have made this release; get the publisher's key and add --trust PUBLIC_KEY\n")
	}
}
