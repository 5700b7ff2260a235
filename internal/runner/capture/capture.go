// Package capture runs a command, and records it as a step: what it read, and what it wrote.
package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/pipeline"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/runner/lease"
	"github.com/record/record/internal/runner/proc"
	"github.com/record/record/internal/runner/trace"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/workspace"
	"github.com/record/record/internal/workspace/recipe"
	"github.com/record/record/ledger"
)

// Request is a command to capture.
type Request struct {
	recipe.Action
	Space *workspace.Workspace // as seen from the command's folder

	Subject     string // what it is for; the default names the output, or the folder of several
	Lease       time.Duration
	Need, Token string        // a claim to run under, in place of a subject
	Partial     bool          // that claim goes on afterwards
	Cost        ledger.Amount // of all the work under the claim, whether or not the command succeeds

	IfChanged bool // skip the step if it is up to date
	// Replay says that the action is a recorded one, whose folder, variables and redirections hold as they are.
	Replay bool
	// InCompany says that other steps run meanwhile, so that a changed file tells nothing about this one.
	InCompany bool

	// Await stands in for running the command, if the action is a block. It returns when that has ended.
	Await func(context.Context) proc.Result

	// BeforeWrite is told of each path that a traced command is about to change.
	BeforeWrite func(path string)

	Streams
	Warn func(format string, args ...any)
}

// Streams are those of the command. In may be nil.
type Streams struct{ In, Out, Err *os.File }

// Input is a file that the command read, and the artifact that stands for it.
type Input struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Path string `json:"path,omitzero"`
	New  bool   `json:"new"` // no artifact stood for it, so it was recorded now

	sight    workspace.Sight
	unstored bool // the ledger does not keep its bytes
	placed   bool // the artifact has no path of its own
}

// Result is what was recorded.
type Result struct {
	Need      string  `json:"need"`
	Claim     string  `json:"claim"`
	Step      string  `json:"step"`
	Command   string  `json:"command"` // the artifact that holds the command line
	ExitCode  int     `json:"exit_status"`
	GitCommit string  `json:"git_commit,omitzero"`
	Inputs    []Input `json:"inputs"`
	Failure   string  `json:"reason,omitzero"`
	// Undeclared lists the paths that changed during the run, and are no outputs.
	Undeclared []string `json:"undeclared,omitempty"`
	// Untraced says why a trace may have missed files.
	Untraced string `json:"trace_incomplete,omitzero"`
	ledger.Submission

	Outputs  []ledger.File `json:"-"`
	Quiet    bool          `json:"-"` // stderr is an output, so nothing more may be written to it
	UpToDate *steps.Step   `json:"-"` // the earlier run, if this one was skipped
}

type run struct {
	Request
	ledger *op.Handle
	recipe recipe.Recipe

	before    workspace.Stamps // of the outputs that existed, and of the files in the arguments
	snapshot  workspace.Stamps // of the whole workspace, or nil
	arguments []string         // the paths of the files that the arguments name
	stdin     stdinWatch
	tracer    *tracer
	linked    map[string]bool // the places among the result's inputs
	result    Result
}

// Run captures a command. One that fails is a Result with a Failure. Beside an error, the Result has
// artifacts if the ledger kept the work that it refused.
func Run(ctx context.Context, l *ledger.Ledger, req Request) (Result, error) {
	r := &run{Request: req, ledger: (*op.Handle)(l), linked: map[string]bool{}}
	if err := r.look(ctx); err != nil {
		return Result{}, err
	}
	// A run that is to end its claim has a result to give, whatever was run before.
	if r.IfChanged && (r.Need == "" || r.Partial) {
		if earlier, err := r.skip(ctx); err != nil || earlier != nil {
			return Result{UpToDate: earlier, Quiet: r.result.Quiet}, err
		}
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var submitting atomic.Bool // which ends the claim, and says so itself if it was lost
	keep := func(k ledger.Claim) func() {
		held := lease.Lease{Claim: k.ID, Token: r.Token, Length: k.Expires.Sub(cmp.Or(k.Renewed, k.Granted)), Renewed: time.Now()}
		return held.Keep(ctx, l, func(loss lease.Loss) {
			switch {
			case submitting.Load():
			case loss.Claim.Status == "stopped":
				r.Warn("%s is stopped; stopping the command", k.Need)
				stop()
			default:
				r.Warn("%s; the command goes on, and its outputs will be kept but not accepted", loss.Reason)
			}
		})
	}
	if r.Need != "" {
		// Hashing the inputs may take longer than the lease has left.
		claim, err := l.Renew(ctx, ledger.RenewRequest{Token: r.Token})
		if err != nil {
			return Result{}, err
		}
		defer keep(claim)()
	}
	begun, err := r.begin(ctx)
	if err != nil {
		return Result{}, err
	}
	if r.Need == "" {
		r.Need, r.Token = begun.Claim.Need, begun.Token
		defer keep(begun.Claim)()
	}
	started := time.Now()
	ended, err := r.execute(ctx)
	submitting.Store(true)
	err = r.finish(ctx, ended, err, time.Since(started))
	return r.result, err
}

// look finds whatever is wrong with the request before anything is recorded.
func (r *run) look(ctx context.Context) error {
	program := r.Command[0]
	if filepath.Base(program) != program && !filepath.IsAbs(program) {
		program = filepath.Join(r.Space.Dir, program)
	}
	if _, err := exec.LookPath(program); err != nil && !r.Block {
		return apierr.Invalid("cannot run %s: %v", r.Command[0], errors.Unwrap(err))
	}
	if r.Trace {
		if err := cmp.Or(r.Space.Require(), trace.Available()); err != nil {
			return err
		}
	}
	if _, err := steps.CheckRun.Call(ctx, r.ledger, r.purpose()); err != nil {
		return err
	}
	r.Folder = r.Space.PlaceOf(".")
	if err := r.stampFiles(ctx); err != nil || r.Replay {
		return err
	}
	return r.findRedirections(ctx)
}

func (r *run) purpose() steps.Purpose {
	p := steps.Purpose{Need: r.Need, Token: r.Token, Lease: r.Lease, Type: r.Type}
	if r.Need == "" {
		p.Subject = r.subject()
	}
	return p
}

func (r *run) begin(ctx context.Context) (steps.BegunRun, error) {
	if err := r.linkDeclared(ctx, pipeline.New(r.ledger, r.Space)); err != nil {
		return steps.BegunRun{}, err
	}
	r.recipe.Action, r.recipe.Subject, r.recipe.Dir, r.recipe.Workspace = r.Action, r.Subject, r.Space.Dir, r.Space.Top
	r.recipe.Git, r.recipe.Started = recipe.CheckoutAt(ctx, r.Space.Dir), time.Now().UTC()
	author := recipe.ThisUser()
	begun, err := steps.BeginRun.Call(ctx, r.ledger, steps.BeginRunRequest{
		Purpose: r.purpose(), Files: []op.File{{Text: author.Sealed(r.recipe).Encode()}}, Tag: author.Tag(r.Action),
	})
	r.result.Need, r.result.Claim, r.result.Command = begun.Claim.Need, begun.Claim.ID, begun.Command
	return begun, err
}

func (r *run) execute(ctx context.Context) (proc.Result, error) {
	r.before.Settle()
	r.snapshot.Settle()
	if r.Block {
		return r.Await(ctx), nil
	}
	command := proc.Command{Args: r.Command, Stdout: r.Out, Stderr: r.Err, Interactive: !r.InCompany}
	if r.In != nil {
		command.Stdin = r.In
	}
	if r.Replay {
		command.Dir, command.Env = r.Space.Dir, append(r.Environment(os.Environ()), "PWD="+r.Space.Dir)
	}
	r.stdin = watchStdin(r.In)
	if !r.Trace {
		return proc.Run(ctx, command)
	}
	r.tracer = newTracer(r)
	ended, incomplete, err := trace.Run(ctx, command, func(access trace.Access) { r.tracer.note(ctx, access) })
	if r.result.Untraced = incomplete; incomplete != "" {
		r.Warn("the trace is incomplete: %s; name what it may have missed with --in and --out", incomplete)
	}
	return ended, err
}

// subject never has the command's arguments, which may be secret: an event cannot be erased. Nor does it name
// one output among several, since it is published with any of them.
func (r *run) subject() string {
	if r.Subject != "" {
		return r.Subject
	}
	program := strings.ToValidUTF8(filepath.Base(r.Command[0]), "\uFFFD")
	if len(r.Writes) == 0 {
		return "run " + program
	}
	folder, glob := r.Writes[0].Split()
	if len(r.Writes) == 1 && !strings.Contains(glob, "{") {
		return "make " + r.nameOf(r.Writes[0])
	}
	for _, pattern := range r.Writes {
		base, _ := pattern.Split()
		if !workspace.IsPath(base) {
			folder = "."
		}
		for folder != "." && !workspace.Within(base, folder) {
			folder = path.Dir(folder)
		}
	}
	if folder == "." {
		return "make files with " + program
	}
	return "make files in " + strings.ToValidUTF8(folder, "\uFFFD") + "/"
}

// nameOf is what the chain may call a pattern.
func (r *run) nameOf(pattern workspace.Pattern) string {
	base, glob := pattern.Split()
	return strings.ToValidUTF8(path.Join(r.Space.Name(base), glob), "\uFFFD")
}

// few joins the first of some places as the user would type them.
func (r *run) few(places []string) string {
	const named = 5
	shown := make([]string, min(len(places), named))
	for i := range shown {
		shown[i] = r.Space.Shown(places[i])
	}
	if len(places) > named {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(places)-named)
	}
	return strings.Join(shown, ", ")
}
