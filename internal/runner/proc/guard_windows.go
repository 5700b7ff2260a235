package proc

import (
	"context"
	"os/exec"
	"time"
)

// A job object ends with the process that made it, so Windows needs no guard.
const canGuard = false

// Guard does nothing here.
func Guard() {}

func tellSweeper(rune, string) {}

func runGuarded(ctx context.Context, cmd *exec.Cmd, grace time.Duration) (Result, error) {
	return runInGroup(ctx, cmd, grace, false)
}
