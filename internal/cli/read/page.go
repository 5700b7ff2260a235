package read

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/cli/taskpage"
	"github.com/record/record/ledger"
)

const pagesAtOnce = 500

func Page(a *app.App) *cobra.Command {
	var all bool
	var dir string
	command := &cobra.Command{
		Use:   "page NEED | --all -o DIR",
		Short: "Print a need's task page as Markdown",
		Long: `Print a need's task page: its status, owner and question, its results and who verified them, and its
vetoes, handoffs and notes.

With --all, write every page into a folder as task-KIND-SUBJECT.md, and the index who-has-done-x.md.
Files of those names are replaced.`,
		Example:           "  record page n2\n  record page --all -o wiki",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: complete.Args(a, complete.Need),
	}
	command.Flags().BoolVar(&all, "all", false, "write every need's page, and the index")
	command.Flags().VarP(param.Text(&dir), "output", "o", "the `folder` that --all writes into")
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		if all != (dir != "") || all == (len(args) == 1) {
			return app.Usagef("give one need, or else --all and -o DIR")
		}
		if all {
			return writePages(ctx, a, l, dir)
		}
		page, err := l.GetPage(ctx, args[0])
		return a.AnswerUnless(err, page, func() { fmt.Fprint(a.Stdout, taskpage.Markdown(page)) })
	})
	return command
}

// writePages does without fsync, since the pages can always be written again.
func writePages(ctx context.Context, a *app.App, l *ledger.Ledger, dir string) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return app.Usagef("%s is a file; give -o a folder", dir)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	type pageFile struct {
		ID     string `json:"id"`
		Status string `json:"status"`
		Path   string `json:"path"`
	}
	var written []pageFile
	var index taskpage.Index
	for req, more := (ledger.ListPagesRequest{Limit: pagesAtOnce}), true; more; {
		pages, err := l.ListPages(ctx, req)
		if err != nil {
			return err
		}
		for _, page := range pages.Items {
			path := filepath.Join(dir, index.Add(page))
			if err := os.WriteFile(path, []byte(taskpage.Markdown(page)), 0o666); err != nil {
				return err
			}
			written, req.After = append(written, pageFile{page.ID, page.Status, path}), page.ID
		}
		more = pages.Cut
	}
	path := filepath.Join(dir, taskpage.IndexName)
	if err := os.WriteFile(path, []byte(index.Markdown()), 0o666); err != nil {
		return err
	}
	return a.Answer(written, func() { a.Printf("wrote %s, and the index %s\n", app.Counted(len(written), "page"), path) })
}
