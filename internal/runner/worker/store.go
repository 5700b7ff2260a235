package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/ledger"
)

// storeTrusted is how long a check of the store holds, so that a busy worker seldom pays for one.
const storeTrusted = 5 * time.Second

// A storeCheck is shared by a pool's jobs.
type storeCheck struct {
	mu     sync.Mutex
	passed time.Time
}

// run returns the failure that a result would meet, unless a check passed less than trusted ago. A refusal
// says nothing about the store.
func (c *storeCheck) run(ctx context.Context, l *ledger.Ledger, trusted time.Duration) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.passed) < trusted {
		return nil
	}
	_, err := results.CheckStore.Call(ctx, (*op.Handle)(l), struct{}{})
	if failure, ok := errors.AsType[*ledger.Error](err); ok && failure.Class == ledger.Failed {
		c.passed = time.Time{}
		return err
	}
	c.passed = time.Now()
	return nil
}

// clearDoubt checks the store at the start and after trouble, when a claim might only have to be given back.
func (p *pool) clearDoubt(ctx context.Context) error {
	if !p.inDoubt {
		return nil
	}
	troubled := p.troubled
	p.troubled = nil
	if err := p.store.run(ctx, p.ledger, 0); err != nil && ctx.Err() == nil {
		return err
	}
	// The store works, so the trouble may lie with these needs, and would come again at once.
	for _, need := range troubled {
		p.givenBack[need] = time.Now()
	}
	p.inDoubt = false
	return nil
}

// salvage ends a job whose attempt could not be recorded. That is no fault of the need's.
func (j *job) salvage(ctx context.Context, req ledger.SubmitRequest) {
	if req.Failed == "" {
		j.tell(j.setAside())
	}
	_, _ = j.giveBack(ctx, "the result could not be recorded", req.Cost) // or else the lease runs out
}

// setAside moves the result out of the job's folder, and says where it is.
func (j *job) setAside() string {
	dir, err := os.MkdirTemp("", "record-result-"+j.grant.Need+"-")
	if err == nil {
		err = os.Rename(j.path(stdoutFile), filepath.Join(dir, stdoutFile))
		if _, absent := os.Stat(j.path(reportFile)); absent == nil {
			err = cmp.Or(err, os.Rename(j.path(reportFile), filepath.Join(dir, reportFile)))
		}
	}
	if err != nil {
		return fmt.Sprintf("the result could not be recorded, nor set aside: %v", err)
	}
	return fmt.Sprintf("the result could not be recorded, and is kept in %s; to hand it in, claim %s and submit that file", filepath.Join(dir, stdoutFile), j.grant.Need)
}
