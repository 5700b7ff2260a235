//go:build unix

package cli_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/ledger"
)

// A missionSite is a folder with a ledger and a mission.yaml, in which real processes run.
type missionSite struct {
	*ledger.Ledger
	t   *testing.T
	dir string
}

func newMissionSite(t *testing.T, head string, needs int) missionSite {
	t.Helper()
	dir := t.TempDir()
	l, err := ledger.Init(t.Context(), filepath.Join(dir, ".record"), ledger.Settings{}, ledger.Options{Actor: "ana"})
	ledgertest.Check(t, err)
	t.Cleanup(func() { ledgertest.Check(t, l.Close()) })
	text := "name: test\n" + head + "\nneeds:\n"
	for i := range needs {
		text += fmt.Sprintf("  - {kind: count, subject: %d}\n", i)
	}
	ledgertest.Check(t, os.WriteFile(filepath.Join(dir, "mission.yaml"), []byte(text), 0o666))
	return missionSite{l, t, dir}
}

func (s missionSite) start(args ...string) *exec.Cmd {
	s.t.Helper()
	command := exec.Command("record", append([]string{"--ledger", s.Location(), "--as", "ana"}, args...)...)
	command.Dir, command.Stdout, command.Env = s.dir, new(bytes.Buffer), append(os.Environ(), "TMPDIR="+s.dir)
	command.Stderr = command.Stdout
	ledgertest.Check(s.t, command.Start())
	s.t.Cleanup(func() { _ = command.Process.Kill() })
	return command
}

func (s missionSite) wantExit(command *exec.Cmd, want int) string {
	s.t.Helper()
	_ = command.Wait()
	if got := command.ProcessState.ExitCode(); got != want {
		s.t.Fatalf("exit code %d, want %d:\n%.4000s", got, want, command.Stdout)
	}
	return fmt.Sprint(command.Stdout)
}

func (s missionSite) await(done func() bool) {
	s.t.Helper()
	for limit := time.Now().Add(2 * time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(limit) {
			s.t.Fatal("it never happened")
		}
	}
}

func (s missionSite) words(file string) []string {
	text, _ := os.ReadFile(filepath.Join(s.dir, file))
	return strings.Fields(string(text))
}

func (s missionSite) report() ledger.MissionReport {
	s.t.Helper()
	r, err := s.ReportMission(s.t.Context(), "test")
	ledgertest.Check(s.t, err)
	return r
}

const roomyMission = "budget: {ceiling: 1000, reserve: 10}\ndeadline: 1h\nverifiers: [{builtin: output}]"

func TestFiveOfTwentyProcessesWinTheBudget(t *testing.T) {
	for round := range 5 {
		s := newMissionSite(t, "budget: {ceiling: 50, reserve: 10}\ndeadline: 1h", 20)
		s.wantExit(s.start("mission", "start", "mission.yaml"), 0)
		answers := make([]string, 20)
		var racers sync.WaitGroup
		for i := range answers {
			racers.Go(func() {
				reply := inProcess(t, s.Location(), "", "claim")
				answers[i] = fmt.Sprint(reply.exit, reply.Error.Code, ";")
			})
		}
		racers.Wait()
		all := strings.Join(answers, "")
		if strings.Count(all, "0;") != 5 || strings.Count(all, "4over-budget;") != 15 || s.report().Budget.Reserved != "50" {
			t.Fatalf("round %d: %s", round, all)
		}
	}
}

func TestARunThatIsKilledRepeatsNoAcceptedWork(t *testing.T) {
	t.Parallel()
	s := newMissionSite(t, roomyMission, 6)
	run := []string{"mission", "run", "mission.yaml", "-j", "2", "--lease", "3s", "--", "sh", "-c",
		`echo $RECORD_SUBJECT >> runs; [ $RECORD_SUBJECT -lt 4 -o -f go-on ] || exec sleep 600; echo done`}
	first := s.start(run...)
	s.await(func() bool { return len(s.words("runs")) >= 6 && len(s.report().Merged) == 4 })
	ledgertest.Check(t, first.Process.Kill())
	s.wantExit(first, -1)
	ledgertest.Check(t, os.Remove(filepath.Join(s.dir, "runs")))
	ledgertest.Check(t, os.WriteFile(filepath.Join(s.dir, "go-on"), nil, 0o666))

	for range 2 {
		s.wantExit(s.start(run...), 0)
		if runs := strings.Join(s.words("runs"), ""); strings.Trim(runs, "45") != "" || len(s.report().Merged) != 6 {
			t.Fatalf("the later runs worked on %s", runs)
		}
	}
}

// lingering starts a child that notes when it is told to stop.
const lingering = `(trap 'echo $RECORD_NEED >> stopped; exit' TERM; echo $RECORD_NEED >> running; sleep 600 & wait) & wait`

func TestCtrlCGivesClaimsBack(t *testing.T) { signalGivesClaimsBack(t, os.Interrupt) }

func TestAClosedTerminalGivesClaimsBack(t *testing.T) {
	// A child inherits an ignored signal, as under nohup, but not one that is caught.
	caught := make(chan os.Signal, 1)
	signal.Notify(caught, syscall.SIGHUP)
	defer signal.Stop(caught)
	signalGivesClaimsBack(t, syscall.SIGHUP)
}

func signalGivesClaimsBack(t *testing.T, sig os.Signal) {
	t.Helper()
	t.Parallel()
	s := newMissionSite(t, roomyMission, 3)
	s.wantExit(s.start("mission", "start", "mission.yaml"), 0)
	work := s.start("work", "-j", "2", "--", "sh", "-c", `echo '{"cost":2}' > "$RECORD_REPORT"; `+lingering)
	s.await(func() bool { return len(s.words("running")) == 2 })
	ledgertest.Check(t, work.Process.Signal(sig))
	s.wantExit(work, 0)
	n, err := s.GetNeed(t.Context(), "n3")
	ledgertest.Check(t, err)
	if r := s.report(); r.Counts.Claimed != 0 || r.Budget.Spent != "4" || n.Status != "open" || n.Failures != 0 || len(s.words("stopped")) != 2 {
		t.Errorf("%+v, %+v, stopped %v", r.Mission, n, s.words("stopped"))
	}
}

func TestTheLeaseIsRenewedAndItsLossStopsTheCommand(t *testing.T) {
	t.Parallel()
	s := newMissionSite(t, roomyMission, 1)
	s.wantExit(s.start("mission", "start", "mission.yaml"), 0)
	work := s.start("work", "--lease", "4s", "--every", "1h", "--", "sh", "-c", `[ ! -f running ] || exit 1; `+lingering)
	s.await(func() bool {
		k, _ := s.GetClaim(t.Context(), "c4")
		return len(s.words("running")) == 1 && k.Expires.Sub(k.Granted) > 4*time.Second
	})
	_, err := s.RevokeClaim(t.Context(), ledger.RevokeClaimRequest{Need: "n3", Reason: "enough"})
	ledgertest.Check(t, err)
	s.await(func() bool { return len(s.words("stopped")) == 1 })
	ledgertest.Check(t, work.Process.Signal(os.Interrupt))
	s.wantExit(work, 0)
}

func TestARunTakesUpAHandoffAfterARest(t *testing.T) {
	t.Parallel()
	s := newMissionSite(t, roomyMission, 1)
	s.wantExit(s.start("mission", "run", "mission.yaml", "--", "sh", "-c",
		`grep '"handoff"' "$RECORD_TASK" || record handoff --objective a --verified b --unresolved c --next d`), 0)
	attempts, err := s.ListAttempts(t.Context(), ledger.ListAttemptsRequest{Need: "n3"})
	if err != nil || len(attempts.Items) != 2 || attempts.Items[1].Granted.Sub(attempts.Items[0].Granted).Abs() < time.Second {
		t.Errorf("%+v, %v", attempts, err)
	}
}

func TestTheDeadlineStopsTheCommandsAndTheRun(t *testing.T) {
	t.Parallel()
	s := newMissionSite(t, "budget: {ceiling: 100, reserve: 10}\ndeadline: 4s", 2)
	out := s.wantExit(s.start("mission", "run", "mission.yaml", "--", "sh", "-c", lingering), 4)
	if r := s.report(); r.Status != "expired" || len(r.Unfinished) != 2 || len(s.words("stopped")) != len(s.words("running")) {
		t.Errorf("%+v\n%s", r, out)
	}
}

func TestTheExampleSurveysThisRepository(t *testing.T) {
	t.Parallel()
	s := newMissionSite(t, "", 0)
	command := exec.Command("record", "mission", "run", "examples/survey/mission.yaml", "--ledger", s.Location(), "-j", "4", "--", "examples/survey/count.sh")
	command.Dir = testenv.Root()
	out, err := command.CombinedOutput()
	if err != nil || !bytes.Contains(out, []byte("internal/rules/mission/*.go")) || !bytes.Contains(out, []byte("rejected: 0")) {
		t.Errorf("%v\n%s", err, out)
	}
}
