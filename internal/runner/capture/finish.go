package capture

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/record/record/internal/ops/pipeline"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/runner/proc"
	"github.com/record/record/ledger"
)

const (
	// StdinAttr is set on the outputs of a command that read a stdin which is not on record.
	StdinAttr = "stdin"

	// stdoutAttr is set likewise if its stdout went to a file in the workspace that is no output.
	stdoutAttr = "stdout"

	// cannotRun is the status that a shell gives to a program that it found and could not start.
	cannotRun = 126
	// mostChanged bounds the names of changed inputs in one event.
	mostChanged = 50
)

// finish records how the command ended: its outputs, or else a failure.
func (r *run) finish(ctx context.Context, ended proc.Result, runErr error, took time.Duration) (err error) {
	r.result.ExitCode = ended.ExitCode
	attrs := map[string]string{"command": r.result.Command, "exit_status": strconv.Itoa(ended.ExitCode), "duration": took.Round(time.Millisecond).String()}
	if git := r.recipe.Git; git != nil {
		r.result.GitCommit, attrs["git_commit"], attrs["git_dirty"] = git.Commit, git.Commit, strconv.FormatBool(git.Dirty)
	}
	if r.Stdin == "" && r.stdin.wasRead() {
		attrs[StdinAttr] = "unrecorded"
		r.Warn("the command read from stdin, which is not recorded, so this step cannot be run again; redirect it from a file in the workspace")
	}
	if r.Trace {
		attrs["trace"] = map[bool]string{true: "complete", false: "incomplete"}[r.result.Untraced == ""]
	}
	// An interrupted run is recorded too.
	lasting := context.WithoutCancel(ctx)

	switch err = r.linkLate(ctx); {
	case runErr != nil:
		// The error names the program, so it goes with the output, which can be erased.
		r.result.Failure, r.result.ExitCode, attrs["exit_status"] = "the command could not be run", cannotRun, strconv.Itoa(cannotRun)
		ended.Stderr = fmt.Appendln(ended.Stderr, runErr)
		r.Warn("%v", runErr)
	case !ended.OK():
		r.result.Failure = "the command " + ended.String()
	case err != nil:
		r.result.Failure = "the inputs could not be recorded"
		r.Warn("%v", err)
	default:
		if err = r.submitOutputs(ctx, r.ending(attrs)); len(r.result.Artifacts) > 0 {
			return err
		}
		r.result.Failure = err.Error()
	}
	if ended.StderrCut {
		attrs["stderr_cut"] = "true"
	}
	req := r.ending(attrs)
	req.Failed, req.Type, req.Files = r.result.Failure, "stderr", []ledger.File{{Name: "stderr.txt", Reader: bytes.NewReader(ended.Stderr)}}
	if err = r.end(lasting, req); ledger.Code(err) == "redacted" {
		req.Files, req.Type = nil, "" // the same stderr was redacted before, and the reason stands for it
		err = r.end(lasting, req)
	}
	return err
}

// linkLate records the inputs that only the run itself could tell.
func (r *run) linkLate(ctx context.Context) error {
	if r.tracer != nil {
		if err := r.tracer.linkInputs(ctx); err != nil {
			return err
		}
	}
	return r.linkArguments(ctx)
}

func (r *run) ending(attrs map[string]string) steps.EndRunRequest {
	req := steps.EndRunRequest{
		SubmitRequest: ledger.SubmitRequest{Need: r.Need, Token: r.Token, Cost: r.Cost, Attrs: maps.Clone(attrs)},
		Command:       r.result.Command, Undeclared: len(r.Inputs()) == 0,
	}
	for _, input := range r.result.Inputs {
		if req.Inputs = append(req.Inputs, input.ID); input.placed {
			req.Places = append(req.Places, steps.Place{Artifact: input.ID, Path: input.Path})
		}
	}
	return req
}

func (r *run) end(ctx context.Context, req steps.EndRunRequest) (err error) {
	if r.result.Submission, err = steps.EndRun.Call(ctx, r.ledger, req); len(r.result.Artifacts) > 0 {
		first := r.result.Artifacts[0]
		if r.result.Step = first.Inputs; first.Tainted || first.Vetoed {
			r.Warn("warning: %s is %s; see: record why %[1]s", first.ID, strings.Join(first.Marks(), ", "))
		}
	}
	return err
}

func (r *run) submitOutputs(ctx context.Context, req steps.EndRunRequest) error {
	places, err := r.findOutputs(ctx)
	if err != nil {
		return err
	}
	written := map[string]bool{}
	for _, place := range places {
		written[place] = true
	}
	if changed := r.changedInputs(ctx, written); len(changed) > 0 {
		r.Warn("the input %s changed during the run, so the outputs are marked, and stale", r.few(changed))
		for _, place := range changed[:min(len(changed), mostChanged)] {
			req.Changed = append(req.Changed, r.Space.Name(place))
		}
	}
	r.nameForgotten(ctx, written)

	if slices.ContainsFunc(r.result.Undeclared, func(place string) bool { return r.isStream(place, r.Out) }) {
		req.Attrs[stdoutAttr] = "unrecorded"
	}
	if at := slices.IndexFunc(places, func(place string) bool { return r.before[place].Size > 0 }); at >= 0 && len(r.result.Inputs) == 0 && !r.Trace && !r.Replay {
		r.Warn("%s was there before, and this step has no inputs; if the command read it, name it with --in too", r.Space.Shown(places[at]))
	}

	req.Type, req.Partial = r.Type, r.Partial
	if req.Files, err = r.outputFiles(ctx, places); err != nil {
		return errors.New("the outputs could not be read")
	}
	added, err := pipeline.Stamp(ctx, r.Space, req.Files)
	if r.result.Outputs = req.Files; len(places) == 0 {
		req.Files = []ledger.File{{Name: "status.txt", Text: "the command exited with status 0\n"}}
	}
	if err == nil {
		err = r.end(ctx, req)
	}
	if added.Recorded(r.result.Artifacts); err != nil && len(r.result.Artifacts) == 0 {
		return fmt.Errorf("the outputs could not be recorded: %w", err)
	}
	return err
}
