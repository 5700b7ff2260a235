package verify

import (
	"context"
	"errors"
	"fmt"

	"github.com/record/record/internal/custody/audit"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage/filelock"
	"github.com/record/record/internal/storage/signkey"
)

// sinceLast audits what was added after the user's last clean audit of this kind, and keeps this one if it is clean too.
func sinceLast(ctx context.Context, l *op.Handle, options VerifyOptions) (_ Report, err error) {
	if options.Quick || options.anchored() {
		return Report{}, rules.Invalid("an audit since the last one does not read the older events, so it cannot go with a quick check, a head, a checkpoint or witnesses")
	}
	o := AuditOptions(l)
	if o.Root, err = options.Root(); err != nil {
		return Report{}, err
	}
	trail, err := audit.OpenTrail(ctx, l.AuditDir(), o.LockWait)
	if errors.Is(err, filelock.ErrTimeout) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return Report{}, err
	}
	if err != nil {
		options.SinceLast = false
		report, auditErr := Ledger(ctx, l, options)
		report.Warnings = append(report.Warnings, notKept(err))
		return report, auditErr
	}
	defer trail.Close()
	result, err := trail.Run(ctx, o)
	if err != nil {
		return Report{}, err
	}
	report := ReportOf(result)
	if len(report.Faults) == 0 && result.Newer != nil {
		return report, result.Newer
	}
	if l.Traits().ReadOnly == nil {
		report.checkRoot(signkey.RootMemoryOf(l.Location()))
	}
	if report.OK {
		if err := trail.Keep(ctx, o.Log, result); err != nil {
			report.Warnings = append(report.Warnings, notKept(err))
		}
	}
	report.noteServer(l)
	return report, nil
}

func notKept(why error) string {
	return fmt.Sprintf("this audit was not kept for the next to go on from (%v); set RECORD_CACHE to a folder that you may write", why)
}
