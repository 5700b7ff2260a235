package agents

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/ledger"
)

func toFlag(command *cobra.Command, to *string) {
	command.Flags().StringVar(to, "to", "", "the `addressee`: an actor, or human")
	_ = command.MarkFlagRequired("to")
}

func Ask(a *app.App) *cobra.Command {
	var req ledger.AskRequest
	command := &cobra.Command{
		Use:   "ask --to ACTOR|human TEXT",
		Short: "Ask an actor or a person, without waiting",
		Long: `Put a question, and go on working: the answer comes as mail. A question to a person needs a default,
which stands if there is no answer by the deadline.`,
		Example: `  record ask --to bo "Are you done with session.go?"
  record ask --to human "Drop the v1 API?" --default "keep it" --by 2h`,
		Args: cobra.MinimumNArgs(1),
	}
	toFlag(command, &req.To)
	command.Flags().Var(param.Text(&req.Default), "default", "what stands if no answer comes in time")
	command.Flags().Var(param.Duration(&req.By), "by", "the deadline, from now (default 2h beside --default, else none)")
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		req.Text = strings.Join(args, " ")
		q, err := l.Ask(ctx, req)
		return a.AnswerUnless(err, q, func() {
			if a.Printf("asked %s as %s\n", q.To, q.ID); q.Default != "" {
				a.Printf("from %s on the default stands: %s\n", app.Moment(q.Deadline), q.Default)
			}
		})
	})
	return command
}

func Answer(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:               "answer QUESTION TEXT",
		Short:             "Answer a question",
		Long:              "Answer a question. Once its default stands, the answer is kept and passed on as late, and the exit\ncode is 4.\n\nA question to human can be answered under the asker's own name only at a terminal. Through a server\nit takes a key that is marked as a person's.",
		Example:           `  record answer q16 "Yes, go ahead"`,
		Args:              cobra.MinimumNArgs(2),
		ValidArgsFunction: complete.Args(a, complete.IDOf(complete.OpenQuestions)),
		RunE: a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
			q, refusal := l.Answer(ctx, ledger.AnswerRequest{ID: args[0], Text: strings.Join(args[1:], " "), Person: new(app.IsTerminal(os.Stdin))})
			if q.ID == "" {
				return refusal
			}
			err := a.Answer(struct {
				ledger.Message
				app.WithError
			}{q, app.ErrorMember(refusal)}, func() { a.Printf("sent %s your answer to %s\n", q.From, q.ID) })
			return cmp.Or(refusal, err)
		}),
	}
}

func Tell(a *app.App) *cobra.Command {
	var req ledger.TellRequest
	command := &cobra.Command{
		Use: "tell --to ACTOR|human TEXT", Short: "Send a message that wants no answer",
		Example: `  record tell --to bo "The rename is on main."`, Args: cobra.MinimumNArgs(1),
	}
	toFlag(command, &req.To)
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		req.Text = strings.Join(args, " ")
		m, err := l.Tell(ctx, req)
		return a.AnswerUnless(err, m, func() { a.Printf("told %s, as %s\n", m.To, m.ID) })
	})
	return command
}

func ShowMessage(ctx context.Context, a *app.App, l *ledger.Ledger, id string) error {
	m, err := l.GetMessage(ctx, id)
	return a.AnswerUnless(err, m, func() {
		read := "not yet"
		if m.Read {
			read = app.Moment(m.ReadAt) + " by " + m.ReadBy
		}
		a.Fields(m.Kind, m.ID, "status", m.Status, "from", m.From, "to", m.To, "sent", app.Moment(m.Sent), "read", read, "about", m.About,
			"text", m.Text, "default", m.Default, "deadline", app.Moment(m.Deadline), "answer", m.Answer, "late answer", m.LateAnswer, "answered by", m.AnsweredBy)
	})
}
