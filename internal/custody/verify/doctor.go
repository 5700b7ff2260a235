package verify

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/custody/audit"
	"github.com/record/record/internal/custody/signing"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/overview"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/signkey"
)

const (
	longestLockWait = 5 * time.Second
	faultsInCheck   = 5
	repairFix       = "record repair --from COPY"
	acceptFix       = "; or, to give those events up for good, record repair --accept-loss"
	salvageFix      = "; with no copy, record copy FROM TO saves all that comes before the damage"
)

// DoctorOptions say how closely to look.
type DoctorOptions struct {
	// Quick is as in VerifyOptions.
	Quick bool
}

// Doctor is described at ledger.Ledger.Doctor.
func Doctor(ctx context.Context, l *op.Handle, options DoctorOptions) ([]storage.Check, error) {
	if err := l.RefuseRelease(); err != nil {
		return nil, op.AsError(err)
	}
	checks := l.Place().Check(ctx, min(l.Options().LockWait, longestLockWait))
	if slices.ContainsFunc(checks, func(c storage.Check) bool { return c.Name == "lock" && c.Status == storage.Faulty }) {
		return append(checks, storage.Warning.Says("chain", "not checked while the lock is stuck", "free the lock, and run record doctor again")), nil
	}
	if slices.ContainsFunc(checks, func(c storage.Check) bool { return c.Name == "bucket" && c.Status == storage.Faulty }) {
		options.Quick = true
	}
	o := AuditOptions(l)
	o.Quick, o.Checkpoint = options.Quick, signing.OwnCheckpoint(ctx, l)
	result, err := audit.Run(ctx, o)
	if err != nil {
		return nil, op.AsError(err)
	}
	if result.Doubtful() {
		audit.DoubtTrail(l.AuditDir())
	}
	checks = append(checks, auditChecks(result, l.Traits().IndexDir, o)...)
	if report := ReportOf(result); report.OK && !o.Quick {
		if report.checkRoot(signkey.RootMemoryOf(l.Location())); !report.OK {
			checks = append(checks, storage.Faulty.Says("root", report.Faults[0].Message, "go back to a copy that has the root"))
		}
	}
	checks = append(checks, checkLastEvent(ctx, l, result.Head)...)
	if len(result.Faults) == 0 && result.Newer == nil {
		checks = append(checks, checkLeases(ctx, l)...)
	}
	return checks, nil
}

func auditChecks(result audit.Result, indexDir string, o audit.Options) []storage.Check {
	byName := map[string][]storage.Check{}
	for _, fault := range result.Faults {
		name, fix := remedy(fault, result.Lost, indexDir)
		byName[name] = append(byName[name], storage.Faulty.Says(name, fault.Message, fix))
	}
	for _, d := range result.Unerased {
		byName["objects"] = append(byName["objects"], storage.Faulty.Says("objects", fmt.Sprintf("object %s is redacted but still stored", d), fmt.Sprintf("record redact %s --reason again", d)))
	}
	if result.Newer != nil {
		byName["rules"] = append(byName["rules"], storage.Faulty.Says("rules", result.Newer.Error(), "install a newer release of record"))
	}
	if result.Torn > 0 {
		byName["chain"] = append(byName["chain"], storage.Warning.Says("chain", tornTail(result.Torn, result.Head.Seq), "none is needed: the next write sets them aside under torn/"))
	}
	passed := []storage.Check{storage.Healthy.Says("chain", fmt.Sprintf("hashes and links hold through event %d", result.Head.Seq), "")}
	if !o.Quick {
		passed = append(passed, storage.Outcome("rules", result.Replayed, "every event obeys them", "not replayed to the end", "mend the chain first"),
			storage.Healthy.Says("objects", fmt.Sprintf("%d hashed again, and none differs", result.Objects), ""))
	}
	if !o.Quick && indexDir != "" {
		passed = append(passed, storage.Outcome("index", result.IndexUnusable == "", "nothing in it contradicts the chain", result.IndexUnusable, "none is needed, or delete "+indexDir))
	}
	if o.Checkpoint.Size > 0 && result.Anchored > 0 {
		passed = append(passed, storage.Healthy.Says("checkpoint", fmt.Sprintf("the chain extends the last one that you signed, at event %d", result.Anchored), ""))
	}
	var checks []storage.Check
	for _, check := range passed {
		found := byName[check.Name]
		if more := len(found) - faultsInCheck; more > 0 {
			found = append(found[:faultsInCheck], storage.Faulty.Says(check.Name, fmt.Sprintf("and %d more", more), "record verify lists them all"))
		}
		if len(found) == 0 {
			found = []storage.Check{check}
		}
		checks = append(checks, found...)
	}
	return checks
}

func remedy(fault audit.Fault, lost bool, indexDir string) (name, fix string) {
	switch fault.Code {
	case "index-mismatch":
		return "index", "delete " + indexDir
	case "index-ahead", "index-diverged":
		return "index", repairFix + acceptFix
	case "cut-tail", "rewritten":
		if lost {
			return "chain", repairFix + acceptFix
		}
	case "broken-rule", "invalid-event", "wrong-content", "bad-signature", "unsigned-event", "untrusted-key":
		return "rules", "someone wrote this event past the rules: go back to a copy from before it, or to one that verifies"
	}
	if fault.Digest != (artifact.Digest{}) {
		return "objects", fmt.Sprintf("%s, or record add the original file; if the bytes are lost, record redact %.12s --reason lost", repairFix, fault.Digest)
	}
	return "chain", repairFix + salvageFix
}

func checkLastEvent(ctx context.Context, l *op.Handle, head chain.Head) (checks []storage.Check) {
	tip, pinErr := l.Place().Pin(ctx)
	events, err := replay.Change(ctx, l.Place(), max(head.Seq, 1), head.Seq)
	if pinErr != nil || err != nil {
		return nil
	}
	ahead := events[0].Time.Sub(tip.Now).Round(time.Second)
	checks = append(checks, storage.Outcome("clock", ahead <= overview.ClockSlack, "it is not behind the last event",
		fmt.Sprintf("the last event is %s in the future, so leases last longer than they say", ahead), "set the clock of whichever machine is wrong"))
	if seal, sealed := events[0].Content.(custody.LedgerSealed); sealed {
		checks = append(checks, storage.Warning.Says("seal", "this ledger was moved to "+seal.To+" and takes no writes",
			"point RECORD_LEDGER there; if the move was interrupted, run the same record copy --move again"))
	}
	return checks
}
