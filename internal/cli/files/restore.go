package files

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/pipeline"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/text/shellword"
	"github.com/record/record/internal/workspace"
	"github.com/record/record/ledger"
)

type restoreRow struct {
	fileRow
	Restored bool `json:"restored"` // false if the file was that version already
}

func Restore(a *app.App) *cobra.Command {
	var version string
	var force bool
	command := &cobra.Command{
		Use:   "restore PATH... [--version ID]",
		Short: "Bring back a version of a file",
		Long: `Bring back the bytes and the executable bit of a file, or of each file in a folder. The default is
the current version: the newest for a missing file, and for a modified one the version that it
replaced. Bytes that the ledger could not give back are overwritten only with --force.`,
		Example:           "  record restore raw.csv\n  record restore raw.csv --version a4 --force",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: complete.Args(a, complete.Path),
	}
	command.Flags().Var(param.Text(&version), "version", "the `artifact` to restore, as record history lists them")
	command.Flags().BoolVar(&force, "force", false, "overwrite bytes that are not recorded")
	command.RunE = withPaths(a, true, func(ctx context.Context, l *ledger.Ledger, survey *pipeline.Survey, paths []string) error {
		files, err := filesToRestore(ctx, a, l, survey, paths, version)
		if err != nil {
			return err
		}
		// Nothing is touched unless all of it can be done.
		listed, err := rowsOf(ctx, l, files, 0)
		if err != nil {
			return err
		}
		rows := make([]restoreRow, len(files))
		for i, f := range listed.Items {
			if rows[i], err = planRestore(ctx, a, l, survey.Space, f, force); err != nil {
				return err
			}
		}
		for i, row := range rows {
			if rows[i].State, rows[i].Because = "", nil; row.Restored { // those were from before
				if err := pipeline.Restore(ctx, (*op.Handle)(l), survey.Space, row.Path, row.ID); err != nil {
					return err
				}
			}
		}
		return a.Answer(rows, func() {
			for _, row := range rows {
				if row.Restored {
					a.Printf("restored %s to %s\n", survey.Space.Shown(row.Path), row.ID)
				} else if len(rows) == 1 {
					a.Printf("%s is %s already; for other versions: record history %s\n", survey.Space.Shown(row.Path), row.ID, shellword.Path(survey.Space.Shown(row.Path)))
				}
			}
		})
	})
	return command
}

// filesToRestore returns each file with the id that it is to have.
func filesToRestore(ctx context.Context, a *app.App, l *ledger.Ledger, survey *pipeline.Survey, paths []string, version string) (all []pipeline.File, err error) {
	if version == "" {
		for _, path := range paths {
			files, err := survey.Named(ctx, path)
			if err != nil {
				return nil, err
			}
			all = append(all, files...)
		}
		return withoutDeparted(ctx, a, survey, all, paths)
	}
	if len(paths) > 1 {
		return nil, app.Usagef("--version names the version of one file, so give one path")
	}
	if all, err = survey.Versions(ctx, paths); err != nil {
		return nil, err
	}
	// Versions with equal bytes share a digest, and any of them will do.
	wanted, err := results.Locate.Call(ctx, (*op.Handle)(l), op.ID{ID: version})
	if err == nil && wanted.Path != "" && wanted.Path != paths[0] && app.IDLetter(version) != 0 {
		err = app.Usagef("%s is a version of %s, not of %s; to copy it there: record cat %[1]s", wanted.ID, wanted.Path, paths[0])
	}
	all[0].ID, all[0].Several = wanted.ID, false
	return all, err
}

// withoutDeparted lets the files that have left an input folder stay away, unless they are named.
func withoutDeparted(ctx context.Context, a *app.App, survey *pipeline.Survey, files []pipeline.File, named []string) ([]pipeline.File, error) {
	isNamed := map[string]bool{}
	for _, path := range named {
		isNamed[path] = true
	}
	departed, err := survey.Departed(ctx, slices.DeleteFunc(slices.Clone(files), func(f pipeline.File) bool { return isNamed[f.Path] }))
	return slices.DeleteFunc(files, func(f pipeline.File) bool {
		if departed[f.Path] {
			a.Hint("left out %s, which was gone when a step last read its folder; name it to restore it", survey.Space.Shown(f.Path))
		}
		return departed[f.Path]
	}), err
}

func planRestore(ctx context.Context, a *app.App, l *ledger.Ledger, space *workspace.Workspace, f fileRow, force bool) (restoreRow, error) {
	row, shown, now := restoreRow{fileRow: f}, space.Shown(f.Path), f.Sight
	if f.Several {
		return row, apierr.New(ledger.BadInput, "ambiguous", "%s is a result of several needs; choose one with --version, from: record history %s", shown, shellword.Path(shown))
	}
	sameMode := func(executable bool) bool { return executable == now.Stamp.Executable || !workspace.KnowsExecutable }
	if f.Recorded() && f.Version.ID == f.ID && sameMode(f.Version.Executable) {
		return row, nil
	}
	wanted, err := results.Locate.Call(ctx, (*op.Handle)(l), op.ID{ID: f.ID})
	if err != nil {
		return row, fmt.Errorf("%s: %w", shown, err)
	}
	if marks := wanted.Marks(); len(marks) > 0 {
		a.Hint("warning: %s is %s", wanted.ID, app.Listed(marks))
	}
	sameBytes := now.Present && now.Content == wanted.Content
	if row.Restored = !sameBytes || !sameMode(wanted.Executable); !now.Present || sameBytes || force {
		return row, nil
	}
	stored, err := pipeline.IsStored(ctx, (*op.Handle)(l), now.Content.Digest)
	if err == nil && !stored {
		err = apierr.New(ledger.Refused, pipeline.Modified, "the ledger does not have the bytes that %s holds now; keep them with record add, or overwrite them with --force", shown)
	}
	return row, err
}
