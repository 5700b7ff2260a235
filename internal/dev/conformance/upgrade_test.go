package conformance_test

import (
	"path/filepath"
	"testing"

	"github.com/record/record/internal/dev/conformance"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/ledger"
)

func TestOnPostgreSQLAWriteAsksForTheUpgrade(t *testing.T) {
	t.Setenv("RECORD_CACHE", t.TempDir())
	ctx, location := t.Context(), conformance.BackEnds["postgres"].Start(t)(t).Location
	frozen, err := ledger.Open(ctx, filepath.Join(testenv.Root(), "fixtures", "format-1"), ledger.Options{})
	ledgertest.Check(t, err)
	defer frozen.Close()
	_, err = frozen.Copy(ctx, location, ledger.CopyOptions{})
	ledgertest.Check(t, err)
	l, err := ledger.Open(ctx, location, ledger.Options{Actor: "ana"})
	ledgertest.Check(t, err)
	defer l.Close()

	need := ledger.PostNeedRequest{Kind: "count", Subject: "words"}
	_, err = l.PostNeed(ctx, need)
	ledgertest.WantCode(t, err, "needs-upgrade")
	_, err = l.CheckIn(ctx, ledger.CheckInRequest{})
	ledgertest.Check(t, err)
	for _, changed := range []bool{true, false} {
		if got, err := l.Upgrade(ctx); err != nil || got != (ledger.Upgraded{Format: 2, Changed: changed}) {
			t.Fatalf("the upgrade gave %+v (%v)", got, err)
		}
	}
	_, err = l.PostNeed(ctx, need)
	ledgertest.Check(t, err)
}
