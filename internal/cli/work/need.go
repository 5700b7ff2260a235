// Package work has the commands that share work: posting, claiming and handing in.
package work

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/describe"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/pipeline"
	"github.com/record/record/ledger"
)

func Need(a *app.App) *cobra.Command {
	return app.Family("need", "Post, list and reopen needs", needPostCommand(a), needListCommand(a), needReopenCommand(a))
}

func needListCommand(a *app.App) *cobra.Command {
	var req ledger.ListNeedsRequest
	command := &cobra.Command{
		Use:   "list",
		Short: "List open needs by pressure",
		Long: `List open needs, the one with the most pressure first, with each term of its score:

  pressure = 2·urgency + related + 0.5·depth + 0.2·ln(1 + age in minutes)`,
		Example: "  record need list --kind count\n  record need list --status parked\n  record need list --status all --subject \"words in the README\"\n  record need list --by-kind",
		Args:    cobra.NoArgs,
	}
	command.Flags().StringVar(&req.Status, "status", "open", "only needs in this `status`, or all")
	complete.Suggest(command, "status", "open", "claimed", "held", "parked", "pending", "fulfilled", "contested", "vetoed", "stopped", "all")
	command.Flags().StringArrayVar(&req.Kinds, "kind", nil, "only needs of this `kind`; repeatable")
	command.Flags().Var(param.Text(&req.Subject), "subject", "only needs with this whole `subject`, in any letter case")
	byKind := command.Flags().Bool("by-kind", false, "show one row for each kind: its queue, its oldest need, its failures and lapses")
	command.MarkFlagsMutuallyExclusive("by-kind", "status")
	command.MarkFlagsMutuallyExclusive("by-kind", "subject")
	limit := param.LimitFlag(a, command)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
		if req.Limit = limit(); *byKind {
			return listBacklogs(ctx, a, l, ledger.ListBacklogsRequest{Kinds: req.Kinds, Limit: req.Limit})
		}
		needs, err := l.ListNeeds(ctx, req)
		if err != nil {
			return err
		}
		heading := []string{"ID", "PRESSURE", "= URGENCY", "+ RELATED", "+ DEPTH", "+ AGE", "STATUS", "KIND", "SUBJECT"}
		return app.AnswerTable(a, needs, "no needs to list", heading, func(n ledger.Need) []string {
			return []string{
				n.ID, fmt.Sprintf("%8.2f", n.Pressure), fmt.Sprintf("%9.2f", n.Terms.Urgency), fmt.Sprintf("%9.0f", n.Terms.Related),
				fmt.Sprintf("%7.1f", n.Terms.Depth), fmt.Sprintf("%5.2f", n.Terms.Age), describe.NeedStanding(n), app.Clip(n.Kind), app.Clip(n.Subject),
			}
		})
	})
	return command
}

func listBacklogs(ctx context.Context, a *app.App, l *ledger.Ledger, req ledger.ListBacklogsRequest) error {
	backlogs, err := l.ListBacklogs(ctx, req)
	if err != nil {
		return err
	}
	heading := []string{"KIND", "READY", "OLDEST", "WAITING", "CLAIMED", "PARKED", "FAILURES", "LAPSES"}
	return app.AnswerTable(a, backlogs, "no needs to list", heading, func(b ledger.Backlog) []string {
		oldest := "-"
		if b.Ready > 0 {
			oldest = b.Oldest.Round(time.Second).String()
		}
		return []string{app.Clip(b.Kind), fmt.Sprint(b.Ready), oldest, fmt.Sprint(b.Waiting), fmt.Sprint(b.Claimed), fmt.Sprint(b.Parked), fmt.Sprint(b.Failures), fmt.Sprint(b.Lapses)}
	})
}

func needReopenCommand(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:               "reopen NEED",
		Short:             "Give a parked need a new allowance of attempts",
		Example:           "  record need reopen n8",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.IDOf(complete.Needs("parked"))),
		RunE: a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
			n, err := l.ReopenNeed(ctx, args[0])
			return a.AnswerUnless(err, n, func() { a.Printf("%s is open again, for %s\n", n.ID, app.Counted(n.AttemptsLeft, "attempt")) })
		}),
	}
}

func needPostCommand(a *app.App) *cobra.Command {
	req := ledger.PostNeedRequest{Urgency: op.DefaultUrgency}
	command := &cobra.Command{
		Use:   "post --kind KIND --subject SUBJECT",
		Short: "Say what is missing, for anyone to claim",
		Long: `Post a need, and print its id. Under the token of a mission's claim, the need joins that mission.

Each input is kept as an artifact. A worker is handed it, and it becomes a parent of the result.`,
		Example: `  record need post --kind count --subject "words in the README"
  record need post --kind plot --subject "words by section" --after n8 --urgency 5
  record need post --kind fetch --subject "the tide tables" --unique --in 2h --backoff 10s..1h`,
		Args: cobra.NoArgs,
	}
	flags := command.Flags()
	flags.StringVar(&req.Kind, "kind", "", "its `kind`: the skill that it takes")
	flags.StringVar(&req.Subject, "subject", "", "its `subject`: what it is about")
	flags.Var(param.Count(&req.Urgency), "urgency", "how urgent it is, from 1 to 5")
	flags.Var(param.Text(&req.Parent), "parent", "the `id`, digest or path of the need or artifact that exposed it")
	flags.StringSliceVar(&req.After, "after", nil, "a `need` that must have a result first; repeatable")
	flags.Var(param.Count(&req.Attempts), "attempts", "failed attempts after which it is parked (default 3, or the mission's)")
	flags.BoolVar(&req.Unique, "unique", false, "if an unfinished need has this kind and subject, print its id and post nothing")
	inputs := flags.StringArray("input", nil, "a `file` to work on, - for stdin, or an artifact's id; repeatable")
	flags.Var(param.Time(&req.At), "at", "when it can first be claimed, in UTC unless you give a zone")
	flags.Var(param.Duration(&req.In), "in", "how long from now it can first be claimed")
	flags.Var(param.Backoff(&req.Backoff), "backoff", "the rest after a failed attempt, which doubles from the first time to the second (default 2s..1m)")
	command.MarkFlagsMutuallyExclusive("at", "in")
	token := param.TokenFlag(command)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) (err error) {
		if req.Token = token(); req.Parent != "" {
			if req.Parent, err = a.Resolve(ctx, l, req.Parent); err != nil {
				return err
			}
		}
		if req.Inputs, req.Files, err = inputsOf(ctx, a, l, *inputs); err != nil {
			return err
		}
		n, err := l.PostNeed(ctx, req)
		if err != nil {
			return err
		}
		return printPosted(a, n)
	})
	return command
}

// inputsOf parts what is recorded already from the files to record.
func inputsOf(ctx context.Context, a *app.App, l *ledger.Ledger, args []string) (ids []string, files []ledger.File, err error) {
	var paths []string
	for _, arg := range args {
		if _, err := os.Lstat(arg); err != nil && app.IDLetter(arg) == 'a' {
			ids = append(ids, arg)
		} else {
			paths = append(paths, arg)
		}
	}
	files, err = app.FilesOf(paths)
	// A copy of a tracked file has that file's version as its parent.
	for i := 0; i < len(files) && err == nil; i++ {
		if info, _ := os.Stat(files[i].Path); info == nil || !info.Mode().IsRegular() {
			continue
		}
		var f pipeline.File
		if f, err = a.Version(ctx, l, files[i].Path); f.Recorded() {
			files[i].From = f.ID
		} else {
			files[i].From = f.Replaced()
		}
	}
	return ids, files, err
}

// printPosted prints the bare id, so that a shell can keep it in a variable.
func printPosted(a *app.App, n ledger.Need) error {
	return a.Answer(n, func() {
		a.Printf("%s\n", n.ID)
		if n.Existing {
			a.Advise("%s was there already, and is %s, so nothing was posted", n.ID, describe.NeedStanding(n))
		}
		if n.SameAs != "" {
			a.Advise("%s has the same kind and subject, and is finished; see: record page %[1]s", n.SameAs)
		}
	})
}
