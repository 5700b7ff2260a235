package verify

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/overview"
	"github.com/record/record/internal/storage"
)

// checkLeases finds the leases of a clock that was ahead, however many events have come since.
func checkLeases(ctx context.Context, l *op.Handle) (checks []storage.Check) {
	status, err := overview.GetStatus.Call(ctx, l, struct{}{})
	if err != nil {
		return []storage.Check{storage.Warning.Says("leases", "not checked: "+err.Error(), "run record doctor again")}
	}
	for _, lease := range status.Ahead {
		checks = append(checks, storage.Warning.Says("leases",
			fmt.Sprintf("%s of %s is dated %s, which is still to come, so it lasts until %s", lease.ID, lease.Actor, lease.Began.Format(time.RFC3339), lease.Expires.Format(time.RFC3339)),
			"if this machine's clock is right, set that writer's, and run: "+lease.Fix))
	}
	if slices.Contains(status.Cut, "ahead") {
		checks = append(checks, storage.Warning.Says("leases", "and more", "end these, and run record doctor again"))
	}
	return checks
}
