package cli_test

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

// Processes race to confirm, veto, hold and submit on one need. Whatever order they take, each exit
// code must be what the chain's order calls for.
func TestVerdictsHoldsAndSubmitsRace(t *testing.T) {
	for round := range 4 {
		ctx := t.Context()
		l, err := ledger.Init(ctx, t.TempDir(), ledger.Settings{}, ledger.Options{Actor: "ana"})
		ledgertest.Check(t, err)
		_, err = l.Add(ctx, ledger.AddRequest{Subject: "wells", Files: []ledger.File{{Text: "412"}}})
		ledgertest.Check(t, err)
		grant, err := l.As("submit0").Claim(ctx, ledger.ClaimRequest{Need: "n2", Contest: true})
		ledgertest.Check(t, err)

		commands := []string{
			"confirm a4 --source s", "veto a4 --source s --reason r", "hold n2 --reason r",
			"submit --need n2 --answer 415 --source s --vintage v --token " + grant.Token,
			"add - --for child --parent a4",
		}
		var mutex sync.Mutex
		var racing sync.WaitGroup
		codes := map[string]int{}
		for i := range 2 * len(commands) {
			args := strings.Fields(commands[(i+round)%len(commands)])
			actor := fmt.Sprint(args[0], i/len(commands))
			if actor == "submit1" {
				continue
			}
			racing.Go(func() {
				process := exec.Command("record", append(args, "--as", actor, "--ledger", l.Location())...)
				out, _ := process.CombinedOutput()
				mutex.Lock()
				defer mutex.Unlock()
				codes[actor] = process.ProcessState.ExitCode()
				t.Logf("%s: %s", actor, out)
			})
		}
		racing.Wait()
		checkRace(t, l, codes)
		ledgertest.Check(t, l.Close())
	}
}

func checkRace(t *testing.T, l *ledger.Ledger, codes map[string]int) {
	t.Helper()
	events, err := l.Log(t.Context(), ledger.LogRequest{From: 6})
	ledgertest.Check(t, err)
	var held, vetoed bool
	var succeeded, children []string
	for _, e := range events.Items {
		var body struct {
			Status string `json:"status"`
		}
		ledgertest.Check(t, json.Unmarshal(e.Body, &body))
		switch {
		case strings.HasPrefix(e.Actor, "add") && e.Type == "artifact.submitted":
			children = append(children, fmt.Sprint("a", e.Seq))
		case strings.HasPrefix(e.Actor, "add"), held && body.Status == "held":
			continue
		case held && e.Type != "artifact.vetoed" || body.Status == "held":
			t.Fatalf("event %d, %s by %s, is at odds with the hold", e.Seq, e.Type, e.Actor)
		}
		held, vetoed = held || e.Type == "need.held", vetoed || e.Type == "artifact.vetoed"
		succeeded = append(succeeded, e.Actor)
	}
	for actor, code := range codes {
		if want := map[bool]int{true: 0, false: 4}[slices.Contains(succeeded, actor)]; code != want {
			t.Errorf("%s exited with %d, want %d", actor, code, want)
		}
	}
	for _, id := range children {
		if child, err := l.GetArtifact(t.Context(), id); err != nil || child.Tainted != vetoed {
			t.Errorf("%s is %+v, %v; want tainted %t", id, child, err, vetoed)
		}
	}
	page, err := l.GetPage(t.Context(), "n2")
	ledgertest.Check(t, err)
	report, err := l.Verify(t.Context(), ledger.VerifyOptions{})
	if err != nil || !report.OK || !held || len(children) != 2 || len(page.Results)+len(page.Kept) != 2 {
		t.Fatalf("held %t, children %v, page %+v, report %+v, %v", held, children, page, report, err)
	}
}
