package ledger

import (
	"context"

	"github.com/record/record/internal/ops/contests"
	"github.com/record/record/internal/ops/op"
)

// Handoff ends a claim and reopens its need. The next claimant's [Grant] carries the handoff. That
// does not count as a failed attempt.
func (l *Ledger) Handoff(ctx context.Context, req HandoffRequest) (Claim, error) {
	return contests.HandOff.Call(ctx, l.handle(), req)
}

// Hold pauses everyone else's writes to a need, except vetoes and disputes. Holding again moves the end of one's own hold.
func (l *Ledger) Hold(ctx context.Context, req HoldRequest) (Need, error) {
	return contests.HoldNeed.Call(ctx, l.handle(), req)
}

// Unhold ends the actor's own hold on a need.
func (l *Ledger) Unhold(ctx context.Context, req UnholdRequest) (Need, error) {
	return contests.Unhold.Call(ctx, l.handle(), req)
}

// BreakHold ends whatever hold a need is under.
func (l *Ledger) BreakHold(ctx context.Context, req UnholdRequest) (Need, error) {
	return contests.BreakHold.Call(ctx, l.handle(), req)
}

// Stop retires a need for good, and ends its claim. Work that still arrives is kept as stopped.
// Its results can still be judged and resolved.
func (l *Ledger) Stop(ctx context.Context, req StopRequest) (Need, error) {
	return contests.Stop.Call(ctx, l.handle(), req)
}

// Merge makes a result with both artifacts as parents. If they are rival results of a contested
// need, a third voice's merge takes their place there, and a party's is one more rival. Otherwise it
// answers a new need. Where both changed a key, the
// error's code is "merge-conflict" and nothing is written.
func (l *Ledger) Merge(ctx context.Context, req MergeRequest) (Artifact, error) {
	return contests.Merge.Call(ctx, l.handle(), req)
}

// MergeBases lists the common ancestors of two results that are no ancestor of another such, oldest
// first. An artifact counts as its own ancestor.
func (l *Ledger) MergeBases(ctx context.Context, req MergeBasesRequest) ([]string, error) {
	return contests.MergeBases.Call(ctx, l.handle(), req)
}

// GetPage returns a need's task page.
func (l *Ledger) GetPage(ctx context.Context, need string) (Page, error) {
	return contests.GetPage.Call(ctx, l.handle(), op.ID{ID: need})
}

// ListPages lists task pages, oldest need first.
func (l *Ledger) ListPages(ctx context.Context, req ListPagesRequest) (List[Page], error) {
	return contests.ListPages.Call(ctx, l.handle(), req)
}

// GetRemark returns a remark.
func (l *Ledger) GetRemark(ctx context.Context, id string) (Remark, error) {
	return contests.GetRemark.Call(ctx, l.handle(), op.ID{ID: id})
}

// ListRemarks lists what was said about an artifact, or about a need itself, oldest first.
func (l *Ledger) ListRemarks(ctx context.Context, req ListRemarksRequest) (List[Remark], error) {
	return contests.ListRemarks.Call(ctx, l.handle(), req)
}

// Note adds to the discussion of a need.
func (l *Ledger) Note(ctx context.Context, req NoteRequest) (Remark, error) {
	return contests.Note.Call(ctx, l.handle(), req)
}

// Fork posts a need for each subject. Their results are built on the artifact by default.
func (l *Ledger) Fork(ctx context.Context, req ForkRequest) ([]Need, error) {
	return contests.Fork.Call(ctx, l.handle(), req)
}

// Prune marks an artifact as a dead branch, along with every artifact whose parents are all pruned.
func (l *Ledger) Prune(ctx context.Context, req PruneRequest) (Artifact, error) {
	return contests.Prune.Call(ctx, l.handle(), req)
}

// Graft records an accepted artifact's bytes again, under a new need and with one other parent.
func (l *Ledger) Graft(ctx context.Context, req GraftRequest) (Artifact, error) {
	return contests.Graft.Call(ctx, l.handle(), req)
}

// Confirm agrees with another actor's result. It replaces the actor's earlier verdict on it.
func (l *Ledger) Confirm(ctx context.Context, req RemarkRequest) (Remark, error) {
	return contests.Confirm.Call(ctx, l.handle(), req)
}

// Dispute disagrees with another actor's result. It replaces the actor's earlier verdict on it.
func (l *Ledger) Dispute(ctx context.Context, req RemarkRequest) (Remark, error) {
	return contests.Dispute.Call(ctx, l.handle(), req)
}

// Veto vetoes an artifact, and taints all that is derived from it, now or later.
func (l *Ledger) Veto(ctx context.Context, req RemarkRequest) (Remark, error) {
	return contests.Veto.Call(ctx, l.handle(), req)
}

// Unveto lifts the actor's own veto on an artifact, and returns that veto.
func (l *Ledger) Unveto(ctx context.Context, req UnvetoRequest) (Remark, error) {
	return contests.Unveto.Call(ctx, l.handle(), req)
}

// Resolve picks a result, and lifts the vetoes and disputes on it. The others are kept as superseded,
// except that a party to the contest gives up only its own.
func (l *Ledger) Resolve(ctx context.Context, req ResolveRequest) (Need, error) {
	return contests.Resolve.Call(ctx, l.handle(), req)
}
