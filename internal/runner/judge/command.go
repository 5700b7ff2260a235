package judge

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/record/record/chain"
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

// A part is a file of a result, or its answer.
type part struct{ id, path string }

// partsOf lays the answer out as a file, unless the result has that very file already.
func partsOf(e exhibit, dir string) (parts []part, err error) {
	text := []byte(e.Answer + "\n")
	answered := e.Answer == ""
	for _, f := range e.Files {
		parts, answered = append(parts, part{f.ID, f.Path}), answered || chain.Hash(f.Digest) == chain.Sum(text)
	}
	if answered {
		return parts, nil
	}
	answer := part{"answer", filepath.Join(dir, "answer.txt")}
	return append(parts, answer), os.WriteFile(answer.path, text, 0o600)
}

// askOfEachPart passes a result only if the command passes all that the result holds.
func askOfEachPart(ctx context.Context, c missionfile.Command, e exhibit, dir string) (verdict ledger.CommandVerdict, err error) {
	parts, err := partsOf(e, dir)
	if err != nil {
		return verdict, err
	}
	if c.Together {
		parts = parts[:1]
	}
	for _, p := range parts {
		if verdict, err = ask(ctx, c, e, p, dir); err != nil || !verdict.Pass {
			if len(parts) > 1 {
				verdict.Reason += " on " + strings.Replace(p.id, "answer", "the answer", 1)
			}
			break
		}
	}
	return verdict, err
}

// ask runs a command on one part, with dir for its scratch files. Only an exit with status 0 is a
// pass. An error is this machine's failure or an interrupt, and no verdict.
func ask(ctx context.Context, c missionfile.Command, e exhibit, p part, dir string) (ledger.CommandVerdict, error) {
	task := filepath.Join(dir, "task.json")
	if err := worker.WriteJSON(task, e); err != nil {
		return ledger.CommandVerdict{}, err
	}
	stdin, err := os.Open(p.path)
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
			"RECORD_RESULT", p.path, "RECORD_PART", p.id, "RECORD_ANSWER", e.Answer, "RECORD_TASK", task, "RECORD_TOKEN", "",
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
