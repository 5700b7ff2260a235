package audit

import (
	"context"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/ledger"
)

// verifyRelease is record verify for a release's folder.
func verifyRelease(ctx context.Context, a *app.App, dir string, options ledger.VerifyOptions) error {
	if options.Quick {
		a.Hint("a release is always checked in full")
	}
	report, err := ledger.VerifyRelease(ctx, dir, ledger.VerifyReleaseOptions{
		Trust: options.Trust, Head: options.Head, Checkpoint: options.Checkpoint, Progress: a.Progress.Update,
	})
	if err != nil && ledger.Code(err) != "needs-upgrade" {
		return err
	}
	printErr := a.Answer(struct {
		ledger.ReleaseReport
		app.WithError
	}{report, app.ErrorMember(err)}, func() { printReleaseReport(a, report) })
	if err != nil {
		return err
	}
	return app.VerdictOf(report.OK, printErr)
}

func printReleaseReport(a *app.App, report ledger.ReleaseReport) {
	printFaults(a, report.Faults)
	if len(report.Faults) > 0 {
		a.Printf("FAILED: %s; do not rely on this copy of the release\n", app.Counted(len(report.Faults), "fault"))
	} else if report.OK {
		a.Printf("ok: a release of %s by %s at %s; %s, %s, %d left out on purpose\n", app.Counted(report.Files, "file"), report.Release.Actor,
			app.Moment(report.Release.Time), app.Counted(report.Events, "event"), app.Counted(report.Objects, "object"), report.LeftOut+report.Redacted)
	}
	printScope(a, report.Checked, report.Unchecked)
	for _, warning := range report.Warnings {
		a.Printf("warning: %s\n", warning)
	}
	if report.OK && !report.Trusted {
		a.Printf("warning: the signer is unchecked, so anyone could have made this release; get the publisher's key and add --trust PUBLIC_KEY\n")
	}
}
