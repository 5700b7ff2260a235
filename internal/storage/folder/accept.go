package folder

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/record/record/chain"
	"github.com/record/record/internal/storage/durable"
)

// AcceptLoss implements [storage.Place]. It moves the mark back to the last whole change, and sets aside what
// is left of the next. A chain that is damaged before its end stays as it is.
func (l *Log) AcceptLoss(ctx context.Context) (reached uint64, err error) {
	unlock, err := l.lock(ctx)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	marked, err := l.survey()
	if err != nil || marked.damage == nil {
		return 0, err
	}
	segments, err := l.segments()
	if err != nil {
		return 0, err
	}
	var unmarked survey
	if err := l.walk(&unmarked, segments); err != nil {
		return 0, err
	}
	switch {
	case unmarked.damage != nil:
		return 0, fmt.Errorf("%w; that is more than a lost tail, so mend it with record repair --from COPY", unmarked.damage)
	case unmarked.sound.head.Seq == 0:
		return 0, fmt.Errorf("%w: no event is left to go on from", chain.ErrDamaged)
	}
	if err := durable.WriteFile(filepath.Join(l.dir, markFile), formatMark(unmarked.sound), 0o666); err != nil {
		return 0, err
	}
	_, err = l.settle()
	return marked.mark.head.Seq, err
}
