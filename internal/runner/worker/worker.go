// Package worker claims needs, and runs a command for each.
package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"sync"
	"time"

	"github.com/record/record/internal/ops/claims"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/ledger"
)

// The defaults of a Config, and the most commands at once.
const (
	DefaultLease   = 30 * time.Second
	DefaultMaxTime = time.Hour
	MaxJobs        = 1000
)

// shortestRest is how long a need that was given back is left to others, however soon the next wake is.
const shortestRest = 2 * time.Second

// troubleRest is the pause after a failure of the surroundings.
const troubleRest = 5 * time.Second

// Config says what to claim and what to run.
type Config struct {
	Command []string
	Claim   ledger.ClaimRequest // its Lease is renewed for as long as the command runs
	Jobs    int                 // commands at once; the default is one
	Private bool                // of all that it submits
	MaxTime time.Duration       // the cap on one command, after which it is stopped

	// Every is the longest time between two tries to claim. A need that fits is tried at once. With
	// zero, Run returns when nothing more fits.
	Every time.Duration
	// Wake, if set, starts a wake early. Closing Finish ends Run once the running commands have ended.
	Wake, Finish <-chan struct{}

	// Trouble, if set, is told of failures of the surroundings, which then do not end Run.
	Trouble func(error)
	// Done is told of each claim's end, one at a time.
	Done func(Outcome)
	// Stderr gets the commands' stderr and the worker's remarks on them, line by line, from many goroutines.
	Stderr func(need, line string)
}

// An Outcome is what came of one claim.
type Outcome struct {
	ID        string   `json:"id"`     // the claim
	Status    string   `json:"status"` // that of what was submitted, or else of the claim
	Need      string   `json:"need"`
	Subject   string   `json:"subject"`
	Actor     string   `json:"actor"`
	Reason    string   `json:"reason,omitzero"`
	Artifacts []string `json:"artifacts"`
}

// Check refuses a configuration under which every claim would be wasted.
func (c Config) Check() error {
	var fault string
	if len(c.Command) == 0 {
		fault = "there is no command; give it after --"
	} else if _, err := exec.LookPath(c.Command[0]); err != nil {
		fault = fmt.Sprintf("the command cannot be run, so nothing was claimed: %v", err)
	} else if c.Jobs > MaxJobs {
		fault = fmt.Sprintf("%d commands at once are over the limit of %d", c.Jobs, MaxJobs)
	} else {
		return nil
	}
	return apierr.Invalid("%s", fault)
}

type ended struct {
	seat    int
	outcome Outcome
	err     error
}

type pool struct {
	Config
	ledger *ledger.Ledger
	free   []int // seats, the lowest last
	ended  chan ended
	// givenBack holds when a command gave each need back. That is no failed attempt, so nothing in the
	// ledger would keep this worker from taking the need again at once, and for ever.
	givenBack map[string]time.Time
	// idle is why the last claim got nothing. It is cleared for good by the first that gets something.
	idle   error
	worked bool

	store    storeCheck
	inDoubt  bool     // the store is to be checked before the next claim
	troubled []string // the needs whose jobs raised that doubt
}

// Run works as ACTOR/1 to ACTOR/Jobs, where ACTOR is l's. When ctx ends it stops the commands, gives
// their claims back and returns nil. A single wake that finds no work returns the claim's refusal.
func Run(ctx context.Context, l *ledger.Ledger, c Config) error {
	if err := c.Check(); err != nil {
		return err
	}
	c.Jobs, c.MaxTime, c.Claim.Lease = max(c.Jobs, 1), cmp.Or(c.MaxTime, DefaultMaxTime), cmp.Or(c.Claim.Lease, DefaultLease)
	p := &pool{Config: c, ledger: l.Once(""), ended: make(chan ended, c.Jobs), givenBack: map[string]time.Time{}, inDoubt: true}
	for seat := c.Jobs; seat > 0; seat-- {
		p.free = append(p.free, seat)
	}
	jobs, stopJobs := context.WithCancel(ctx)
	defer stopJobs()
	err := p.serve(jobs)
	if err != nil {
		stopJobs()
	}
	for len(p.free) < p.Jobs {
		err = cmp.Or(err, p.collect(<-p.ended))
	}
	return err
}

func (p *pool) serve(ctx context.Context) error {
	var wakes <-chan time.Time
	if p.Every > 0 {
		ticker := time.NewTicker(p.Every)
		defer ticker.Stop()
		wakes = ticker.C
	}
	for {
		trouble := p.fill(ctx)
		if err := p.tolerate(trouble); err != nil {
			return err
		}
		if p.Every == 0 && len(p.free) == p.Jobs {
			return p.idle
		}
		if goOn, err := p.sleep(ctx, wakes, trouble != nil); !goOn {
			return err
		}
	}
}

// sleep returns when there is a reason to claim again, or to stop.
func (p *pool) sleep(ctx context.Context, wakes <-chan time.Time, troubled bool) (goOn bool, err error) {
	ctx, cancel := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer cancel()
	chance := make(chan struct{})
	if p.Every > 0 && len(p.free) > 0 {
		l, claim := p.seated(), p.Claim
		watcher.Go(func() {
			defer close(chance)
			if troubled || claims.AwaitChance(ctx, (*op.Handle)(l), claim, op.LongestAwait) != nil {
				select {
				case <-time.After(troubleRest):
				case <-ctx.Done():
				}
			}
		})
	}
	select {
	case e := <-p.ended:
		err = p.collect(e)
		return err == nil, err
	case <-wakes:
		maps.DeleteFunc(p.givenBack, func(_ string, at time.Time) bool { return time.Since(at) >= shortestRest })
	case <-chance:
	case <-p.Wake:
	case <-p.Finish:
		return false, nil
	case <-ctx.Done():
	}
	return ctx.Err() == nil, nil
}

// seated returns the handle of the lowest free seat.
func (p *pool) seated() *ledger.Ledger {
	return p.ledger.As(fmt.Sprintf("%s/%d", p.ledger.Actor(), p.free[len(p.free)-1]))
}

// fill claims for each free seat, and only then starts its command.
func (p *pool) fill(ctx context.Context) error {
	if err := p.clearDoubt(ctx); err != nil {
		return err
	}
	p.Claim.Except = slices.Collect(maps.Keys(p.givenBack))
	for len(p.free) > 0 && ctx.Err() == nil {
		seat, l := p.free[len(p.free)-1], p.seated()
		// A claim that is cut short may still be granted, and nobody could give it back.
		grant, err := l.Claim(context.WithoutCancel(ctx), p.Claim)
		if refusal, ok := errors.AsType[*ledger.Error](err); ok && (refusal.Class == ledger.Unavailable || refusal.Code == "over-budget") {
			if !p.worked {
				p.idle = err
			}
			return nil
		}
		if err != nil {
			return err
		}
		p.free, p.idle, p.worked = p.free[:len(p.free)-1], nil, true
		j := &job{Config: p.Config, ledger: l, grant: grant, granted: time.Now(), store: &p.store}
		go func() {
			outcome, err := j.run(ctx)
			p.ended <- ended{seat, outcome, err}
		}()
	}
	return nil
}

func (p *pool) collect(e ended) error {
	p.free = append(p.free, e.seat)
	slices.SortFunc(p.free, func(a, b int) int { return b - a })
	if e.err != nil {
		p.inDoubt, p.troubled = true, append(p.troubled, e.outcome.Need)
		return p.tolerate(fmt.Errorf("%s on %s: %w", e.outcome.ID, e.outcome.Need, e.err))
	}
	if e.outcome.Status == "released" || e.outcome.Status == "handed-off" {
		p.givenBack[e.outcome.Need] = time.Now()
	}
	if p.Done != nil {
		p.Done(e.outcome)
	}
	return nil
}

func (p *pool) tolerate(err error) error {
	if known, ok := errors.AsType[*ledger.Error](err); err == nil || p.Trouble == nil || ok && known.Class != ledger.Failed {
		return err
	}
	p.Trouble(err)
	return nil
}
