package engine

import "context"

// DropState lets go of the state in memory, which may hold events that were given up. The next use opens the
// stored index again.
func (e *Engine) DropState(ctx context.Context) error {
	return e.mu.with(ctx, toChange, func() error {
		x := e.index
		if e.index = nil; x == nil {
			return nil
		}
		return x.Close()
	})
}
