package agents

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/agent/planfile"
	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/ledger"
)

func Agree(a *app.App) *cobra.Command {
	return app.Family("agree", "Settle who does what, and in which order",
		agreeProposeCommand(a), agreeAmendCommand(a), agreeAcceptCommand(a), agreeDeclineCommand(a),
		agreeShowCommand(a), agreeListCommand(a), agreeDeliverCommand(a))
}

const planHelp = `A plan is YAML or JSON:

  text: Rename the session type first, then add logout on top.
  window: 2h                # for accepting and for delivering
  on_lease_expiry: recover  # then anyone may deliver what is left; or release, or escalate
  target_branch: main       # optional
  commitments:
    - {id: rename, owner: ana, text: Rename Session to Login}
    - {id: logout, owner: bo, text: Add logout, depends_on: [rename]}`

func planFlags(command *cobra.Command, accept *bool) *string {
	command.Flags().BoolVar(accept, "accept", false, "accept this version in the same step")
	return command.Flags().StringP("file", "f", "", "the plan's `file`; - is stdin")
}

func readPlan(path string) (ledger.Plan, error) {
	var text io.Reader
	if path == "-" {
		text, path = app.StdinUntilSignal(), "stdin"
	} else {
		file, err := app.OpenUntilSignal(path)
		if err != nil {
			return ledger.Plan{}, app.Usagef("cannot read the plan: %v", err)
		}
		defer file.Close()
		text = file
	}
	plan, err := planfile.Read(text)
	if err != nil {
		return plan, app.Usagef("%s: %v", path, err)
	}
	return plan, nil
}

// negotiate makes a command's RunE from a step that returns the agreement as it then stands.
func negotiate(a *app.App, step func(context.Context, *ledger.Ledger, []string) (ledger.Agreement, error)) func(*cobra.Command, []string) error {
	return a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		g, err := step(ctx, l, args)
		if err != nil {
			return err
		}
		return printAgreement(a, g, l.Actor())
	})
}

func agreeProposeCommand(a *app.App) *cobra.Command {
	var req ledger.ProposeAgreementRequest
	command := &cobra.Command{
		Use:     "propose --with ACTOR... -f PLAN",
		Short:   "Propose a plan to other actors",
		Long:    "Propose a plan. It binds once every party has accepted it, you too.\n\n" + planHelp,
		Example: "  record agree propose --with bo -f plan.yaml --accept",
	}
	command.Flags().StringArrayVar(&req.With, "with", nil, "another `actor` who is a party; repeatable")
	path := planFlags(command, &req.Accept)
	_ = command.MarkFlagRequired("with")
	_ = command.MarkFlagRequired("file")
	command.RunE = negotiate(a, func(ctx context.Context, l *ledger.Ledger, args []string) (g ledger.Agreement, err error) {
		req.With = append(req.With, args...)
		if req.Plan, err = readPlan(*path); err == nil {
			err = inCheckout(ctx, l, &req)
		}
		if err != nil {
			return g, err
		}
		return l.ProposeAgreement(ctx, req)
	})
	return command
}

func agreeAmendCommand(a *app.App) *cobra.Command {
	var req ledger.AmendAgreementRequest
	command := &cobra.Command{
		Use:   "amend AGREEMENT [-f PLAN] [--window 2h] [--commit NAME=SHA]",
		Short: "Counter with another plan, or open a new window",
		Long: "Make a new version, which every party must accept afresh. A version that all had accepted stays in\nforce until then.\n\n" +
			planHelp,
		Example:           "  record agree amend g16 -f plan.yaml --accept\n  record agree amend g16 --window 1h",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.IDOf(complete.Agreements("proposed", "declined", "active", "lapsed"))),
	}
	path := planFlags(command, &req.Accept)
	command.Flags().Var(param.Duration(&req.Window), "window", "a new window, from now")
	newestVersionFlag(command, &req.Version)
	command.Flags().StringToStringVar(&req.Commits, "commit", nil, "a `commit` from before the agreement that may deliver a commitment, as NAME=SHA")
	command.MarkFlagsOneRequired("file", "window", "commit")
	command.RunE = negotiate(a, func(ctx context.Context, l *ledger.Ledger, args []string) (ledger.Agreement, error) {
		if req.ID = args[0]; command.Flags().Changed("file") {
			plan, err := readPlan(*path)
			if err != nil {
				return ledger.Agreement{}, err
			}
			req.Plan = &plan
		}
		if err := inCheckout(ctx, l, &req); err != nil {
			return ledger.Agreement{}, err
		}
		return l.AmendAgreement(ctx, req)
	})
	return command
}

func newestVersionFlag(command *cobra.Command, version *int) {
	command.Flags().Var(param.Count(version), "version", "refuse unless this is still the newest version")
}

func agreeAcceptCommand(a *app.App) *cobra.Command {
	var req ledger.AcceptAgreementRequest
	command := &cobra.Command{
		Use: "accept AGREEMENT --version N", Short: "Accept the version that you have read",
		Long:    "Accept the newest version. With the last acceptance the commitments become needs, reserved for their\nowners.",
		Example: "  record agree accept g16 --version 1", Args: cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.IDOf(complete.Agreements("proposed"))),
	}
	command.Flags().Var(param.Count(&req.Version), "version", "the version that you have read")
	_ = command.MarkFlagRequired("version")
	command.RunE = negotiate(a, func(ctx context.Context, l *ledger.Ledger, args []string) (ledger.Agreement, error) {
		req.ID = args[0]
		return l.AcceptAgreement(ctx, req)
	})
	return command
}

func agreeDeclineCommand(a *app.App) *cobra.Command {
	var req ledger.DeclineAgreementRequest
	command := &cobra.Command{
		Use: "decline AGREEMENT", Short: "Say no to the version on offer",
		Example: `  record agree decline g16 --reason "I need session.go first"`, Args: cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.IDOf(complete.Agreements("proposed"))),
	}
	param.ReasonFlag(command, &req.Reason)
	newestVersionFlag(command, &req.Version)
	command.RunE = negotiate(a, func(ctx context.Context, l *ledger.Ledger, args []string) (ledger.Agreement, error) {
		req.ID = args[0]
		return l.DeclineAgreement(ctx, req)
	})
	return command
}

func agreeDeliverCommand(a *app.App) *cobra.Command {
	var req ledger.DeliverCommitmentRequest
	command := &cobra.Command{
		Use:   "deliver COMMITMENT --commit SHA",
		Short: "Deliver a commitment with a commit on the target branch",
		Long: `Check that a commit is on the plan's target branch, then claim the commitment's need and submit the
commit as its result. A commitment is named by its id in the plan, as g9/rename, or by its need.

A commit that was on the branch before the agreement is refused, unless all the parties have
accepted it: see record agree amend --commit.`,
		Example:           "  record agree deliver rename --commit HEAD",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.IDOf(complete.Commitments)),
	}
	command.Flags().Var(param.Text(&req.Commit), "commit", "the `commit`, in any spelling that git takes")
	_ = command.MarkFlagRequired("commit")
	command.RunE = a.WithLedger(func(ctx context.Context, l *ledger.Ledger, args []string) error {
		req.Commitment = args[0]
		if err := inCheckout(ctx, l, &req); err != nil {
			return err
		}
		d, err := l.DeliverCommitment(ctx, req)
		return a.AnswerUnless(err, d, func() {
			a.Printf("delivered %s/%s (%s) as %.12s on %s; the evidence is %s\n", d.Agreement, d.ID, d.Need, d.Commit, d.TargetBranch, d.Evidence)
			app.Section(a, "ready now", d.Ready, commitmentRow)
		})
	})
	return command
}
