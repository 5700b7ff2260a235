// Package judge runs the commands of a mission's gate, on pending results and on known samples.
package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/printed"
	"github.com/record/record/internal/runner/missionfile"
	"github.com/record/record/internal/runner/proc"
	"github.com/record/record/internal/runner/worker"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/text/textfile"
	"github.com/record/record/ledger"
)

var errPrivate = errors.New("the key may not read the result")

// A Judge brings one mission's results before its gate.
type Judge struct {
	ledger  *ledger.Ledger
	file    *missionfile.File
	mission ledger.Mission
}

// New refuses a file whose verifiers are not the mission's, and an actor whose verdicts would not count.
func New(l *ledger.Ledger, f *missionfile.File, m ledger.Mission) (*Judge, error) {
	same := func(x, y ledger.Verifier) bool {
		x.Program, x.Pins = y.Program, y.Pins // checked around each run, as they can change at any time
		return x == y
	}
	if f.Request.Quorum != m.Quorum || !slices.EqualFunc(f.Request.Verifiers, m.Verifiers, same) {
		return nil, apierr.New(ledger.Refused, "mission-changed", "the verifiers in %s do not match those that %s recorded, so nothing was run; use the file that started it", f.Path, m.ID)
	}
	if len(f.Commands) > 0 && l.Actor() != m.Actor {
		return nil, apierr.New(ledger.Refused, "not-starter", "command verdicts in %s count only from %s, who started it, so nothing was run", m.ID, m.Actor)
	}
	return &Judge{ledger: l.Once(""), file: f, mission: m}, nil
}

// Sweep judges the results that are due, a number at once, and passes each to done, one at a time.
// A private result that the key may not read stays pending, and is reported once the others are judged.
func (j *Judge) Sweep(ctx context.Context, jobs int, done func(ledger.GatedResult)) error {
	due, err := j.ledger.ListPending(ctx, ledger.ListPendingRequest{Mission: j.mission.ID, Due: true})
	if err != nil {
		return err
	}
	var oneAtATime sync.Mutex
	var private []string
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(jobs, 1))
	for _, result := range due.Items {
		group.Go(func() error {
			judged, err := j.judge(ctx, result)
			// Another gate or an actor was quicker, or the need was paused meanwhile.
			if slices.Contains([]string{"not-pending", "voted", "held", "stopped"}, ledger.Code(err)) {
				return nil
			}
			oneAtATime.Lock()
			defer oneAtATime.Unlock()
			switch {
			case errors.Is(err, errPrivate):
				private = append(private, result.ID)
			case err != nil:
				return fmt.Errorf("judging %s: %w", result.ID, err)
			default:
				done(judged)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil || len(private) == 0 {
		return err
	}
	return apierr.New(ledger.Refused, "private", "this key may not read the private files of %d of the results, such as %s, so those stay pending; "+
		"judge them where the ledger is, or with an admin's key under the name %s, who started %s", len(private), slices.Min(private), j.mission.Actor, j.mission.ID)
}

func (j *Judge) judge(ctx context.Context, result ledger.GatedResult) (ledger.GatedResult, error) {
	req := ledger.JudgeResultRequest{Result: result.ID}
	if result.Uninspected {
		req.Blank = j.isBlank(ctx, result)
	}
	for _, v := range j.mission.Verifiers {
		c, isCommand := j.file.Command(v.Name)
		if !isCommand || !slices.Contains(result.Awaits, v.Name) {
			continue
		}
		verdict, err := j.verdict(ctx, v, c, result)
		if err != nil {
			return result, err
		}
		verdict.Command, verdict.Printed = c.Digest(), strings.ToValidUTF8(verdict.Printed, "\uFFFD")
		req.Verdicts = append(req.Verdicts, verdict)
	}
	judged, err := j.ledger.JudgeResult(ctx, req)
	judged.Reason = printed.Verdicts(ctx, (*op.Handle)(j.ledger), judged.Review, judged.Reason)
	return judged, err
}

// isBlank takes a file that it cannot read for one that says something, which leaves the verdict as it was.
func (j *Judge) isBlank(ctx context.Context, result ledger.GatedResult) bool {
	return !slices.ContainsFunc(result.Files, func(id string) bool {
		_, content, err := j.ledger.OpenContent(ctx, id)
		if err != nil {
			return true
		}
		defer content.Close()
		watched := &textfile.BlankWatcher{Reader: content}
		_, err = io.Copy(io.Discard, watched)
		return err != nil || !watched.Blank()
	})
}

func no(verifier, reason, detail string) ledger.CommandVerdict {
	return ledger.CommandVerdict{Verdict: ledger.Verdict{Verifier: verifier, Reason: reason}, Printed: detail}
}

// tampered returns a no if the command's files are not those that the mission recorded.
func tampered(v ledger.Verifier, c missionfile.Command) (ledger.CommandVerdict, bool) {
	program, programErr := c.HashProgram()
	pins, pinsErr := c.HashPins()
	switch err := cmp.Or(programErr, pinsErr); {
	case err != nil:
		return no(v.Name, notRun, err.Error()), true
	case program != v.Program:
		return no(v.Name, "its program has changed since the mission started", c.Args[0]), true
	case v.Pins != artifact.Digest{} && pins.Digest() != v.Pins:
		return no(v.Name, "a file that it pins has changed since the mission started", strings.Join(pins.ChangedSince(nil), ", ")), true
	}
	return ledger.CommandVerdict{}, false
}

// verdict gives each command its own copy of the files, so that none can change what the next one sees.
func (j *Judge) verdict(ctx context.Context, v ledger.Verifier, c missionfile.Command, result ledger.GatedResult) (ledger.CommandVerdict, error) {
	if verdict, changed := tampered(v, c); changed {
		return verdict, nil
	}
	dir, remove, err := proc.Scratch("gate")
	if err != nil {
		return ledger.CommandVerdict{}, err
	}
	defer remove()
	e := exhibit{GatedResult: result}
	for _, id := range result.Files {
		file, err := worker.Fetch(ctx, j.ledger, id, dir)
		if ledger.Code(err) == "private" {
			return ledger.CommandVerdict{}, errPrivate
		}
		if worker.Unreadable(err) {
			return no(v.Name, "the result cannot be read", err.Error()), nil
		}
		if err != nil {
			return ledger.CommandVerdict{}, err
		}
		e.Files = append(e.Files, file)
	}
	verdict, err := askOfEachPart(ctx, c, e, dir)
	if meanwhile, changed := tampered(v, c); changed {
		return meanwhile, err
	}
	return verdict, err
}
