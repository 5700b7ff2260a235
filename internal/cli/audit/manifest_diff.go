package audit

import (
	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/manifest"
)

func manifestDiffCommand(a *app.App) *cobra.Command {
	var failOnChange bool
	var algorithm manifest.Algorithm
	command := &cobra.Command{
		Use:               "diff OLD NEW",
		Short:             "List the files that were added, removed, changed and renamed between two manifests",
		Example:           "  record manifest diff v1/SHA256SUMS v2/SHA256SUMS",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: complete.Args(a, complete.Path, complete.Path),
	}
	command.Flags().BoolVar(&failOnChange, "exit-code", false, "exit with 1 if the manifests differ")
	algorithmFlag(command, &algorithm)
	command.RunE = func(_ *cobra.Command, args []string) error {
		if args[0] == "-" && args[1] == "-" {
			return app.Usagef("stdin can be read only once")
		}
		older, err := readManifest(a, args[0], algorithm)
		if err != nil {
			return err
		}
		newer, err := readManifest(a, args[1], algorithm)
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
		OldName    string          `json:"old_name,omitzero"`
		OldSHA256  manifest.Digest `json:"old_sha256,omitzero"`
		OldDigests digestsView     `json:"old_digests,omitzero"`
	}
	changes := func(pairs []manifest.Pair) (views []change) {
		for _, p := range pairs {
			views = append(views, change{manifestEntry: viewEntry(p.New), OldSHA256: p.Old.Digest, OldDigests: viewDigests(p.Old.Checksums)})
		}
		return views
	}
	view := struct {
		Added        []manifestEntry `json:"added"`
		Removed      []manifestEntry `json:"removed"`
		Changed      []change        `json:"changed"`
		Renamed      []change        `json:"renamed"`
		Incomparable []change        `json:"incomparable"`
	}{Added: manifestEntries(d.Added), Removed: manifestEntries(d.Removed), Changed: changes(d.Changed), Incomparable: changes(d.Incomparable)}
	for _, p := range d.Renamed {
		view.Renamed = append(view.Renamed, change{manifestEntry: viewEntry(p.New), OldName: p.Old.Name})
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
		for _, p := range d.Incomparable {
			a.Printf("unknown  %s: %s cannot be compared with %s\n", p.New.Name, hashedAs(p.Old), hashedAs(p.New))
		}
		if d.Empty() {
			a.Hint("no differences")
		}
	})
}

func hashedAs(e manifest.Entry) string {
	if e.Universal {
		return e.All()[0].Algorithm.Title() + " of the text with LF line endings"
	}
	return e.All()[0].Algorithm.Title()
}
