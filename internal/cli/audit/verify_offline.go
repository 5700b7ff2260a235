package audit

import (
	"context"
	"io"
	"os"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/storage"
	"github.com/record/record/ledger"
)

// verifyRelease is record verify for a release's folder.
func verifyRelease(ctx context.Context, a *app.App, dir string, options ledger.VerifyOptions) error {
	if options.Quick {
		a.Hint("a release is always checked in full")
	}
	report, err := ledger.VerifyRelease(ctx, dir, ledger.VerifyReleaseOptions{
		Trust: options.Trust, SignedBy: options.SignedBy, Demand: options.Demand, Head: options.Head, Checkpoint: options.Checkpoint, Progress: a.Progress.Update,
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

func verifyProof(a *app.App, path string, options ledger.VerifyOptions, artifactPath string) error {
	text, err := readSigned(path, largestProof)
	if err != nil {
		return err
	}
	var content io.Reader
	if artifactPath == "-" {
		content = app.StdinUntilSignal()
	} else if artifactPath != "" {
		if info, err := os.Stat(artifactPath); err == nil && info.IsDir() {
			return app.Usagef("%s is a folder; a proof is checked against one file", artifactPath)
		}
		f, err := app.OpenUntilSignal(artifactPath)
		if err != nil {
			return err
		}
		defer f.Close()
		content = storage.Cancellable(app.UntilSignal(), f)
	}
	report, err := ledger.VerifyProof(text, ledger.VerifyProofOptions{Trust: options.Trust, Demand: options.Demand, Content: content})
	if err != nil {
		return err
	}
	return app.VerdictOf(report.OK, a.Answer(report, func() {
		printFaults(a, report.Faults)
		if e := report.Event; report.OK {
			a.Printf("ok: event %d of %s is %s, by %s at %s\n", e.Seq, report.Origin, e.Type, e.Actor, app.Moment(e.Time))
		}
		printScope(a, report.Checked, report.Unchecked)
	}))
}
