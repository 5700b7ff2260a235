package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/record/record/ledger"
)

// lookEvery bounds how long a command goes on after its claim was taken away.
const lookEvery = 2 * time.Second

// A stopReason is why the worker itself stopped a command, as opposed to being interrupted.
type stopReason string

func (r stopReason) Error() string { return string(r) }

// endedByHolder reports whether the command has ended its claim itself, with the token.
func endedByHolder(k ledger.Claim) bool {
	return slices.Contains([]string{"fulfilled", "failed", "pending", "rejected", "released", "handed-off"}, k.Status)
}

// untilDeadline measures from the grant, since the ledger's clock may not be this machine's.
func (j *job) untilDeadline() time.Duration {
	return j.grant.Deadline.Sub(j.grant.Granted) - time.Since(j.granted)
}

// keepLease renews the lease until ctx ends, and calls lose if the lease is lost first.
func (j *job) keepLease(ctx context.Context, lose context.CancelCauseFunc) {
	lease, renewed := j.Claim.Lease, j.granted
	// While the ledger is out of reach, nothing but the clock says that the lease is over.
	expiry := time.AfterFunc(lease-time.Since(renewed), func() { lose(stopReason("the lease ran out before it could be renewed")) })
	defer expiry.Stop()
	looks := time.NewTicker(max(min(lease/6, lookEvery), time.Millisecond))
	defer looks.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-looks.C:
		}
		var refused bool
		if asked := time.Now(); asked.Sub(renewed) >= lease/3 {
			_, err := j.ledger.Renew(ctx, ledger.RenewRequest{Token: j.grant.Token, Lease: lease})
			if err == nil {
				renewed = asked
				expiry.Reset(lease - time.Since(renewed))
				continue
			}
			refusal, ok := errors.AsType[*ledger.Error](err)
			refused = ok && refusal.Class == ledger.Refused
		}
		k, err := j.ledger.GetClaim(ctx, j.grant.ID)
		switch {
		case err != nil || k.Status == "live" && !refused:
			continue
		case endedByHolder(k):
		case k.Status == "lapsed" && k.Expires.Equal(k.Deadline):
			lose(errDeadline)
		case k.Status == "live":
			lose(stopReason(fmt.Sprintf("the lease was lost: %s was resumed under a newer token", k.ID)))
		default:
			lose(stopReason(fmt.Sprintf("the lease was lost: %s is %s", k.ID, k.Status)))
		}
		return
	}
}

const errDeadline = stopReason("the mission's deadline passed")
