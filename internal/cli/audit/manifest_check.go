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
	var algorithm manifest.Algorithm
	command := &cobra.Command{
		Use:   "check FILE [--dir DIR]",
		Short: "Check files against a list of checksums, or check a BagIt bag",
		Long: `Check files against a checksum file from record, sha256sum, b3sum and their kin, openssl, certutil,
PowerShell or Debian; - is stdin. For a BagIt bag, give its folder or one of its manifests.
The exit code is 1 if a file is changed or missing, and 2 if a line cannot be read or a name leads
out of the folder. No line is ever skipped.`,
		Example: `  record manifest check results/SHA256SUMS --complete
  record manifest check SHA256SUMS --dir downloads --ignore-missing`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.Path),
		RunE: func(command *cobra.Command, args []string) error {
			path, home := args[0], filepath.Dir(args[0])
			if bag, isBag := manifest.BagOf(path); isBag && path != "-" && (dir == "" || isFolder(path) || sameFolder(dir, bag)) {
				path, home = bag, bag
			}
			m, err := readManifest(a, path, algorithm)
			if err != nil {
				return err
			}
			return checkManifest(command.Context(), a, m, path, cmp.Or(dir, home), opt, quiet)
		},
	}
	flags := command.Flags()
	flags.Var(param.Text(&dir), "dir", "the `folder` that names are relative to (default: the one that holds FILE)")
	flags.BoolVar(&opt.Complete, "complete", false, "also fail on files that are not listed")
	flags.BoolVar(&opt.IgnoreMissing, "ignore-missing", false, "pass over missing files, as long as one file matches")
	flags.BoolVarP(&quiet, "quiet", "q", false, "print nothing for files that match")
	flags.BoolVar(&opt.Strict, "strict", false, "fail on a name that matches only in another Unicode form or separator")
	algorithmFlag(command, &algorithm)
	manifestFlags(a, command, &opt.Options)
	command.Flag("exclude").Usage = "under --complete, allow unlisted files that match this `glob`; repeatable"
	return command
}

type checkedFile struct {
	Name          string          `json:"name"`
	Status        manifest.Status `json:"status"`
	Line          int             `json:"line,omitzero"`
	SHA256        manifest.Digest `json:"sha256,omitzero"`
	Actual        manifest.Digest `json:"actual,omitzero"`
	Digests       digestsView     `json:"digests,omitzero"`
	ActualDigests digestsView     `json:"actual_digests,omitzero"`
	File          string          `json:"file,omitzero"`
	Detail        string          `json:"detail,omitzero"`
}

func checkManifest(ctx context.Context, a *app.App, m *manifest.Manifest, path, dir string, opt manifest.CheckOptions, quiet bool) error {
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
			files = append(files, checkedFile{r.Name, r.Status, r.Line, r.Digest, r.Actual, viewDigests(r.Checksums), viewDigests(r.Found), r.File, r.Detail})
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
		OK        bool                 `json:"ok"`
		Matched   int                  `json:"matched"`
		Signature string               `json:"unchecked_signature,omitzero"`
		Files     []checkedFile        `json:"files"`
		Skipped   []skippedFile        `json:"skipped"`
		Others    []manifest.Algorithm `json:"other_algorithms,omitzero"`
		app.WithError
	}{report.OK(), report.Count(manifest.OK), m.Signature, files, noteSkipped(a, report.Skipped), report.Others, app.ErrorMember(refusal)},
		func() { printManifestReport(a, report, quiet) })
	if err = cmp.Or(err, refusal); err != nil || report.OK() {
		return err
	}
	if report.Count(manifest.Missing)+report.Count(manifest.Ignored) == len(report.Results)-report.Count(manifest.Unlisted) {
		a.Advise("no file was verified: no file in %s has a listed name; to look elsewhere: --dir DIR", dir)
	}
	if report.OtherFits {
		a.Advise("every file mismatches, but a digest fits as %s; to check the list that way: --algorithm %s", report.Others[0].Title(), report.Others[0])
	} else if len(report.Others) > 0 {
		a.Advise("every file mismatches; if the list is of another algorithm, name it, as in: --algorithm %s", report.Others[0])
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
