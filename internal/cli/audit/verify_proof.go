package audit

import (
	"io"
	"os"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/ledger"
)

func verifyProof(a *app.App, path, publicKey, artifactPath string) error {
	text, err := readSigned(path, largestProof)
	if err != nil {
		return err
	}
	var content io.Reader
	if artifactPath == "-" {
		content = os.Stdin
	} else if artifactPath != "" {
		if info, err := os.Stat(artifactPath); err == nil && info.IsDir() {
			return app.Usagef("%s is a folder; a proof is checked against one file", artifactPath)
		}
		f, err := os.Open(artifactPath)
		if err != nil {
			return err
		}
		defer f.Close()
		content = f
	}
	report, err := ledger.VerifyProof(text, ledger.VerifyProofOptions{Trust: publicKey, Content: content})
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
