package results

import (
	"bytes"
	"context"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/storage/pack"
)

// CheckStore stages an object that is too large to be held back, so that the store sees a real write.
var CheckStore = op.Def[struct{}, struct{}]{
	Name: "store.check", Summary: "Fail if a result could not be stored now. Nothing is kept.", Access: op.WriteAccess, ForWorkers: true,
	Direct: func(ctx context.Context, l *op.Handle, _ struct{}) (struct{}, error) {
		err := l.Traits().ReadOnly
		if err != nil {
			return struct{}{}, err
		}
		staged, err := l.Place().Stage(ctx, bytes.NewReader(make([]byte, pack.ObjectLimit)))
		if err == nil {
			staged.Discard()
		}
		return struct{}{}, err
	},
}
