package ledger

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/custody/audit"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/storage/folder"
	"github.com/record/record/internal/storage/userconfig"
)

// A Health says how one check came out.
type Health string

// The outcomes of a check.
const (
	Healthy Health = "ok"
	Warning Health = "warning" // the ledger works, but somebody should look
	Faulty  Health = "fault"
)

// A DoctorCheck is one thing that was looked at.
type DoctorCheck struct {
	Name    string `json:"name"`
	Status  Health `json:"status"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitzero"`
}

const (
	faultsInCheck = 5
	clockSlack    = time.Minute
	repairFix     = "record repair --from COPY"
	salvageFix    = "; with no copy, record copy FROM TO saves all that comes before the damage"
)

// DoctorOptions say how closely to look.
type DoctorOptions struct {
	// Quick is as in [VerifyOptions].
	Quick bool
}

// Doctor audits the ledger and looks at what it depends on: the lock, the disk, the index and the
// clock. It changes nothing, and names the fix for whatever is wrong.
func (l *Ledger) Doctor(ctx context.Context, options DoctorOptions) ([]DoctorCheck, error) {
	if err := l.refuseRelease(); err != nil {
		return nil, asError(err)
	}
	checks := l.checkPostgres(ctx)
	if _, inFolder := l.log.(*folder.Log); inFolder {
		checks = l.checkFolder(ctx)
	}
	if slices.ContainsFunc(checks, func(c DoctorCheck) bool { return c.Name == "lock" && c.Status == Faulty }) {
		return append(checks, DoctorCheck{"chain", Warning, "not checked while the lock is stuck", "free the lock, and run record doctor again"}), nil
	}
	o := l.auditOptions()
	o.Quick, o.Checkpoint = options.Quick, l.ownCheckpoint(ctx)
	result, err := audit.Run(ctx, o)
	if err != nil {
		return nil, asError(err)
	}
	checks = append(checks, auditChecks(result, l.indexDir(), o)...)
	return append(checks, l.checkLastEvent(ctx, result.Head)...), nil
}

// ownCheckpoint returns the last checkpoint that the user's key signed for this ledger, if any.
func (l *Ledger) ownCheckpoint(ctx context.Context) (last chain.Checkpoint) {
	path, _ := userconfig.Path(keyFile)
	if _, err := os.Stat(path); err != nil {
		return last
	}
	key, _ := l.signingKey(path)
	origin, _ := l.origin(ctx)
	if memory, err := memoryOf(origin, key); err == nil {
		last, _ = lastSigned(memory, key)
	}
	return last
}

func auditChecks(result audit.Result, indexDir string, o audit.Options) []DoctorCheck {
	byName := map[string][]DoctorCheck{}
	for _, fault := range result.Faults {
		name, fix := remedy(fault, indexDir)
		byName[name] = append(byName[name], DoctorCheck{name, Faulty, fault.Message, fix})
	}
	for _, d := range result.Unerased {
		byName["objects"] = append(byName["objects"], DoctorCheck{"objects", Faulty, fmt.Sprintf("object %s is redacted but still stored", d), fmt.Sprintf("record redact %s --reason again", d)})
	}
	if result.Newer != nil {
		byName["rules"] = append(byName["rules"], DoctorCheck{"rules", Faulty, result.Newer.Error(), "install a newer release of record"})
	}
	if result.Torn > 0 {
		byName["chain"] = append(byName["chain"], DoctorCheck{"chain", Warning, tornTail(result.Torn, result.Head.Seq), "none is needed: the next write sets them aside under torn/"})
	}
	passed := []DoctorCheck{{"chain", Healthy, fmt.Sprintf("hashes and links hold through event %d", result.Head.Seq), ""}}
	if !o.Quick {
		passed = append(passed, outcome("rules", result.Replayed, "every event obeys them", "not replayed to the end", "mend the chain first"),
			DoctorCheck{"objects", Healthy, fmt.Sprintf("%d hashed again, and none differs", result.Objects), ""})
	}
	if !o.Quick && indexDir != "" {
		passed = append(passed, outcome("index", result.IndexUnusable == "", "nothing in it contradicts the chain", result.IndexUnusable, "none is needed, or delete "+indexDir))
	}
	if o.Checkpoint.Size > 0 && result.Anchored > 0 {
		passed = append(passed, DoctorCheck{"checkpoint", Healthy, fmt.Sprintf("the chain extends the last one that you signed, at event %d", result.Anchored), ""})
	}
	var checks []DoctorCheck
	for _, check := range passed {
		found := byName[check.Name]
		if more := len(found) - faultsInCheck; more > 0 {
			found = append(found[:faultsInCheck], DoctorCheck{check.Name, Faulty, fmt.Sprintf("and %d more", more), "record verify lists them all"})
		}
		if len(found) == 0 {
			found = []DoctorCheck{check}
		}
		checks = append(checks, found...)
	}
	return checks
}

func outcome(name string, ok bool, good, bad, fix string) DoctorCheck {
	if ok {
		return DoctorCheck{name, Healthy, good, ""}
	}
	return DoctorCheck{name, Warning, bad, fix}
}

func remedy(fault audit.Fault, indexDir string) (name, fix string) {
	switch fault.Code {
	case "index-mismatch":
		return "index", "delete " + indexDir
	case "index-ahead", "index-diverged":
		return "index", repairFix + "; or, to give those events up for good, delete " + indexDir
	case "broken-rule", "invalid-event", "wrong-content":
		return "rules", "someone wrote this event past the rules: go back to a copy from before it, or to one that verifies"
	}
	if fault.Digest != (artifact.Digest{}) {
		return "objects", fmt.Sprintf("%s, or record add the original file; if the bytes are lost, record redact %.12s --reason lost", repairFix, fault.Digest)
	}
	return "chain", repairFix + salvageFix
}

func (l *Ledger) checkLastEvent(ctx context.Context, head chain.Head) (checks []DoctorCheck) {
	tip, pinErr := l.log.Pin(ctx)
	events, err := replay.Change(ctx, l.log, max(head.Seq, 1), head.Seq)
	if pinErr != nil || err != nil {
		return nil
	}
	ahead := events[0].Time.Sub(tip.Now).Round(time.Second)
	checks = append(checks, outcome("clock", ahead <= clockSlack, "it is not behind the last event",
		fmt.Sprintf("the last event is %s in the future, so leases last longer than they say", ahead), "set the clock of whichever machine is wrong"))
	if seal, sealed := events[0].Content.(custody.LedgerSealed); sealed {
		checks = append(checks, DoctorCheck{"seal", Warning, "this ledger was moved to " + seal.To + " and takes no writes",
			"point RECORD_LEDGER there; if the move was interrupted, run the same record copy --move again"})
	}
	return checks
}
