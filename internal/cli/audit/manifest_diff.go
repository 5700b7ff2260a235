package audit

import (
	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/manifest"
)

func manifestDiffCommand(a *app.App) *cobra.Command {
	var failOnChange bool
	command := &cobra.Command{
		Use:               "diff OLD NEW",
		Short:             "List the files that were added, removed, changed and renamed between two manifests",
		Example:           "  record manifest diff v1/SHA256SUMS v2/SHA256SUMS",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: complete.Args(a, complete.Path, complete.Path),
	}
	command.Flags().BoolVar(&failOnChange, "exit-code", false, "exit with 1 if the manifests differ")
	command.RunE = func(_ *cobra.Command, args []string) error {
		if args[0] == "-" && args[1] == "-" {
			return app.Usagef("stdin can be read only once")
		}
		older, err := readManifest(args[0])
		if err != nil {
			return err
		}
		newer, err := readManifest(args[1])
		if err != nil {
			return err
		}
		d := manifest.Diff(older, newer)
		return app.VerdictOf(!failOnChange || d.Empty(), printManifestDiff(a, d))
	}
	return command
}

func printManifestDiff(a *app.App, d *manifest.Difference) error {
	type change struct {
		manifestEntry
		OldName   string          `json:"old_name,omitzero"`
		OldSHA256 manifest.Digest `json:"old_sha256,omitzero"`
	}
	view := struct {
		Added   []manifestEntry `json:"added"`
		Removed []manifestEntry `json:"removed"`
		Changed []change        `json:"changed"`
		Renamed []change        `json:"renamed"`
	}{Added: manifestEntries(d.Added), Removed: manifestEntries(d.Removed)}
	for _, p := range d.Changed {
		view.Changed = append(view.Changed, change{manifestEntry: manifestEntry{p.New.Name, p.New.Digest}, OldSHA256: p.Old.Digest})
	}
	for _, p := range d.Renamed {
		view.Renamed = append(view.Renamed, change{manifestEntry: manifestEntry{p.New.Name, p.New.Digest}, OldName: p.Old.Name})
	}
	return a.Answer(view, func() {
		for _, e := range d.Added {
			a.Printf("added    %s\n", e.Name)
		}
		for _, e := range d.Removed {
			a.Printf("removed  %s\n", e.Name)
		}
		for _, p := range d.Changed {
			a.Printf("changed  %s\n", p.New.Name)
		}
		for _, p := range d.Renamed {
			a.Printf("renamed  %s -> %s\n", p.Old.Name, p.New.Name)
		}
		if d.Empty() {
			a.Hint("no differences")
		}
	})
}
