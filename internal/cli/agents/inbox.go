package agents

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/ledger"
)

func Inbox(a *app.App) *cobra.Command {
	var req ledger.InboxRequest
	command := &cobra.Command{
		Use:     "inbox",
		Short:   "Read your mail",
		Long:    "Show unread mail and the questions that await your answer, and mark them as read.",
		Example: "  record inbox\n  record inbox --human\n  record inbox --sent",
		Args:    cobra.NoArgs,
	}
	flags := command.Flags()
	flags.BoolVar(&req.Human, "human", false, "the mail for people, in place of your own")
	flags.BoolVar(&req.All, "all", false, "all that came, newest first")
	flags.BoolVar(&req.Sent, "sent", false, "what you sent, and whether it was read")
	peek := flags.Bool("peek", false, "write nothing: leave the mail unread")
	command.MarkFlagsMutuallyExclusive("sent", "human")
	limit := param.LimitFlag(a, command)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
		req.Limit = limit()
		// This brings in word of defaults and lapses. Mail can be read even where it fails.
		writable := !*peek && checkIn(ctx, a, l, nil)
		mail, err := l.Inbox(ctx, req)
		if err != nil {
			return err
		}
		if err = app.AnswerList(a, mail, func() { printMail(a, mail.Items) }); err == nil {
			err = a.Stdout.Flush()
		}
		if err == nil && writable && !req.Sent {
			MarkRead(ctx, a, l, mail.Items)
		}
		return err
	})
	return command
}

// checkIn is for commands whose own work is to read, and so does not fail them.
func checkIn(ctx context.Context, a *app.App, l *ledger.Ledger, read []string) bool {
	_, err := l.Once("").CheckIn(ctx, ledger.CheckInRequest{Read: read})
	if err != nil {
		a.Hint("not recorded that you were here: %v", err)
	}
	return err == nil
}

func MarkRead(ctx context.Context, a *app.App, l *ledger.Ledger, mail []ledger.Message) {
	var unread []string
	for _, m := range mail {
		if !m.Read {
			unread = append(unread, m.ID)
		}
	}
	if len(unread) > 0 {
		checkIn(ctx, a, l, unread)
	}
}

func printMail(a *app.App, mail []ledger.Message) {
	if len(mail) == 0 {
		a.Hint("no mail")
	}
	for i, m := range mail {
		if i > 0 {
			a.Printf("\n")
		}
		a.Printf("%s  %s  from %s to %s  %s\n", m.ID, mailStanding(m), m.From, m.To, app.Moment(m.Sent))
		if m.Question != "" {
			a.Printf("  on %s: %s\n", m.About, app.Clip(m.Question))
		}
		a.Quote(m.Text)
		switch {
		case m.Answer != "":
			a.Printf("  %s: %s\n", m.Status, m.Answer)
		case m.Default != "":
			a.Printf("  unless answered by %s (record answer %s TEXT): %s\n", app.Moment(m.Deadline), m.ID, m.Default)
		case m.Kind == "question":
			a.Printf("  awaits: record answer %s TEXT\n", m.ID)
		}
	}
}

func mailStanding(m ledger.Message) string {
	switch {
	case m.Kind == "question" && m.Read:
		return m.Status + " question, read"
	case m.Kind == "question":
		return m.Status + " question, unread"
	case m.Kind == "default":
		return "the default stands, " + m.Status
	case m.Late:
		return "late answer, " + m.Status
	}
	return m.Kind + ", " + m.Status
}

func Who(a *app.App) *cobra.Command {
	command := &cobra.Command{
		Use:     "who",
		Short:   "List the actors, and who is present",
		Long:    "List every actor that has written to the ledger. One is present for five minutes after its last\nevent; mail reaches the others too.",
		Example: "  record who",
		Args:    cobra.NoArgs,
	}
	limit := param.LimitFlag(a, command)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, _ []string) error {
		actors, err := l.Who(ctx, ledger.WhoRequest{Limit: limit()})
		if err != nil {
			return err
		}
		return app.AnswerList(a, actors, func() {
			rows := [][]string{{"ACTOR", "STATUS", "LAST SEEN", "SCOPES", "CLAIMS"}}
			for _, p := range actors.Items {
				rows = append(rows, []string{p.Actor, p.Status, app.Moment(p.LastSeen), app.Clip(app.Listed(p.Scopes)), app.Clip(app.Listed(p.Claims))})
			}
			a.Table(rows)
			a.Advise("you are %s", l.Actor())
		})
	})
	return command
}
