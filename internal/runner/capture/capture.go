// Package capture runs a command, and records what it read and wrote as lineage.
package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/runner/lease"
	"github.com/record/record/internal/runner/proc"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/ledger"
)

// Request is a command to capture.
type Request struct {
	Args    []string
	In, Out []string // files, folders and globs

	Subject     string // what it is for; the default names the outputs
	Lease       time.Duration
	Need, Token string        // a claim to run under, in place of a subject
	Partial     bool          // that claim goes on afterwards
	Cost        ledger.Amount // of all the work under the claim, whether or not the command succeeds

	Type        string // of the outputs
	UnchangedOK bool   // a file that the command leaves as it was counts as an output

	Stdin          io.Reader
	Stdout, Stderr *os.File
	Warn           func(format string, args ...any)
}

// Input is a file that the command read, and the artifact that stands for it.
type Input struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	New  bool   `json:"new"` // the ledger did not have its bytes, and now has it as a source
}

// Result is what was recorded.
type Result struct {
	Need      string  `json:"need"`
	Claim     string  `json:"claim"`
	Command   string  `json:"command"` // the artifact that holds the command line
	ExitCode  int     `json:"exit_status"`
	GitCommit string  `json:"git_commit,omitzero"`
	Inputs    []Input `json:"inputs"`
	Failure   string  `json:"reason,omitzero"`
	ledger.Submission

	Outputs []ledger.File `json:"-"`
}

// description is the content of a run's command artifact. It is an object, and so can be erased.
type description struct {
	Command []string  `json:"command"`
	Dir     string    `json:"dir"`
	In      []string  `json:"in"`
	Out     []string  `json:"out"`
	Git     *checkout `json:"git,omitzero"`
	Started time.Time `json:"started"`
}

type run struct {
	Request
	ledger *ledger.Ledger
	finder finder
	dir    string
	git    *checkout
	before stamps // of the inputs, and of the outputs that existed
	inputs []string
	result Result
}

// Run captures a command. One that fails is a Result with a Failure. Beside an error, the Result has
// artifacts if the ledger kept the work that it refused.
func Run(ctx context.Context, l *ledger.Ledger, req Request) (Result, error) {
	r := &run{Request: req, ledger: l, before: stamps{}}
	if err := r.look(); err != nil {
		return Result{}, err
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
	r.before.settle()
	started := time.Now()
	ended, err := proc.Run(ctx, proc.Command{Args: r.Args, Stdin: r.Stdin, Stdout: r.Stdout, Stderr: r.Stderr, Interactive: true})
	submitting.Store(true)
	err = r.finish(ctx, ended, err, time.Since(started))
	return r.result, err
}

// look finds whatever is wrong with the request before anything is recorded.
func (r *run) look() (err error) {
	if _, err := exec.LookPath(r.Args[0]); err != nil {
		return apierr.Invalid("cannot run %s: %v", r.Args[0], errors.Unwrap(err))
	}
	if r.dir, err = os.Getwd(); err != nil {
		return err
	}
	r.finder.ledger, _ = os.Stat(r.ledger.Location())
	if err := r.findInputs(); err != nil {
		return err
	}
	for _, pattern := range r.Out {
		existing, err := r.finder.find(pattern)
		if err == nil {
			err = r.before.add(existing)
		}
		if err != nil {
			return apierr.Invalid("--out: %v", err)
		}
	}
	return nil
}

func (r *run) begin(ctx context.Context) (steps.BegunRun, error) {
	req := steps.BeginRunRequest{Need: r.Need, Token: r.Token, Lease: r.Lease, Type: r.Type}
	if r.Need == "" {
		req.Subject = r.subject()
	}
	known, err := r.hashInputs(ctx, &req)
	if err != nil {
		return steps.BegunRun{}, err
	}
	r.git = currentCheckout(ctx)
	command, err := json.Marshal(description{r.Args, r.dir, r.In, r.Out, r.git, time.Now().UTC()},
		jsontext.AllowInvalidUTF8(true), jsontext.WithIndent("  "))
	if err != nil {
		return steps.BegunRun{}, err
	}
	req.Command = string(command) + "\n"
	begun, err := steps.BeginRun.Call(ctx, (*op.Handle)(r.ledger), req)
	r.result = Result{Need: begun.Claim.Need, Claim: begun.Claim.ID, Command: begun.Command}
	for i, id := range begun.Inputs {
		r.result.Inputs = append(r.result.Inputs, Input{ID: id, Name: req.Inputs[i].Name, New: known[i] == ""})
	}
	return begun, err
}

// subject never has the command's arguments, which may be secret: an event cannot be erased.
func (r *run) subject() string {
	const named = 3
	if r.Subject != "" {
		return r.Subject
	}
	if len(r.Out) == 0 {
		return "run " + r.label(filepath.Base(r.Args[0]))
	}
	var names []string
	for _, pattern := range r.Out[:min(len(r.Out), named)] {
		names = append(names, r.label(pattern))
	}
	if len(r.Out) > named {
		return fmt.Sprintf("make %s and %d more", strings.Join(names, ", "), len(r.Out)-named)
	}
	return "make " + strings.Join(names, ", ")
}

// label names a file by its path from the working folder or, outside that, by its last part.
func (r *run) label(path string) string {
	if relative, err := filepath.Rel(r.dir, path); err == nil && filepath.IsAbs(path) {
		path = relative
	}
	if !filepath.IsLocal(path) {
		path = filepath.Base(path)
	}
	return strings.ToValidUTF8(filepath.ToSlash(filepath.Clean(path)), "\uFFFD")
}
