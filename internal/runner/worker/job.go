package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/record/record/internal/ops/printed"
	"github.com/record/record/internal/runner/lease"
	"github.com/record/record/internal/runner/proc"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/ledger"
)

// The files of a job's folder.
const (
	taskFile     = "task.json"
	reportFile   = "report.json"
	stdoutFile   = "stdout"
	inputsFolder = "inputs"
)

// A stopReason is why the worker itself stopped a command, as opposed to being interrupted.
type stopReason string

func (r stopReason) Error() string { return string(r) }

const errDeadline = stopReason("the mission's deadline passed")

// A job is one claim and its command.
type job struct {
	Config
	ledger  *ledger.Ledger
	store   *storeCheck
	grant   ledger.Grant
	granted time.Time
	dir     string
	input   string   // the file of the need's first input
	marked  []string // ID=MARK,MARK for each input that has marks
}

func (j *job) tell(remark string) {
	if j.Stderr != nil {
		j.Stderr(j.grant.Need, remark)
	}
}

func (j *job) path(name string) string { return filepath.Join(j.dir, name) }

func (j *job) outcome(status, reason string) Outcome {
	return Outcome{ID: j.grant.ID, Status: status, Need: j.grant.Need, Subject: j.grant.Subject, Actor: j.grant.Actor, Reason: reason}
}

func (j *job) run(interrupt context.Context) (_ Outcome, err error) {
	// What the command did is recorded even after an interrupt.
	writes := context.WithoutCancel(interrupt)
	live, lose := context.WithCancelCause(interrupt)
	defer lose(nil)
	if j.grant.Mission != "" {
		// This is measured from the grant, since the ledger's clock may not be this machine's.
		left := j.grant.Deadline.Sub(j.grant.Granted) - time.Since(j.granted)
		defer time.AfterFunc(left, func() { lose(errDeadline) }).Stop()
	}
	held := lease.Lease{Claim: j.grant.ID, Token: j.grant.Token, Length: j.Claim.Lease, Renewed: j.granted}
	defer held.Keep(interrupt, j.ledger, func(loss lease.Loss) {
		if k := loss.Claim; k.Status == "lapsed" && k.Expires.Equal(k.Deadline) {
			lose(errDeadline)
		} else {
			lose(stopReason(loss.Reason))
		}
	})()

	var remove func()
	if j.dir, remove, err = proc.Scratch("work"); err == nil {
		defer remove()
		err = j.writeTask(live)
	}
	if err == nil {
		err = j.store.run(live, j.ledger, storeTrusted)
	}
	if Unreadable(err) {
		return j.submit(writes, live, ledger.SubmitRequest{Failed: "an input cannot be read: " + err.Error(), Cost: "0"})
	}
	if err != nil || live.Err() != nil {
		outcome, _ := j.giveBack(writes, "the command was not started", "0")
		if live.Err() != nil {
			err = nil
		}
		return outcome, err
	}

	result, failure, err := j.execute(live)
	if err != nil {
		outcome, _ := j.giveBack(writes, "the command was not started", "0")
		return outcome, err
	}
	said, err := readReport(j.path(reportFile))
	if failure == "" && err != nil {
		failure = because(&result, "the command's report must be one JSON object of cost, findings and needs", err)
	}
	k, _ := j.ledger.GetClaim(writes, j.grant.ID) // if the ledger is out of reach, the submit says so
	if lease.EndedByHolder(k) {
		outcome := j.outcome(k.Status, k.Reason)
		outcome.Artifacts = k.Artifacts
		return outcome, nil
	}
	if failure != "" && interrupt.Err() != nil {
		return j.giveBack(writes, "the worker was interrupted", said.Cost)
	}
	if failure == "" {
		failure = j.postNeeds(writes, said.Needs, &result)
	}
	outcome, err := j.submit(writes, live, j.submission(result, failure, said, k))
	if failure != "" && !result.Stopped {
		outcome.Reason = printed.WithLastLine(outcome.Reason, result.Stderr)
	}
	return outcome, err
}

// because returns a failure, and puts its cause with the command's stderr. A cause can quote the
// command or what it wrote, and a failure's text can never be erased.
func because(result *proc.Result, failure string, cause error) string {
	result.Stderr = fmt.Appendf(result.Stderr, "\n%.300s\n", cause.Error())
	return failure
}

// execute runs the command, and says why it failed if it did. An error means that it could run for
// no need, so that going on would use up the attempts and the budget of them all.
func (j *job) execute(live context.Context) (result proc.Result, failure string, err error) {
	ctx, cancel := context.WithTimeoutCause(live, j.MaxTime, stopReason(fmt.Sprintf("it ran past the cap of %s", j.MaxTime)))
	defer cancel()
	stdout, err := os.Create(j.path(stdoutFile))
	if err != nil {
		failure = because(&result, "the command could not be started", err)
		return result, failure, nil
	}
	defer stdout.Close()
	command := proc.Command{Args: j.Command, Env: j.environment(), Stdout: stdout, Guarded: true}
	if j.Stderr != nil {
		lines := &lineWriter{emit: func(line string) { j.Stderr(j.grant.Need, line) }}
		defer lines.flush()
		command.Stderr = lines
	}
	result, err = proc.Run(ctx, command)
	switch why, _ := errors.AsType[stopReason](context.Cause(ctx)); {
	case isNoProgram(err):
		return result, "", apierr.Invalid("the command cannot be run: %s", WhyNotRun(err))
	case err != nil:
		failure = because(&result, "the command could not be run", err)
		return result, failure, nil
	case result.Stopped:
		return result, "the command was stopped: " + string(cmp.Or(why, "the worker was interrupted")), nil
	case !result.OK():
		return result, "the command " + result.String(), nil
	}
	return result, "", nil
}

func (j *job) giveBack(ctx context.Context, reason string, cost ledger.Amount) (Outcome, error) {
	k, err := j.ledger.Unclaim(ctx, ledger.UnclaimRequest{Token: j.grant.Token, Reason: reason, Cost: cost})
	if refusal, ok := errors.AsType[*ledger.Error](err); ok && refusal.Class == ledger.Refused {
		return j.outcome(refusal.Code, refusal.Message), nil
	}
	return j.outcome(k.Status, reason), err
}
