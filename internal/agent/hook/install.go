package hook

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/record/record/internal/agent/checkout"
	"github.com/record/record/internal/storage/durable"
)

// Install wires the hook to a program, and leaves all other settings as they are.
func (r Runtime) Install(ctx context.Context, c checkout.Checkout, program string, pause bool) (Installation, error) {
	return r.rewire(ctx, c, r.command(program, pause))
}

// Uninstall takes out what Install put in.
func (r Runtime) Uninstall(ctx context.Context, c checkout.Checkout) (Installation, error) {
	return r.rewire(ctx, c, "")
}

func (r Runtime) rewire(ctx context.Context, c checkout.Checkout, command string) (Installation, error) {
	file, err := r.file(ctx, c)
	if err != nil {
		return Installation{}, err
	}
	before, _ := os.ReadFile(file)
	if r.IsGit() {
		err = r.wireScript(file, command)
	} else {
		err = r.wireSettings(c, file, command)
	}
	if err != nil {
		return Installation{}, err
	}
	after, _ := os.ReadFile(file)
	if !bytes.Equal(before, after) {
		forgetFired(c, r)
	}
	at, err := r.Inspect(ctx, c)
	at.Changed = !bytes.Equal(before, after)
	return at, err
}

func (r Runtime) wireSettings(c checkout.Checkout, file, command string) error {
	s, err := r.readSettings(file)
	if err != nil {
		return err
	}
	before := s.tree.String()
	if err := s.wire(command); err != nil || s.tree.String() == before {
		return err
	}
	if info, err := os.Lstat(file); err == nil && info.Mode().IsRegular() && strings.Trim(s.tree.String(), "{} \r\n") == "" && r.excluded(c) {
		err = errors.Join(durable.Remove(file), r.exclude(c, false))
		_ = os.Remove(filepath.Dir(file)) // only if it is empty
		return err
	}
	if !exists(file) {
		err = r.exclude(c, true)
	}
	return errors.Join(err, writeThrough(file, s.tree.Pack(), 0o666))
}

// A settings file that is ours alone names a path on this machine, so git is told to pass it over.
func (r Runtime) exclusion() string { return "\n# made by record hook install\n/" + r.settings + "\n" }

func (r Runtime) exclude(c checkout.Checkout, on bool) error {
	if !c.InGit() {
		return nil
	}
	file := filepath.Join(c.Common, "info", "exclude")
	text, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	// Each worktree that has such a file has its own copy of the lines.
	if on {
		return writeThrough(file, append(text, r.exclusion()...), 0o666)
	}
	return writeThrough(file, bytes.Replace(text, []byte(r.exclusion()), nil, 1), 0o666)
}

func (r Runtime) excluded(c checkout.Checkout) bool {
	text, _ := os.ReadFile(filepath.Join(c.Common, "info", "exclude"))
	return !c.InGit() || bytes.Contains(text, []byte(r.exclusion()))
}
