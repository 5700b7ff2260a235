// Package demo plays a race for one need and a lost lease on a ledger, with real processes.
package demo

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"
)

// Racers is how many processes claim the one need.
const Racers = 32

// A Story runs the record program on a ledger, and tells what happens.
type Story struct {
	Program, Ledger string
	Tell            func(format string, args ...any)
}

// An Outcome is what the story showed.
type Outcome struct {
	Winners  int    `json:"winners"`
	Accepted string `json:"accepted"`   // the result that stands after the drill
	Late     string `json:"lease_lost"` // the one that came too late
}

type reply struct {
	ID, Need, Token, Actor string
	Expires                time.Time
	Error                  struct{ Code, Message string }
}

// A cast keeps the first thing that went against the script, and does nothing after that.
type cast struct {
	Story
	ctx context.Context
	err error
}

// Play runs the story. It fails if the ledger does not behave as the story says.
func (s Story) Play(ctx context.Context) (Outcome, error) {
	c := &cast{Story: s, ctx: ctx}
	data := c.must("", "ana", "site,depth\nnorth,4.2\nsouth,3.9\n", "add", "-", "--for", "depths measured in the field", "--kind", "survey", "--type", "table")
	need, winners := c.race(data.ID)
	outcome := c.drill(need)
	outcome.Winners = winners
	return outcome, c.err
}

func (c *cast) race(data string) (need string, winners int) {
	need = c.must("", "ana", "", "need", "post", "--kind", "compute", "--subject", "mean depth", "--parent", data).ID
	if c.err != nil {
		return "", 0
	}
	replies := make([]reply, Racers)
	var racers errgroup.Group
	for i := range replies {
		racers.Go(func() (err error) {
			replies[i], err = c.run(fmt.Sprint("worker", i+1), "", "claim", need)
			return err
		})
	}
	c.err = racers.Wait()
	var winner reply
	for _, r := range replies {
		if r.Token != "" {
			winner, winners = r, winners+1
		}
	}
	if c.err == nil && winners != 1 {
		c.err = fmt.Errorf("%d processes won the race, and exactly one must", winners)
	}
	c.tell("The race: %d processes claim %s at once.", Racers, need)
	c.tell("  %s wins with %s; the other %d are refused", winner.Actor, winner.ID, Racers-winners)
	result := c.must("", winner.Actor, "4.05\n", "submit", "-", "--need", need, "--token", winner.Token, "--type", "number")
	c.tell("  its result %s is accepted", result.ID)
	return need, winners
}

func (c *cast) drill(after string) Outcome {
	need := c.must("", "ana", "", "need", "post", "--kind", "write", "--subject", "one-line report", "--after", after).ID
	c.tell("The drill: a lease on %s runs out.", need)
	tried := c.must("", "dee", "", "claim", need)
	failure := c.must("", "dee", "", "submit", "--need", need, "--token", tried.Token, "--failed", "the unit of depth is unknown")
	c.tell("  dee tries and fails; the reason is kept as %s", failure.ID)

	slow := c.must("", "ben", "", "claim", need, "--lease", "200ms")
	c.tell("  ben claims it for 200 ms, and stalls")
	time.Sleep(time.Until(slow.Expires))
	quick := c.must("", "cy", "", "claim", need)
	accepted := c.must("", "cy", "The mean depth is 4.05 m.\n", "submit", "-", "--need", need, "--token", quick.Token, "--type", "report")
	c.tell("  cy claims it next, and %s is accepted", accepted.ID)
	late := c.must("lease-lost", "ben", "The mean depth is about 4 m.\n", "submit", "-", "--need", need, "--token", slow.Token, "--type", "report")
	c.tell("  ben submits late: %s is kept as lease-lost, and %s stands", late.ID, accepted.ID)
	return Outcome{Accepted: accepted.ID, Late: late.ID}
}

func (c *cast) tell(format string, args ...any) {
	if c.err == nil {
		c.Tell(format, args...)
	}
}

// must runs a command that has to end with the error code want, or with none.
func (c *cast) must(want, actor, stdin string, args ...string) (r reply) {
	if c.err != nil {
		return r
	}
	if r, c.err = c.run(actor, stdin, args...); c.err == nil && r.Error.Code != want {
		c.err = fmt.Errorf("record %s ended with %q in place of %q: %s", args[0], r.Error.Code, want, r.Error.Message)
	}
	return r
}

func (c *cast) run(actor, stdin string, args ...string) (r reply, err error) {
	command := exec.CommandContext(c.ctx, c.Program, append(args, "--ledger", c.Ledger, "--as", actor, "--json")...)
	command.Stdin = strings.NewReader(stdin)
	out, runErr := command.Output()
	if err := json.Unmarshal(out, &r, json.MatchCaseInsensitiveNames(true)); err != nil {
		return r, fmt.Errorf("record %s: %w", args[0], errors.Join(runErr, err))
	}
	return r, nil
}
