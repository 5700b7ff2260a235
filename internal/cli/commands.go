package cli

import (
	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/agents"
	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/audit"
	"github.com/record/record/internal/cli/contest"
	"github.com/record/record/internal/cli/files"
	"github.com/record/record/internal/cli/keep"
	"github.com/record/record/internal/cli/missions"
	"github.com/record/record/internal/cli/read"
	"github.com/record/record/internal/cli/work"
)

type builder func(*app.App) *cobra.Command

// A group is a part of record --help, which gives the everyday commands a line each and only names
// the others, so that it fits a screen.
type group struct {
	title    string
	everyday []string
	commands []builder
}

// groups lists every command, in the order of record --help.
func groups() []group {
	return []group{
		{"Files and steps", []string{"run", "stale", "rerun"}, []builder{
			files.Run, files.Stale, files.Rerun, files.Diff, files.History, files.List, files.Restore, files.Pull,
		}},
		{"Audit, lineage and manifests", []string{"verify", "lineage", "why", "release"}, []builder{
			audit.Verify, audit.Checkpoint, audit.Lineage, audit.Why, audit.Impact, audit.Manifest,
			audit.Release, audit.Import, audit.Pin, audit.Prove,
		}},
		{"Share work", []string{"add", "need", "claim", "submit"}, []builder{
			work.Add, work.Need, work.Claim, work.Submit, work.Renew, work.Resume, work.Unclaim,
		}},
		{"Read the ledger", []string{"status", "show"}, []builder{
			read.Status, read.Show, read.Cat, read.Log, read.Page, read.Search,
		}},
		{"Contest results", nil, []builder{
			contest.Confirm, contest.Dispute, contest.Fork, contest.Graft, contest.Handoff, contest.Hold, contest.Merge,
			contest.Note, contest.Prune, contest.Resolve, contest.Stop, contest.Unhold, contest.Unveto, contest.Veto,
		}},
		{"Workers and missions", nil, []builder{
			missions.Gate, missions.Mission, missions.Spend, missions.Work,
		}},
		{"Coding agents", nil, []builder{
			agents.Agree, agents.Answer, agents.Ask, agents.Hook, agents.Inbox, agents.MCP, agents.Prime,
			agents.Scope, agents.Tell, agents.Wait, agents.Who,
		}},
		{"Keep a ledger", nil, []builder{
			keep.Call, keep.Completion, keep.Copy, keep.Demo, keep.Doctor, keep.DU, keep.GC, helpCommand, keep.Init, keep.Key,
			keep.Redact, keep.Repair, keep.Serve, keep.Trust, keep.Upgrade, keep.Version, keep.Witness,
		}},
	}
}
