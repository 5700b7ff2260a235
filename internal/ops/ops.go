// Package ops lists the operations. Each package below it has those of one subject.
package ops

import (
	"context"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/record/record/internal/ops/agreements"
	"github.com/record/record/internal/ops/claims"
	"github.com/record/record/internal/ops/contests"
	"github.com/record/record/internal/ops/grants"
	"github.com/record/record/internal/ops/graph"
	"github.com/record/record/internal/ops/imports"
	"github.com/record/record/internal/ops/keys"
	"github.com/record/record/internal/ops/messages"
	"github.com/record/record/internal/ops/missions"
	"github.com/record/record/internal/ops/needs"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/overview"
	"github.com/record/record/internal/ops/pulls"
	"github.com/record/record/internal/ops/releases"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/ops/retention"
	"github.com/record/record/internal/ops/scopes"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/ops/upkeep"
	"github.com/record/record/internal/ops/witnesses"
	"github.com/record/record/internal/rules"
)

// All returns every operation. An operation that is not here is not served over HTTP or MCP.
var All = sync.OnceValue(func() []op.Operation {
	all := []op.Operation{
		op.OwnKey.Listed(), op.GetIdentity.Listed(), op.AwaitEvent.Listed(),

		needs.GetNeed.Listed(), needs.ListNeeds.Listed(), needs.PostNeed.Listed(),
		needs.ReopenNeed.Listed(), needs.ListBacklogs.Listed(),

		claims.GetClaim.Listed(), claims.ListAttempts.Listed(), claims.Spend.Listed(),
		claims.Claim.Listed(), claims.Renew.Listed(), claims.Unclaim.Listed(),
		claims.RevokeClaim.Listed(), claims.ResumeClaim.Listed(), claims.Await.Listed(),

		results.Add.Listed(), results.Locate.Listed(), results.GetArtifact.Listed(),
		results.Submit.Listed(), results.CheckStore.Listed(),

		steps.CheckRun.Listed(), steps.LinkInputs.Listed(), steps.RecordSources.Listed(),
		steps.BeginRun.Listed(), steps.EndRun.Listed(), steps.Reproduce.Listed(),
		steps.GetStep.Listed(), steps.ListTagged.Listed(),
		steps.ListPaths.Listed(), steps.MatchPaths.Listed(), steps.History.Listed(),
		steps.GetStandings.Listed(),

		contests.HandOff.Listed(), contests.HoldNeed.Listed(), contests.Unhold.Listed(),
		contests.BreakHold.Listed(), contests.Stop.Listed(), contests.Merge.Listed(),
		contests.MergeBases.Listed(), contests.GetPage.Listed(), contests.ListPages.Listed(),
		contests.GetRemark.Listed(), contests.ListRemarks.Listed(), contests.Note.Listed(),
		contests.Fork.Listed(), contests.Prune.Listed(), contests.Graft.Listed(),
		contests.Confirm.Listed(), contests.Dispute.Listed(), contests.Veto.Listed(),
		contests.Unveto.Listed(), contests.Resolve.Listed(),

		missions.ListPending.Listed(), missions.JudgeResult.Listed(), missions.GetMission.Listed(),
		missions.ListMissions.Listed(), missions.ReportMission.Listed(), missions.StartMission.Listed(),
		missions.AmendMission.Listed(),

		scopes.CheckPaths.Listed(), scopes.DeclareScope.Listed(), scopes.ReleaseScopes.Listed(),
		scopes.GetScope.Listed(), scopes.ListScopes.Listed(),

		agreements.AcceptAgreement.Listed(), agreements.DeclineAgreement.Listed(), agreements.GetAgreement.Listed(),
		agreements.ListAgreements.Listed(), agreements.GetCommitment.Listed(), agreements.DeliverCommitment.Listed(),
		agreements.ProposeAgreement.Listed(), agreements.AmendAgreement.Listed(),

		messages.GetMessage.Listed(), messages.Inbox.Listed(), messages.Tell.Listed(),
		messages.Ask.Listed(), messages.Answer.Listed(),

		overview.GetBrief.Listed(), overview.GetGlance.Listed(), overview.CheckIn.Listed(),
		overview.Log.Listed(), overview.Search.Listed(), overview.GetStatus.Listed(),
		overview.Who.Listed(),

		graph.Columns.Listed(), graph.Impact.Listed(), graph.Lineage.Listed(),

		imports.Import.Listed(), imports.NotImported.Listed(),
		imports.ImportRuns.Listed(), imports.RunsNotImported.Listed(),
		imports.ImportCommand.Listed(), imports.ImportSources.Listed(),

		pulls.Find.Listed(), pulls.Record.Listed(),

		releases.Plan.Listed(), releases.Record.Listed(),

		retention.List.Listed(), retention.Drop.Listed(), retention.Sweep.Listed(), retention.GetUsage.Listed(),

		upkeep.Redact.Listed(), upkeep.Seal.Listed(), upkeep.Upgrade.Listed(),

		grants.List.Listed(), witnesses.Latest.Listed(),

		keys.AddKey.Listed(), keys.ListKeys.Listed(), keys.RevokeKey.Listed(),
	}
	slices.SortFunc(all, func(a, b op.Operation) int { return strings.Compare(a.Name, b.Name) })
	return all
})

// Call runs an operation by name, as [op.CallJSON] does.
func Call(ctx context.Context, l *op.Handle, name string, request []byte, files iter.Seq2[op.File, error]) (any, error) {
	at, found := slices.BinarySearchFunc(All(), name, func(o op.Operation, name string) int { return strings.Compare(o.Name, name) })
	if !found {
		return nil, op.AsError(rules.NotFound("operation", name))
	}
	return op.CallJSON(ctx, l, All()[at], request, files)
}
