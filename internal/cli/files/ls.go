// Package files has the commands that work on the files of a workspace, and on the steps that make them.
package files

import (
	"context"
	"os"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/describe"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/pipeline"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/workspace"
	"github.com/record/record/ledger"
)

// withPaths makes a RunE whose arguments are files or folders, which it turns into paths. A command
// that only reads the ledger also works outside a workspace, where it takes them as paths already.
func withPaths(a *app.App, needsWorkspace bool, run func(context.Context, *ledger.Ledger, *pipeline.Survey, []string) error) func(*cobra.Command, []string) error {
	return a.WithLedger(onPaths(a, needsWorkspace, run))
}

func onPaths(a *app.App, needsWorkspace bool, run func(context.Context, *ledger.Ledger, *pipeline.Survey, []string) error) func(context.Context, *ledger.Ledger, []string) error {
	return func(ctx context.Context, l *ledger.Ledger, args []string) error {
		survey, err := a.Survey(l)
		if err == nil && needsWorkspace {
			err = survey.Space.Require()
		}
		paths := make([]string, len(args))
		for i := 0; i < len(args) && err == nil; i++ {
			var inside bool
			if paths[i], inside = app.PathOf(survey.Space, args[i]); !inside {
				err = app.Usagef("%q is not in the workspace, so it has no path and no versions", args[i])
			}
		}
		if err != nil {
			return err
		}
		return run(ctx, l, survey, paths)
	}
}

// A fileRow is a file with the status and the marks of its version.
type fileRow struct {
	pipeline.File
	steps.Standing
}

func rowsOf(ctx context.Context, l *ledger.Ledger, files []pipeline.File, limit int) (rows ledger.List[fileRow], err error) {
	if rows.Cut = limit > 0 && len(files) > limit; rows.Cut {
		files = files[:limit]
	}
	for batch := range slices.Chunk(files, pipeline.Batch) {
		var req steps.IDs
		for _, f := range batch {
			req.IDs = append(req.IDs, f.ID)
		}
		standings, err := steps.GetStandings.Call(ctx, (*op.Handle)(l), req)
		if err != nil {
			return rows, err
		}
		for i, standing := range standings {
			rows.Items = append(rows.Items, fileRow{batch[i], standing})
		}
	}
	return rows, op.CheckLimit(limit)
}

// remarkable is the state, with what else a reader should know.
func (r fileRow) remarkable() string {
	words := []string{r.State}
	if r.Status != "accepted" && r.Status != "partial" {
		words = append(words, r.Status)
	}
	return app.Listed(append(words, r.Marks...))
}

func shownAll(space *workspace.Workspace, places []string) string {
	const named = 3
	var shown []string
	for _, place := range places[:min(len(places), named)] {
		shown = append(shown, space.Shown(place))
	}
	if len(places) > named {
		shown = append(shown, "…")
	}
	return app.Listed(shown)
}

func List(a *app.App) *cobra.Command {
	command := &cobra.Command{
		Use:   "ls [DIR]",
		Short: "List the recorded files, and how each stands",
		Long: `List the paths that have versions, in the whole workspace or in one folder. Each is current, stale
(its step would now read something else), modified (its bytes are no recorded version) or missing.`,
		Example:           "  record ls\n  record ls . --json",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: complete.Args(a, complete.Folder),
	}
	limit := param.LimitFlag(a, command)
	command.RunE = withPaths(a, false, func(ctx context.Context, l *ledger.Ledger, survey *pipeline.Survey, paths []string) error {
		folder := append(paths, ".")[0]
		files, err := survey.Under(ctx, folder, false)
		if _, absent := os.Stat(survey.Space.FileOf(folder)); err == nil && len(files) == 0 && absent != nil {
			_, err = survey.Named(ctx, folder)
		}
		if err != nil {
			return err
		}
		rows, err := rowsOf(ctx, l, files, limit())
		if err != nil {
			return err
		}
		return app.AnswerTable(a, rows, "no file is recorded here; to record some: record run, or record add",
			[]string{"STATE", "ID", "PATH"}, func(f fileRow) []string { return []string{f.remarkable(), f.ID, survey.Space.Shown(f.Path)} })
	})
	return command
}

func Stale(a *app.App) *cobra.Command {
	command := &cobra.Command{
		Use:   "stale [PATH...]",
		Short: "List the outputs whose inputs have changed",
		Long: `List the outputs whose steps would now read something else, each with the changed files at the root
of it. The exit code is 1 if there are any. With no paths, files that the workspace lacks are passed
over.`,
		Example:           "  record stale\n  record stale raw.csv --json",
		ValidArgsFunction: complete.Args(a, complete.Path),
	}
	limit := param.LimitFlag(a, command)
	command.RunE = withPaths(a, true, func(ctx context.Context, l *ledger.Ledger, survey *pipeline.Survey, paths []string) error {
		files, err := survey.Outputs(ctx, paths)
		if err != nil {
			return err
		}
		files = slices.DeleteFunc(files, func(f pipeline.File) bool { return !f.Outdated() })
		rows, err := rowsOf(ctx, l, files, limit())
		if err != nil {
			return err
		}
		err = app.AnswerTable(a, rows, "nothing is stale", []string{"STATE", "PATH", "BECAUSE"}, func(f fileRow) []string {
			return []string{f.remarkable(), survey.Space.Shown(f.Path), shownAll(survey.Space, f.Because)}
		})
		if len(files) > 0 && !a.JSON {
			a.Advise("to bring them up to date: record rerun")
		}
		return app.VerdictOf(len(files) == 0, err)
	})
	return command
}

type historyRow struct {
	steps.PastVersion
	Current bool `json:"current"`
}

func History(a *app.App) *cobra.Command {
	command := &cobra.Command{
		Use:               "history PATH",
		Short:             "List the versions of a file, newest first",
		Long:              "List the versions of a path, newest first. A star marks the current one; a modified file has none.\nPATH may also be the name of an imported dataset.",
		Example:           "  record history raw.csv",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.Path),
	}
	limit := param.LimitFlag(a, command)
	ofPath := onPaths(a, false, func(ctx context.Context, l *ledger.Ledger, survey *pipeline.Survey, paths []string) error {
		versions, err := l.History(ctx, ledger.HistoryRequest{Path: paths[0], Limit: limit()})
		if err != nil {
			return err
		}
		now, err := survey.Versions(ctx, paths)
		if err != nil {
			return err
		}
		f, rows := now[0], ledger.List[historyRow]{Cut: versions.Cut}
		for _, v := range versions.Items {
			rows.Items = append(rows.Items, historyRow{v, v.ID == f.ID && f.State != pipeline.Modified && !f.Several})
		}
		err = app.AnswerTable(a, rows, "", []string{"", "ID", "RECORDED", "BY", "SIZE", "SHA256", "STATUS", "FROM"}, func(v historyRow) []string {
			return []string{
				map[bool]string{true: "*"}[v.Current], v.ID, app.Moment(v.Time), app.Clip(v.Actor), humanize.IBytes(uint64(v.Size)),
				v.SHA256.String()[:12], describe.ArtifactStanding(v.Artifact) + whyNotKept(v.Artifact), app.Clip(origin(ctx, survey, v.PastVersion)),
			}
		})
		if f.State == pipeline.Modified && !a.JSON {
			a.Advise("%s is modified: its bytes are none of these", survey.Space.Shown(f.Path))
		}
		return err
	})
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		if f, err := a.Version(ctx, l, args[0]); err == nil && f.State == "" && app.IsDataset(ctx, l, args[0]) {
			return datasetHistory(ctx, a, l, ledger.HistoryRequest{Path: args[0], Limit: limit()})
		}
		return ofPath(ctx, l, args)
	})
	return command
}

// whyNotKept tells the versions that restore cannot bring back.
func whyNotKept(f ledger.Artifact) string {
	switch {
	case f.Redacted:
		return " (redacted)"
	case f.Dropped:
		return " (dropped)"
	case f.Unstored:
		return " (by reference)"
	}
	return ""
}

// datasetHistory lists versions by their runs. Their bytes are only those of events, so it shows nothing of those.
func datasetHistory(ctx context.Context, a *app.App, l *ledger.Ledger, req ledger.HistoryRequest) error {
	versions, err := l.History(ctx, req)
	if err != nil {
		return err
	}
	rows := ledger.List[historyRow]{Cut: versions.Cut}
	for i, v := range versions.Items {
		rows.Items = append(rows.Items, historyRow{v, i == 0})
	}
	return app.AnswerTable(a, rows, "", []string{"", "ID", "WRITTEN", "STATUS", "FROM"}, func(v historyRow) []string {
		written, from := v.Attrs["source_time"], app.Clip(v.Subject)
		switch {
		case v.Attrs["declared"] != "":
			from += " (declared)"
		case v.Attrs["running"] != "":
			from += " (running)"
		case v.Inputs == "" && len(v.Parents) == 0 && v.Subject == v.Name:
			written, from = "before "+written, "no known job"
		}
		return []string{map[bool]string{true: "*"}[v.Current], v.ID, written, describe.ArtifactStanding(v.Artifact), from}
	})
}

// origin says in a few words where a version came from.
func origin(ctx context.Context, survey *pipeline.Survey, v steps.PastVersion) string {
	if v.Step != "" {
		if r, err := survey.Recipe(ctx, v.Step); err == nil {
			return r.Line()
		}
	} else if v.EditOf != "" {
		return "an edit by hand"
	}
	return v.Subject
}
