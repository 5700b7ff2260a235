package work

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/ops/pipeline"
	"github.com/record/record/internal/workspace"
	"github.com/record/record/ledger"
)

// refFlag is add's --ref. The files after it are recorded by reference or, if none follows it, all of them.
type refFlag struct {
	command *cobra.Command
	given   bool
	from    int      // how many files came before it
	joined  []string // as in --ref=FILE
}

func (f *refFlag) addTo(command *cobra.Command) {
	f.command = command
	command.Flags().VarPF(f, "ref", "", "record the files that follow by their digests alone, as for large or private data").NoOptDefVal = "true"
}

func (*refFlag) Type() string   { return "bool" }
func (*refFlag) String() string { return "false" }

func (f *refFlag) Set(value string) error {
	if value != "true" {
		f.joined = append(f.joined, value)
	} else if !f.given {
		f.given, f.from = true, f.command.Flags().NArg()
	}
	return nil
}

func (f *refFlag) all(args []string) []string { return slices.Concat(args, f.joined) }

// covers reports whether the file at a position in all goes by reference.
func (f *refFlag) covers(i int) bool {
	plain := f.command.Flags().NArg()
	return i >= plain || f.given && (i >= f.from || f.from == plain)
}

// addVersions records files as versions of their paths.
func addVersions(ctx context.Context, a *app.App, l *ledger.Ledger, req ledger.AddRequest, refs *refFlag) (ledger.Submission, error) {
	survey, err := a.Survey(l)
	if err != nil {
		return ledger.Submission{}, err
	}
	added, err := pipeline.Stamp(ctx, survey.Space, req.Files)
	if err == nil {
		err = survey.KeepLineage(ctx, req.Files, len(req.Parents) > 0)
	}
	for i := 0; i < len(req.Files) && err == nil; i++ {
		if refs.covers(i) {
			req.Files[i].Ref, err = contentOf(ctx, survey.Space, req.Files[i])
		}
	}
	if err != nil {
		return ledger.Submission{}, err
	}
	submission, err := l.Add(ctx, req)
	added.Recorded(submission.Artifacts)
	return submission, err
}

func contentOf(ctx context.Context, space *workspace.Workspace, f ledger.File) (*artifact.Content, error) {
	if f.Reader != nil {
		content, err := artifact.Sum(f.Reader)
		return &content, err
	}
	sight, err := space.Look(ctx, space.PlaceOf(f.Path))
	if err == nil && !sight.Present {
		err = app.Usagef("--ref %s: there is no such plain file", f.Path)
	}
	return &sight.Content, err
}
