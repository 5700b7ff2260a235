// Package missionrun runs a mission's workers and its gate side by side, until no work can go on.
package missionrun

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/record/record/internal/runner/judge"
	"github.com/record/record/internal/runner/missionfile"
	"github.com/record/record/internal/runner/worker"
	"github.com/record/record/ledger"
)

// lookEvery is how soon the run sees what other processes and the clock did: a vote, a lapse, the
// end of a back-off.
const lookEvery = 250 * time.Millisecond

// Config says how to run a mission. Its functions must be set, and may be called side by side.
type Config struct {
	Workers  worker.Config
	Judged   func(ledger.GatedResult)
	Progress func(ledger.Mission)
}

// Run works on a mission that was started from f. All that it knows is in the ledger, so a run that
// is killed loses only its commands' unfinished work. An interrupt is no error.
func Run(interrupt context.Context, l *ledger.Ledger, f *missionfile.File, m ledger.Mission, c Config) error {
	gate, err := judge.New(l, f, m)
	if err != nil {
		return err
	}
	submitted, judged, finish := make(chan struct{}, 1), make(chan struct{}, 1), make(chan struct{})
	workers := c.Workers
	workers.Claim.Mission, workers.Every, workers.Wake, workers.Finish = m.ID, lookEvery, judged, finish
	workers.Done = func(o worker.Outcome) {
		c.Workers.Done(o)
		nudge(submitted)
	}
	sweep := func(ctx context.Context) error {
		return gate.Sweep(ctx, workers.Jobs, func(r ledger.GatedResult) {
			c.Judged(r)
			nudge(judged)
		})
	}

	group, ctx := errgroup.WithContext(interrupt)
	group.Go(func() error { return worker.Run(ctx, l, workers) })
	group.Go(func() error {
		for {
			if err := sweep(ctx); err != nil {
				return err
			}
			now, err := l.GetMission(ctx, m.ID)
			if err != nil {
				return err
			}
			if c.Progress(now); now.Status != "running" {
				close(finish)
				return nil
			}
			select {
			case <-submitted:
			case <-time.After(lookEvery):
			case <-ctx.Done():
				return nil
			}
		}
	})
	if err = group.Wait(); err == nil {
		// Results that came in just before the deadline still get their verdicts.
		err = sweep(interrupt)
	}
	if interrupt.Err() != nil && errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

func nudge(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
