package audit

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/text/shellword"
	"github.com/record/record/internal/workspace/gitattr"
	"github.com/record/record/ledger"
)

func Pin(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:   "pin PATH...",
		Short: "Stop git from converting the line endings of files or folders",
		Long: `Add the .gitattributes lines that make git store and check out files byte for byte, so that their
digests hold in every clone. A folder's line also covers files that are added later.`,
		Example:           "  record pin results.csv data/",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: complete.Args(a, complete.Path),
		RunE:              func(command *cobra.Command, args []string) error { return pinFiles(command.Context(), a, args) },
	}
}

func pinFiles(ctx context.Context, a *app.App, paths []string) error {
	for _, path := range paths {
		if err := gitattr.CanPin(path); errors.Is(err, gitattr.ErrNoRepository) {
			return app.Usagef("%s is %v, so git does not convert it; run this again after git init", path, err)
		} else if err != nil {
			return err
		}
	}
	type pinned struct {
		Path  string          `json:"path"`
		Added []gitattr.Added `json:"added"`
	}
	var all []pinned
	var anyAdded bool
	for _, path := range paths {
		added, err := gitattr.Pin(ctx, path)
		if errors.Is(err, gitattr.ErrCannotPin) {
			return app.Usagef("%v", err)
		} else if err != nil {
			return err
		}
		all, anyAdded = append(all, pinned{path, added}), anyAdded || len(added) > 0
	}
	return a.Answer(all, func() {
		for _, p := range all {
			if len(p.Added) == 0 {
				a.Printf("%s is pinned already\n", p.Path)
			}
			for _, added := range p.Added {
				a.Printf("added to %s: %s\n", added.File, added.Line)
			}
		}
		if anyAdded {
			a.Advise("commit .gitattributes; for a file that git has already, first: git add --renormalize PATH")
		}
	})
}

// WarnOfConversions tells of recorded files whose digests a git checkout would break. The files are
// on the record by now, so a git that is missing or fails is no reason to fail.
func WarnOfConversions(ctx context.Context, a *app.App, files []ledger.File) {
	const mostNamed = 10
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.Path
	}
	conversions, _ := gitattr.Conversions(ctx, paths)
	for _, c := range conversions[:min(len(conversions), mostNamed)] {
		where := ""
		if c.WindowsOnly {
			where = " on Windows"
		}
		a.Hint("warning: git would convert the line endings of %s to %s%s (%s), so a checkout would not match its digest; to prevent that: record pin %s",
			c.Path, c.To, where, c.Cause, shellword.Path(c.Path))
	}
	if more := len(conversions) - mostNamed; more > 0 {
		a.Hint("warning: and those of %s; record pin takes a folder too", app.Counted(more, "more file"))
	}
}
