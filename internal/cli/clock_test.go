package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

func TestLeasesFromAClockThatWasAheadAreShownWithAFixThatWorks(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	record := func(line string) string {
		t.Helper()
		command := exec.CommandContext(ctx, "record", strings.Fields(line)...)
		command.Dir = dir
		command.Env = append(os.Environ(), "RECORD_LEDGER=ledger", "RECORD_ACTOR=ana", "RECORD_CONFIG="+filepath.Join(dir, "config"))
		out, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("record %s: %v\n%s", line, err, out)
		}
		return string(out)
	}
	record("init")
	for _, subject := range []string{"taken", "renewed", "long"} {
		record("need post --kind count --subject " + subject)
	}
	record("claim n2")
	record("claim n4 --lease 300d")

	ahead := 365 * 24 * time.Hour
	wrong, err := ledger.Open(ctx, filepath.Join(dir, "ledger"), ledger.Options{Actor: "bo", Now: func() time.Time { return time.Now().Add(ahead) }})
	ledgertest.Check(t, err)
	_, err = wrong.Claim(ctx, ledger.ClaimRequest{Need: "n2"})
	ledgertest.Check(t, err)
	_, err = wrong.DeclareScope(ctx, ledger.DeclareScopeRequest{Paths: []string{"src/**"}, What: "tidying"})
	ledgertest.Check(t, err)
	ahead = 0
	grant, err := wrong.Claim(ctx, ledger.ClaimRequest{Need: "n3", Lease: time.Hour})
	ledgertest.Check(t, err)
	ahead = 30 * time.Minute
	_, err = wrong.Renew(ctx, ledger.RenewRequest{Token: grant.Token})
	ledgertest.Check(t, err)
	ledgertest.Check(t, wrong.Close())
	record("need post --kind count --subject later")

	const want = "unclaim n3 --force --reason clock; unclaim n2 --force --reason clock; scope release s8 --as bo"
	fixes := func(command string) string {
		var found []string
		for _, match := range regexp.MustCompile(`(?m)(?:fix|run): record ((?:unclaim|scope) .*)$`).FindAllStringSubmatch(record(command), -1) {
			found = append(found, match[1])
		}
		return strings.Join(found, "; ")
	}
	for _, command := range []string{"status", "doctor", "doctor --quick"} {
		if got := fixes(command); got != want {
			t.Fatalf("%s has the fixes %q:\n%s", command, got, record(command))
		}
	}
	for fix := range strings.SplitSeq(want, "; ") {
		record(fix)
	}
	record("claim n2")
	if got := fixes("status") + fixes("doctor"); got != "" {
		t.Errorf("after the fixes there are still these: %s", got)
	}
}
