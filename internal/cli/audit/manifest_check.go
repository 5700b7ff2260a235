package audit

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/manifest"
)

func manifestCheckCommand(a *app.App) *cobra.Command {
	var opt manifest.CheckOptions
	var dir string
	var quiet bool
	command := &cobra.Command{
		Use:   "check FILE [--dir DIR]",
		Short: "Check files against a list of SHA-256 checksums",
		Long: `Check files against a checksum file from sha256sum, shasum, openssl, certutil or record; - is stdin.
The exit code is 1 if a file is changed or missing, and 2 if a line cannot be read or a name leads
out of the folder. No line is ever skipped.`,
		Example: `  record manifest check results/SHA256SUMS --complete
  record manifest check SHA256SUMS --dir downloads --ignore-missing`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.Path),
		RunE: func(command *cobra.Command, args []string) error {
			return checkManifest(command.Context(), a, args[0], cmp.Or(dir, filepath.Dir(args[0])), opt, quiet)
		},
	}
	flags := command.Flags()
	flags.Var(param.Text(&dir), "dir", "the `folder` that names are relative to (default: the one that holds FILE)")
	flags.BoolVar(&opt.Complete, "complete", false, "also fail on files that are not listed")
	flags.BoolVar(&opt.IgnoreMissing, "ignore-missing", false, "pass over missing files, as long as one file matches")
	flags.BoolVarP(&quiet, "quiet", "q", false, "print nothing for files that match")
	flags.BoolVar(&opt.Strict, "strict", false, "fail on a name that matches only in another Unicode form or separator")
	manifestFlags(a, command, &opt.Options)
	command.Flag("exclude").Usage = "under --complete, allow unlisted files that match this `glob`; repeatable"
	return command
}

type checkedFile struct {
	Name   string          `json:"name"`
	Status manifest.Status `json:"status"`
	Line   int             `json:"line,omitzero"`
	SHA256 manifest.Digest `json:"sha256,omitzero"`
	Actual manifest.Digest `json:"actual,omitzero"`
	File   string          `json:"file,omitzero"`
	Detail string          `json:"detail,omitzero"`
}

func checkManifest(ctx context.Context, a *app.App, path, dir string, opt manifest.CheckOptions, quiet bool) error {
	m, err := readManifest(path)
	if err != nil {
		return err
	}
	if path != "-" {
		opt.Self = path
	}
	report, err := m.Check(ctx, dir, opt)
	if err != nil {
		return manifestError(err)
	}
	var refusal error
	var files []checkedFile
	for _, r := range report.Results {
		if a.JSON {
			files = append(files, checkedFile{r.Name, r.Status, r.Line, r.Digest, r.Actual, r.File, r.Detail})
		}
		if r.Status == manifest.OK && r.Detail != "" {
			a.Hint("warning: %s: %s", r.Name, r.Detail)
		}
		if r.Status == manifest.Ignored && r.Detail != "" {
			a.Hint("warning: %s is missing and was passed over, but %s", r.Name, r.Detail)
		}
		if r.Status == manifest.Outside && refusal == nil {
			refusal = app.Usagef("%s: line %d: %q leads outside %s and was not read; if you trust the manifest, add --allow-outside", path, r.Line, r.Name, dir)
		}
	}
	if m.Signature != "" {
		a.Hint("warning: the %s signature in %s was not checked", m.Signature, path)
	}
	err = a.Answer(struct {
		OK        bool          `json:"ok"`
		Matched   int           `json:"matched"`
		Signature string        `json:"unchecked_signature,omitzero"`
		Files     []checkedFile `json:"files"`
		Skipped   []skippedFile `json:"skipped"`
		app.WithError
	}{report.OK(), report.Count(manifest.OK), m.Signature, files, noteSkipped(a, report.Skipped), app.ErrorMember(refusal)},
		func() { printManifestReport(a, report, quiet) })
	if err = cmp.Or(err, refusal); err != nil || report.OK() {
		return err
	}
	if report.Count(manifest.Missing)+report.Count(manifest.Ignored) == len(m.Entries) {
		a.Advise("no file was verified: no file in %s has a listed name; to look elsewhere: --dir DIR", dir)
	}
	return app.ErrFaults
}

var manifestFaults = []struct {
	status manifest.Status
	words  string
}{
	{manifest.Changed, "changed"},
	{manifest.LineEndings, "differs only in line endings"},
	{manifest.Missing, "missing"},
	{manifest.Unlisted, "unlisted"},
	{manifest.Inexact, "no exact name"},
	{manifest.Outside, "outside the folder"},
	{manifest.Unreadable, "unreadable"},
}

// manifestFault words a result's fault, and gives "" if it has none.
func manifestFault(r manifest.Result) string {
	for _, fault := range manifestFaults {
		if fault.status == r.Status && (r.Detail == "" || r.Status == manifest.Outside) {
			return fault.words
		} else if fault.status == r.Status {
			return fault.words + ": " + r.Detail
		}
	}
	return ""
}

func printManifestReport(a *app.App, report *manifest.Report, quiet bool) {
	for _, r := range report.Results {
		if fault := manifestFault(r); fault != "" {
			a.Printf("%s: FAILED, %s\n", r.Name, fault)
		} else if r.Status == manifest.OK && !quiet {
			a.Printf("%s: OK\n", r.Name)
		}
	}
	summary := []string{fmt.Sprintf("%d files match", report.Count(manifest.OK))}
	if report.Count(manifest.OK) == 1 {
		summary[0] = "1 file matches"
	}
	for _, fault := range manifestFaults {
		if n := report.Count(fault.status); n > 0 {
			summary = append(summary, fmt.Sprintf("%s: %d", fault.words, n))
		}
	}
	if n := report.Count(manifest.Ignored); n > 0 {
		summary = append(summary, fmt.Sprintf("not there, and passed over: %d", n))
	}
	if !report.OK() {
		a.Printf("failed: %s\n", strings.Join(summary, "; "))
	} else if !quiet {
		a.Printf("ok: %s\n", strings.Join(summary, "; "))
	}
}
