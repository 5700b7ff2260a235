package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

type processReply struct {
	ID, Need, Token, Status string
	Expires                 time.Time
	Results                 []string
	Error                   struct{ Code string }
	exit                    int
}

// inProcess runs record on a ledger as a process of its own.
func inProcess(t *testing.T, dir, stdin string, args ...string) (reply processReply) {
	t.Helper()
	command := exec.Command("record", append(args, "--ledger", dir, "--json")...)
	var stdout, stderr bytes.Buffer
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &stdout, &stderr
	_ = command.Run()
	reply.exit = command.ProcessState.ExitCode()
	if err := json.Unmarshal(stdout.Bytes(), &reply); err != nil {
		t.Errorf("record %s: %v\n%s", args, err, &stderr)
	}
	return reply
}

func TestOneOf32ProcessesWinsEachClaim(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "ledger")
	inProcess(t, dir, "", "init")
	for round := range 20 {
		need := inProcess(t, dir, "", "need", "post", "--kind", "count", "--subject", fmt.Sprint(round)).ID
		replies := make([]processReply, 32)
		var racers sync.WaitGroup
		for i := range replies {
			args := []string{"claim", "--as", fmt.Sprint("worker", i*(round%2))} // all share a name in even rounds
			if i%2 == 0 {
				args = append(args, need)
			}
			racers.Go(func() { replies[i] = inProcess(t, dir, "", args...) })
		}
		racers.Wait()
		exits := map[int]int{}
		for _, reply := range replies {
			exits[reply.exit]++
		}
		if exits[0] != 1 || exits[3] != 31 {
			t.Fatalf("round %d: exit codes %v", round, exits)
		}
	}
	if inProcess(t, dir, "", "verify").exit != 0 {
		t.Error("the chain does not verify")
	}
}

func TestWorkOnALapsedLeaseIsKeptAndRefused(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "ledger")
	inProcess(t, dir, "", "init")
	need := inProcess(t, dir, "", "need", "post", "--kind", "count", "--subject", "words").ID
	a := inProcess(t, dir, "", "claim", need, "--as", "a", "--lease", "100ms")
	time.Sleep(time.Until(a.Expires))
	b := inProcess(t, dir, "", "claim", need, "--as", "b")
	fromB := inProcess(t, dir, "from b", "submit", "-", "--need", need, "--token", b.Token, "--as", "b")
	fromA := inProcess(t, dir, "from a", "submit", "-", "--need", need, "--token", a.Token, "--as", "a")

	if fromB.exit != 0 || fromA.exit != 4 || fromA.Error.Code != "lease-lost" {
		t.Fatalf("b got %+v, and a %+v", fromB, fromA)
	}
	if shown := inProcess(t, dir, "", "show", need); shown.Status != "fulfilled" || len(shown.Results) != 1 || shown.Results[0] != fromB.ID {
		t.Errorf("the need is %+v", shown)
	}
	for id, want := range map[string]string{need: "from b", fromA.ID: "from a"} {
		if got, err := exec.Command("record", "cat", id, "--ledger", dir).Output(); err != nil || string(got) != want {
			t.Errorf("%s holds %q, %v", id, got, err)
		}
	}
	if inProcess(t, dir, "", "verify").exit != 0 {
		t.Error("the chain does not verify")
	}
}
