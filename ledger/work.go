package ledger

import (
	"context"
	"time"

	"github.com/record/record/internal/ops/claims"
	"github.com/record/record/internal/ops/needs"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/results"
)

// Add posts a need, claims it and submits files for it, all in one change.
func (l *Ledger) Add(ctx context.Context, req AddRequest) (Submission, error) {
	return results.Add.Call(ctx, l.handle(), req)
}

// GetArtifact returns the one record that a reference fits.
func (l *Ledger) GetArtifact(ctx context.Context, ref string) (Artifact, error) {
	return results.GetArtifact.Call(ctx, l.handle(), op.ID{ID: ref})
}

// GetClaim returns a claim.
func (l *Ledger) GetClaim(ctx context.Context, id string) (Claim, error) {
	return claims.GetClaim.Call(ctx, l.handle(), op.ID{ID: id})
}

// ListAttempts lists the claims on a need, oldest first.
func (l *Ledger) ListAttempts(ctx context.Context, req ListAttemptsRequest) (List[Claim], error) {
	return claims.ListAttempts.Call(ctx, l.handle(), req)
}

// Spend draws on a claim's reservation. Past the reservation the error's code is "over-budget", and
// past the mission's deadline it is "past-deadline".
func (l *Ledger) Spend(ctx context.Context, req SpendRequest) (Claim, error) {
	return claims.Spend.Call(ctx, l.handle(), req)
}

// Claim takes the need that the request names, or else the one with the most pressure that fits
// and waits on nothing. If there is none, or it is taken, the error's class is [Unavailable].
// If only a mission's budget stands in the way, its code is "over-budget".
func (l *Ledger) Claim(ctx context.Context, req ClaimRequest) (Grant, error) {
	return claims.Claim.Call(ctx, l.handle(), req)
}

// ClaimWithin is Claim, but waits for a need that fits, or for the named one to become free. When the
// time is up, the error is the last refusal.
func (l *Ledger) ClaimWithin(ctx context.Context, req ClaimRequest, wait time.Duration) (Grant, error) {
	return claims.ClaimWithin(ctx, l.handle(), req, wait)
}

// AwaitClaim waits until a claim is worth making, for at most 30 seconds. It claims nothing.
func (l *Ledger) AwaitClaim(ctx context.Context, req AwaitRequest) (Chance, error) {
	return claims.Await.Call(ctx, l.handle(), req)
}

// AwaitEvent waits until the chain has more events than the caller knows of, for at most 30 seconds.
func (l *Ledger) AwaitEvent(ctx context.Context, req AwaitEventRequest) (Identity, error) {
	return op.AwaitEvent.Call(ctx, l.handle(), req)
}

// ListBacklogs counts the needs, failures and lapses of each kind.
func (l *Ledger) ListBacklogs(ctx context.Context, req ListBacklogsRequest) (List[Backlog], error) {
	return needs.ListBacklogs.Call(ctx, l.handle(), req)
}

// Renew extends a live claim's lease. A claim that has lapsed or ended gives "lease-lost".
func (l *Ledger) Renew(ctx context.Context, req RenewRequest) (Claim, error) {
	return claims.Renew.Call(ctx, l.handle(), req)
}

// Unclaim gives a need back. That does not count as a failed attempt.
func (l *Ledger) Unclaim(ctx context.Context, req UnclaimRequest) (Claim, error) {
	return claims.Unclaim.Call(ctx, l.handle(), req)
}

// RevokeClaim ends whatever claim a need is under. Its holder's later work is kept as lease-lost.
func (l *Ledger) RevokeClaim(ctx context.Context, req RevokeClaimRequest) (Claim, error) {
	return claims.RevokeClaim.Call(ctx, l.handle(), req)
}

// GetNeed returns a need.
func (l *Ledger) GetNeed(ctx context.Context, id string) (Need, error) {
	return needs.GetNeed.Call(ctx, l.handle(), op.ID{ID: id})
}

// ListNeeds lists open needs by pressure, the highest first, or needs in another status.
func (l *Ledger) ListNeeds(ctx context.Context, req ListNeedsRequest) (List[Need], error) {
	return needs.ListNeeds.Call(ctx, l.handle(), req)
}

// PostNeed posts a need.
func (l *Ledger) PostNeed(ctx context.Context, req PostNeedRequest) (Need, error) {
	return needs.PostNeed.Call(ctx, l.handle(), req)
}

// ReopenNeed gives a parked need a new allowance of attempts.
func (l *Ledger) ReopenNeed(ctx context.Context, id string) (Need, error) {
	return needs.ReopenNeed.Call(ctx, l.handle(), op.ID{ID: id})
}

// ResumeClaim gives a live claim a new token, and leaves its lease and reservation as they are. From then
// on, work that is submitted with the old token is kept as lease-lost.
func (l *Ledger) ResumeClaim(ctx context.Context, req ResumeClaimRequest) (Grant, error) {
	return claims.ResumeClaim.Call(ctx, l.handle(), req)
}

// Submit hands in work. Work that comes too late, or while the need is held or stopped, is kept all
// the same: Submit then returns its records beside an error whose code is their status. Submitting
// the same again gives the first answer, and records nothing.
func (l *Ledger) Submit(ctx context.Context, req SubmitRequest) (Submission, error) {
	return results.Submit.Call(ctx, l.handle(), req)
}
