package engine

import (
	"fmt"

	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
)

// An olderFormat refuses a write that the ledger must be upgraded for.
type olderFormat int

func (f olderFormat) Error() string {
	return fmt.Sprintf("this ledger has format %d, and this release writes format %d. Once everyone who uses the ledger has this release, run: record upgrade", int(f), rules.Format)
}

// Unwrap gives it the code of a ledger that is too new, since both call for an upgrade.
func (olderFormat) Unwrap() error { return chain.ErrNewer }

// UpgradeNotice is what a user is told of an upgrade that a write caused.
func UpgradeNotice() string {
	return fmt.Sprintf("upgraded the ledger to format %d; older releases of record cannot use it from now on", rules.Format)
}

// plan returns the change that a write makes, after the upgrade that it needs, if it needs one. It adds their lines.
func (b *batch) plan(w Write) (upgrade, c *Change, err error) {
	if format := b.view.Format(); format > 0 && format < rules.Format && !w.KeepFormat {
		savepoint, lines := b.view.Savepoint(), b.lines
		if upgrade, c, err = b.planUpgraded(w); err != nil {
			return nil, nil, err
		}
		if c != nil && len(c.events) > 0 {
			if b.manualUpgrade {
				return nil, nil, olderFormat(format)
			}
			return upgrade, c, nil
		}
		b.view.Rollback(savepoint)
		b.lines = lines
	}
	c, err = b.planChange(w)
	return nil, c, err
}

// planUpgraded returns no change if the rules refuse the upgrade, as they do on a sealed ledger. The
// write then meets that refusal itself, unless it is a retry or resumes the ledger.
func (b *batch) planUpgraded(w Write) (upgrade, c *Change, err error) {
	upgrade, refusal := b.planChange(Write{Actor: w.Actor, Plan: func(c *Change) error {
		return c.Emit(rules.LedgerUpgraded{Format: rules.Format})
	}})
	if refusal == nil {
		c, err = b.planChange(w)
	}
	return upgrade, c, err
}

func (b *batch) planChange(w Write) (*Change, error) {
	c := &Change{View: b.view, Author: rules.Author{Actor: w.Actor}, request: w.Request, head: rules.Head(b.view.State)}
	if w.Vouched != "" && c.Format() > 1 {
		c.Vouched = w.Vouched
	}
	c.refusal = b.chooseKey(c)
	if err := planOrRepeat(c, w); err != nil {
		return nil, err
	}
	lines, err := c.seal(b.lines, b.mayJoin)
	if err == nil {
		b.lines = lines
	}
	return c, err
}
