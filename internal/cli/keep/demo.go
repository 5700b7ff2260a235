package keep

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/audit"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/demo"
	"github.com/record/record/internal/text/shellword"
	"github.com/record/record/ledger"
	"github.com/record/record/lineage"
	"github.com/record/record/manifest"
)

func Demo(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:   "demo [DIR]",
		Short: "Play a race and a lost lease on a new ledger",
		Long: `On a new ledger, let 32 processes race for one need, and let a lease run out under its holder. Then
verify the ledger, and write its lineage and a manifest. DIR must be new or empty; the default is a
new temporary folder.`,
		Example:           "  record demo tour",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: complete.Args(a, complete.Folder),
		RunE: func(command *cobra.Command, args []string) error {
			dir, err := demoFolder(args)
			if err != nil {
				return err
			}
			l, err := ledger.Init(command.Context(), filepath.Join(dir, ".record"), ledger.Settings{}, ledger.Options{Actor: "ana"})
			if err != nil {
				return err
			}
			return a.CloseAfter(l, playDemo(command.Context(), a, l, dir))
		},
	}
}

func demoFolder(args []string) (string, error) {
	if len(args) == 0 {
		return os.MkdirTemp("", "record-demo-")
	}
	if entries, _ := os.ReadDir(args[0]); len(entries) > 0 {
		return "", app.Usagef("%s is not empty; give the demo a new folder", args[0])
	}
	return args[0], nil
}

func playDemo(ctx context.Context, a *app.App, l *ledger.Ledger, dir string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	outcome, err := demo.Story{Program: program, Ledger: l.Location(), Tell: func(format string, args ...any) {
		if !a.JSON {
			a.Printf(format+"\n", args...)
			_ = a.Stdout.Flush()
		}
	}}.Play(ctx)
	if err != nil {
		return err
	}
	report, err := l.Verify(ctx, ledger.VerifyOptions{})
	if err != nil {
		return err
	}
	if !report.OK {
		a.Hint("the demo's ledger does not verify: %s", report.Faults[0].Message)
		return app.ErrFaults
	}
	picture, sums := filepath.Join(dir, "lineage.svg"), filepath.Join(dir, "SHA256SUMS")
	if err := publishDemo(ctx, a, l, outcome.Accepted, picture, sums); err != nil {
		return err
	}
	return a.Answer(struct {
		demo.Outcome
		ledger.Report
		Ledger   string `json:"ledger"`
		Lineage  string `json:"lineage"`
		Manifest string `json:"manifest"`
	}{outcome, report, l.Location(), picture, sums}, func() {
		a.Printf("The audit: all %s and %s verify.\n\n", app.Counted(report.Events, "event"), app.Counted(report.Objects, "object"))
		a.Fields("lineage", picture, "manifest", sums)
		a.Printf("\nLook around:\n  %s why %s --ledger %s\n", shellword.Quote(os.Args[0]), outcome.Accepted, shellword.Quote(dir))
	})
}

func publishDemo(ctx context.Context, a *app.App, l *ledger.Ledger, result, picture, sums string) error {
	dir := filepath.Dir(sums)
	graph, err := l.Lineage(ctx, ledger.LineageRequest{})
	if err != nil {
		return err
	}
	if err := audit.SaveGraph(ctx, a, graph, picture, lineage.Options{}); err != nil {
		return err
	}
	_, content, err := l.OpenContent(ctx, result)
	if err != nil {
		return err
	}
	defer content.Close()
	text, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "report.txt"), text, 0o666); err != nil {
		return err
	}
	listing, _, err := manifest.Create(ctx, dir, manifest.CreateOptions{Options: manifest.Options{Self: sums, Exclude: []string{".record"}}})
	if err != nil {
		return err
	}
	return os.WriteFile(sums, listing.Format(), 0o666)
}
