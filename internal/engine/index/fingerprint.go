package index

import (
	"cmp"
	"context"
	"errors"
	"runtime"

	"github.com/record/record/internal/rules/state"
)

// Fingerprint sums up the whole state.
func (x *Index) Fingerprint(ctx context.Context) (*state.Fingerprint, error) {
	f, err := x.StoredFingerprint(ctx)
	f.AddChanges(x.State)
	return f, cmp.Or(err, x.Err())
}

// StoredFingerprint reads every stored row. It may run beside any use of the state that does not fold it.
func (x *Index) StoredFingerprint(ctx context.Context) (f *state.Fingerprint, err error) {
	if f = new(state.Fingerprint); x.base == nil {
		return f, nil
	}
	defer catch(&err)
	rows, err := x.base.db.NewIter(nil)
	if err != nil {
		return f, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for count, more := 0, rows.First(); more; count, more = count+1, rows.Next() {
		value, err := rows.ValueAndErr()
		if count%1024 == 0 {
			runtime.Gosched() // a replay's readers have more need of the core
			err = cmp.Or(err, ctx.Err())
		}
		if err != nil {
			return f, err
		}
		if key := rows.Key(); string(key) != stampKey {
			f.Add(key, value)
		}
	}
	return f, nil
}
