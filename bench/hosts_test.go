package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/record/record/ledger"
)

// workerVariable makes the test program a worker. It holds the first job's number, the last, and the ledger.
const workerVariable = "BENCH_WORKER"

// cycleInProcesses starts the clock once every worker has opened the ledger.
func cycleInProcesses(b *testing.B, location string, n int) time.Duration {
	l := newLedger(b, location)
	post(b, l, 256, n)
	check(b, l.Close())
	commands, starts := make([]*exec.Cmd, workers), make([]io.Closer, workers)
	for i := range commands {
		command := exec.CommandContext(b.Context(), os.Args[0])
		command.Env, command.Stderr = append(os.Environ(), fmt.Sprintf("%s=%d %d %s", workerVariable, i, n, location)), os.Stderr
		ready, err := command.StdoutPipe()
		check(b, err)
		starts[i], err = command.StdinPipe()
		check(b, errors.Join(err, command.Start()))
		_, err = ready.Read(make([]byte, 1))
		check(b, err)
		commands[i] = command
	}
	return timed(func() {
		for _, start := range starts {
			check(b, start.Close())
		}
		for _, command := range commands {
			check(b, command.Wait())
		}
	})
}

func workAsProcess(job string) (exitCode int) {
	if err := work(context.Background(), job); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

func work(ctx context.Context, job string) error {
	var first, n int
	var location string
	if _, err := fmt.Sscan(job, &first, &n, &location); err != nil {
		return err
	}
	l, err := ledger.Open(ctx, location, ledger.Options{Actor: fmt.Sprint("worker/", first)})
	if err != nil {
		return err
	}
	if _, err = l.Identity(ctx); err == nil {
		fmt.Println()
		_, err = io.ReadAll(os.Stdin)
	}
	for i := first; err == nil && i < n; i += workers {
		err = cycle(ctx, l, i)
	}
	return errors.Join(err, l.Close())
}
