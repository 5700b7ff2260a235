//go:build !linux || !(amd64 || arm64)

package trace

import (
	"context"

	"github.com/record/record/internal/runner/proc"
)

// Available says why commands cannot be traced here.
func Available() error { return unavailable("it needs Linux on amd64 or arm64") }

// Run refuses to run the command.
func Run(context.Context, proc.Command, func(Access)) (proc.Result, string, error) {
	return proc.Result{}, "", Available()
}
