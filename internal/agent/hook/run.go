package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/record/record/internal/agent/checkout"
	"github.com/record/record/internal/agent/localfile"
	"github.com/record/record/internal/agent/prime"
	"github.com/record/record/ledger"
)

// An agent is kept waiting for neither a stuck writer nor an index that is being rebuilt.
const (
	lockWait  = time.Second
	timeLimit = 5 * time.Second
)

// PausedCommit is the exit code by which the hook asks git's pre-commit script to stop a commit.
const PausedCommit = 3

// A Call is one run of the hook.
type Call struct {
	Runtime
	Pause           bool   // deny the first write of each file in another's scope
	Location, Actor string // the defaults are those of the agent's working folder
	Stdin           io.Reader
	Stdout, Stderr  io.Writer
}

type run struct {
	Call
	checkout.Checkout
	ledger *ledger.Ledger
	code   atomic.Int32
	// strayed says that the actor is a guess from a file: good for a warning, but not for mail.
	strayed bool
}

// Run answers the runtime, and returns the exit code. A failure is only for the log: the code is 0
// beside it, unless a commit was paused before.
func Run(ctx context.Context, call Call) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	r, done := &run{Call: call}, make(chan error, 1)
	go func() {
		defer func() {
			if fault := recover(); fault != nil {
				done <- fmt.Errorf("panic: %v", fault)
			}
		}()
		done <- r.answer(ctx)
	}()
	select {
	case err := <-done:
		return int(r.code.Load()), err
	case <-ctx.Done():
		return int(r.code.Load()), fmt.Errorf("gave up: %w", ctx.Err())
	}
}

func (r *run) answer(ctx context.Context) (err error) {
	var in input
	if !r.IsGit() {
		if in, err = readInput(r.Stdin); err != nil {
			return fmt.Errorf("reading %s's JSON from stdin: %w", r.Name, err)
		}
	}
	// The process starts wherever the runtime likes, but cwd follows the agent's shell.
	if in.Dir, err = filepath.Abs(in.Dir); err != nil {
		return err
	}
	if err := r.locate(in); err != nil {
		return err
	}
	r.ledger, err = ledger.Open(ctx, r.Location, ledger.Options{Actor: r.Actor, Dir: r.Dir, LockWait: lockWait})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.ledger.Close()) }()
	marksOf(r.Checkout).noteFired(r.Name)

	switch event := cmp.Or(in.Event, r.before); {
	case r.IsGit():
		return r.commit(ctx)
	case event == sessionStart:
		return r.start(ctx)
	case event == r.before || event == r.after:
		return r.toolCall(ctx, event, in)
	}
	return nil
}

// locate finds the worktree and its ledger from the agent's folder. If that is gone or has no
// ledger, as in a submodule, it goes by a file that is being written.
func (r *run) locate(in input) error {
	err := r.enter(in.Dir)
	if err == nil {
		return nil
	}
	for _, file := range r.files(in, in.Dir) {
		dir := filepath.Dir(file)
		for !localfile.Exists(dir) && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
		}
		if r.enter(dir) == nil {
			r.strayed = true
			return nil
		}
	}
	return err
}

func (r *run) enter(dir string) (err error) {
	if r.Checkout, err = checkout.At(dir); err == nil && r.Location == "" {
		r.Location, err = ledger.Find(r.Dir)
	}
	return err
}

func (r *run) start(ctx context.Context) error {
	marksOf(r.Checkout).forgetOldPauses()
	_, unrecorded := r.ledger.CheckIn(ctx, ledger.CheckInRequest{KeepAlive: true})
	brief, err := r.ledger.Brief(ctx)
	if err != nil {
		return err
	}
	return errors.Join(unrecorded, toModel(sessionStart, prime.Text(brief)).write(r.Stdout))
}

func (r *run) toolCall(ctx context.Context, event string, in input) error {
	var paths []string
	if !r.strayed {
		in.Dir = r.Dir // free of symlinks, so that ".." leads where it does for the agent
	}
	for _, file := range r.files(in, in.Dir) {
		if path, inside := r.Locate(file); inside && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	g, err := r.ledger.Glance(ctx, ledger.CheckPathsRequest{Paths: paths})
	if err != nil {
		return err
	}
	if r.strayed {
		g = ledger.Glance{Paths: g.Paths}
	}
	if in.Subagent != "" {
		// A subagent shares its parent's actor, and what it is told ends with it.
		g.Unread = ledger.List[ledger.Message]{}
	}
	var out output
	var delivered []ledger.Message
	switch warning := warn(g.Paths); {
	case event == r.before && r.pauses(in.Session, g.Paths):
		out = r.denial(warning + "This write was paused once and did not happen. The same call will go through if you make it again.")
	case event == r.before && r.after != "":
		out.ToPerson = warning
	default:
		out, delivered = toModel(event, warning+Letters(g.Unread)), g.Unread.Items
	}
	if err := out.write(r.Stdout); err != nil {
		return err
	}
	return CheckIn(ctx, r.ledger, g, delivered)
}

func (r *run) commit(ctx context.Context) error {
	paths, err := r.Git().Fields(ctx, "diff", "--cached", "--name-only", "--no-renames", "-z")
	if err != nil {
		return err
	}
	g, err := r.ledger.Glance(ctx, ledger.CheckPathsRequest{Paths: paths})
	if err != nil {
		return err
	}
	fmt.Fprint(r.Stderr, warn(g.Paths)+Letters(g.Unread))
	if r.pauses("", g.Paths) {
		fmt.Fprintln(r.Stderr, "This commit was paused once. It will go through if you commit again.")
		r.code.Store(PausedCommit)
	}
	// Many git clients hide a hook's output, so the mail stays unread.
	return CheckIn(ctx, r.ledger, g, nil)
}

// pauses reports whether one of the writes is the first into a scope, and remembers them all.
func (r *run) pauses(session string, checks []ledger.PathCheck) bool {
	var writes []string
	for _, check := range checks {
		for _, o := range check.Overlaps {
			writes = append(writes, fmt.Sprintf("%q", []string{r.Name, session, r.ledger.Actor(), o.Scope, check.Path}))
		}
	}
	return r.Pause && marksOf(r.Checkout).notePaused(writes)
}

// CheckIn follows up a glance by an active agent, with a write only if there is something to record.
func CheckIn(ctx context.Context, l *ledger.Ledger, g ledger.Glance, delivered []ledger.Message) error {
	if !g.Due && len(delivered) == 0 {
		return nil
	}
	req := ledger.CheckInRequest{KeepAlive: true}
	for _, m := range delivered {
		req.Read = append(req.Read, m.ID)
	}
	_, err := l.CheckIn(ctx, req)
	return err
}
