package ledger

import (
	"context"

	"github.com/record/record/internal/ops/missions"
	"github.com/record/record/internal/ops/op"
)

// ListPending lists a mission's results that await its gate, in the order of their needs.
func (l *Ledger) ListPending(ctx context.Context, req ListPendingRequest) (List[GatedResult], error) {
	return missions.ListPending.Call(ctx, l.handle(), req)
}

// JudgeResult records verdicts on a pending result, which is accepted or rejected as soon as they
// settle it. A rejection is no error.
func (l *Ledger) JudgeResult(ctx context.Context, req JudgeResultRequest) (GatedResult, error) {
	return missions.JudgeResult.Call(ctx, l.handle(), req)
}

// GetMission returns a mission, by id or name.
func (l *Ledger) GetMission(ctx context.Context, ref string) (Mission, error) {
	return missions.GetMission.Call(ctx, l.handle(), op.ID{ID: ref})
}

// ListMissions lists missions, oldest first, or the running ones by deadline.
func (l *Ledger) ListMissions(ctx context.Context, req ListMissionsRequest) (List[Mission], error) {
	return missions.ListMissions.Call(ctx, l.handle(), req)
}

// ReportMission says what came of a mission, by id or name. For the state of the chain that the
// report rests on, see [Ledger.Verify].
func (l *Ledger) ReportMission(ctx context.Context, ref string) (MissionReport, error) {
	return missions.ReportMission.Call(ctx, l.handle(), op.ID{ID: ref})
}

// StartMission posts a mission and its needs in one change. No request starts one without a gate,
// a budget and a deadline.
func (l *Ledger) StartMission(ctx context.Context, req StartMissionRequest) (Mission, error) {
	return missions.StartMission.Call(ctx, l.handle(), req)
}

// AmendMission adds needs, budget or time to a mission, on the record. Only its starter can.
func (l *Ledger) AmendMission(ctx context.Context, req AmendMissionRequest) (Mission, error) {
	return missions.AmendMission.Call(ctx, l.handle(), req)
}
