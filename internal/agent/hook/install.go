package hook

import (
	"bytes"
	"context"
	"os"
	"path"

	"github.com/record/record/internal/agent/checkout"
	"github.com/record/record/internal/agent/localfile"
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
	if err := r.Signpost(c, command != ""); err != nil {
		return Installation{}, err
	}
	before, _ := os.ReadFile(file)
	if r.IsGit() {
		err = r.wireScript(file, command)
	} else {
		err = r.wireSettings(c, command)
	}
	if err != nil {
		return Installation{}, err
	}
	after, _ := os.ReadFile(file)
	if !bytes.Equal(before, after) || command == "" {
		forgetFired(c, r)
	}
	at, err := r.Inspect(ctx, c)
	at.Changed = !bytes.Equal(before, after)
	return at, err
}

func (r Runtime) wireSettings(c checkout.Checkout, command string) error {
	s, err := r.readSettings(c)
	if err != nil {
		return err
	}
	before := s.Tree.String()
	if err := s.wire(command); err != nil || s.Tree.String() == before && localfile.Exists(r.Settings(c).Path()) {
		return err
	}
	return r.Settings(c).Save(s.Tree.Pack(), s.Empty())
}

// Signpost gives a linked worktree the folder without which the runtime does not look for the first
// worktree's hooks, or takes it away. The file in it keeps git clean -d from removing it.
func (r Runtime) Signpost(c checkout.Checkout, on bool) error {
	if !r.needsFolder || c.Root == c.Primary() {
		return nil
	}
	post := localfile.File{Checkout: c, Top: c.Root, Name: path.Join(path.Dir(r.settings), ".record-hook")}
	return post.Save([]byte("Without this folder, the hooks of the first worktree do not run in this one.\n"), !on)
}
