package judge

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/record/record/internal/runner/missionfile"
	"github.com/record/record/internal/runner/proc"
	"github.com/record/record/internal/runner/worker"
	"github.com/record/record/ledger"
)

const (
	verifierGrace = time.Second
	stdoutKept    = 4096
	notRun        = "it could not be run"
)

// An exhibit is what a verifier's command reads from RECORD_TASK.
type exhibit struct {
	ledger.GatedResult
	Files []worker.Input `json:"files"`
}

// ask runs a command on an exhibit, with dir for its scratch files. Only an exit with status 0 is a
// pass. An error is this machine's failure or an interrupt, and no verdict.
func ask(ctx context.Context, c missionfile.Command, e exhibit, dir string) (ledger.CommandVerdict, error) {
	task := filepath.Join(dir, "task.json")
	if err := worker.WriteJSON(task, e); err != nil {
		return ledger.CommandVerdict{}, err
	}
	stdin, err := os.Open(e.Files[0].Path)
	if err != nil {
		return ledger.CommandVerdict{}, err
	}
	defer stdin.Close()
	args := slices.Clone(c.Args)
	if program, own := c.OwnProgram(); own {
		args[0] = program
	}

	limited, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	var stdout lastBytes
	result, err := proc.Run(limited, proc.Command{
		Guarded: true,
		Args:    args, Dir: c.Dir, Stdin: stdin, Stdout: &stdout, Grace: verifierGrace,
		Env: worker.Environment(
			"RECORD_RESULT", e.Files[0].Path, "RECORD_TASK", task, "RECORD_TOKEN", "",
			"RECORD_NEED", e.Need, "RECORD_KIND", e.Kind, "RECORD_SUBJECT", e.Subject,
		),
	})
	verdict := ledger.CommandVerdict{Verdict: ledger.Verdict{Verifier: c.Name, Pass: err == nil && result.OK()}}
	switch {
	case verdict.Pass:
	case err != nil:
		verdict.Reason, verdict.Printed = notRun, worker.WhyNotRun(err)
	case result.Stopped:
		verdict.Reason = fmt.Sprintf("it timed out after %s", c.Timeout)
	case len(result.Stderr) > 0:
		verdict.Reason, verdict.Printed = "it "+result.String(), string(result.Stderr)
	default:
		verdict.Reason, verdict.Printed = "it "+result.String(), string(stdout)
	}
	return verdict, ctx.Err()
}

type lastBytes []byte

func (b *lastBytes) Write(p []byte) (int, error) {
	*b = append(*b, p...)
	*b = (*b)[max(0, len(*b)-stdoutKept):]
	return len(p), nil
}
