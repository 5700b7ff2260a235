package cli

import (
	"github.com/spf13/cobra"

	"github.com/record/record/manifest"
)

func manifestDiffCommand(a *app) *cobra.Command {
	var failOnChange bool
	command := &cobra.Command{
		Use:               "diff OLD NEW",
		Short:             "List the files that were added, removed, changed and renamed between two manifests",
		Example:           "  record manifest diff v1/SHA256SUMS v2/SHA256SUMS",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: a.completeArgs(aPath, aPath),
	}
	command.Flags().BoolVar(&failOnChange, "exit-code", false, "exit with 1 if the manifests differ")
	command.RunE = func(_ *cobra.Command, args []string) error {
		if args[0] == "-" && args[1] == "-" {
			return usagef("stdin can be read only once")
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
		return verdictOf(!failOnChange || d.Empty(), a.printManifestDiff(d))
	}
	return command
}

func (a *app) printManifestDiff(d *manifest.Difference) error {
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
	return a.answer(view, func() {
		for _, e := range d.Added {
			a.printf("added    %s\n", e.Name)
		}
		for _, e := range d.Removed {
			a.printf("removed  %s\n", e.Name)
		}
		for _, p := range d.Changed {
			a.printf("changed  %s\n", p.New.Name)
		}
		for _, p := range d.Renamed {
			a.printf("renamed  %s -> %s\n", p.Old.Name, p.New.Name)
		}
		if d.Empty() {
			a.hint("no differences")
		}
	})
}
