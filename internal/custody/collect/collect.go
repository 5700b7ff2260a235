// Package collect drops the objects that neither the ledger nor a worktree gives a reason to keep.
package collect

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/retention"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/storage/folder"
	"github.com/record/record/internal/text/address"
	"github.com/record/record/internal/workspace"
	"github.com/record/record/internal/workspace/gitdir"
)

// Options say what to keep.
type Options struct {
	retention.Policy
	// Dir is a folder in a workspace whose files stay, with those of its repository's other worktrees. The
	// default is the working folder. The workspace around the ledger's own folder counts as well.
	Dir string
	// Drop makes it happen. Without it nothing changes.
	Drop bool
	// Leftover only frees the room of what was dropped before. That writes no event, so a backup stays one.
	Leftover bool
}

// Collected lists what was dropped, or would be.
type Collected struct {
	Dropped bool `json:"dropped"`
	retention.Tally
	Items []retention.Object `json:"items"`
	// Freed counts the bytes that left the store, with those that an interrupted run had left.
	Freed     int64    `json:"freed"`
	Worktrees []string `json:"worktrees"` // that were looked at
}

// Run is described at ledger.Ledger.GC.
func Run(ctx context.Context, l *op.Handle, options Options) (c Collected, err error) {
	if options.Drop {
		if err := l.Authorize(ctx, "gc", retention.Drop.Access); err != nil {
			return c, op.AsError(err)
		}
	}
	if options.Leftover && !options.Drop {
		return c, op.AsError(rules.Invalid("record du says what is left over; to free it, add --yes"))
	}
	if options.Leftover {
		err = l.RefuseRelease()
	} else {
		c, _, err = survey(ctx, l, options)
	}
	if err != nil {
		return Collected{}, op.AsError(err)
	}
	if c.Dropped = options.Drop; c.Dropped {
		// It takes several writes, and is safe to repeat as it is.
		if err := c.drop(ctx, l.Once(""), options.Policy); err != nil {
			return Collected{}, err
		}
	}
	for _, o := range c.Items {
		c.Add(o.Size)
	}
	return c, nil
}

func (c *Collected) drop(ctx context.Context, l *op.Handle, policy retention.Policy) error {
	dropped := map[artifact.Digest]bool{}
	for some := range slices.Chunk(c.Items, retention.Batch) {
		req := retention.DropRequest{Policy: policy}
		for _, o := range some {
			req.Digests = append(req.Digests, o.Digest)
		}
		done, err := retention.Drop.Call(ctx, l, req)
		if err != nil {
			return err
		}
		for _, d := range done.Digests {
			dropped[d] = true
		}
	}
	freed, err := retention.Sweep.Call(ctx, l, struct{}{})
	c.Items, c.Freed = slices.DeleteFunc(c.Items, func(o retention.Object) bool { return !dropped[o.Digest] }), freed.Bytes
	return err
}

// survey lists what the ledger lets go and no worktree holds, oldest first, and counts what worktrees hold.
func survey(ctx context.Context, l *op.Handle, options Options) (c Collected, held retention.Tally, err error) {
	if err := l.RefuseRelease(); err != nil {
		return c, held, err
	}
	for req, more := (retention.ListRequest{Policy: options.Policy, Limit: retention.Batch}), true; more; {
		page, err := retention.List.Call(ctx, l, req)
		if err != nil {
			return c, held, err
		}
		c.Items, req.Cursor, more = append(c.Items, page.Items...), page.Next, page.Cut
	}
	if c.Worktrees, err = worktrees(l, cmp.Or(options.Dir, ".")); err != nil {
		return c, held, err
	}
	present, err := heldIn(ctx, c.Worktrees, c.Items)
	c.Items = slices.DeleteFunc(c.Items, func(o retention.Object) bool {
		if present[o.Digest] {
			held.Add(o.Size)
		}
		return present[o.Digest]
	})
	slices.SortFunc(c.Items, func(a, b retention.Object) int {
		return cmp.Compare(state.Seq(a.Artifacts[0]), state.Seq(b.Artifacts[0]))
	})
	return c, held, err
}

func worktrees(l *op.Handle, dir string) (tops []string, err error) {
	starts := []string{dir}
	if !address.IsURL(l.Location()) {
		starts = append(starts, filepath.Dir(l.Location()))
	}
	for _, start := range starts {
		space, err := workspace.Find(start, l.Location())
		if err != nil {
			return nil, err
		}
		if space.Top != "" {
			tops = append(tops, space.Top)
		}
		if common, ok := gitdir.Common(start); ok {
			all, err := gitdir.Tops(common)
			if err != nil {
				return nil, err
			}
			tops = append(tops, all...)
		}
	}
	slices.Sort(tops)
	return slices.DeleteFunc(slices.Compact(tops), func(top string) bool {
		_, err := os.Stat(top)
		if os.IsNotExist(err) {
			l.Options().Notify("the worktree " + top + " is gone, so nothing is kept for its sake")
		}
		return os.IsNotExist(err)
	}), nil
}

// heldIn returns what the worktrees have at the paths of some objects.
func heldIn(ctx context.Context, tops []string, objects []retention.Object) (map[artifact.Digest]bool, error) {
	var places []string
	for _, o := range objects {
		places = append(places, o.Paths...)
	}
	slices.Sort(places)
	places = slices.Compact(places)
	held := map[artifact.Digest]bool{}
	for _, top := range tops {
		space, err := workspace.Find(top, "")
		if err != nil {
			return nil, err
		}
		sights, err := space.LookAll(ctx, places)
		if err != nil {
			return nil, err
		}
		for _, sight := range sights {
			held[sight.Content.Digest] = true
		}
	}
	return held, nil
}

// UsageOptions say how to count.
type UsageOptions struct {
	retention.UsageRequest
	Dir string // as in Options
}

// Usage says where a ledger's room goes.
type Usage struct {
	retention.Usage
	// Folder has the bytes of the chain, objects, index and other files in the ledger's folder, if it is in one.
	Folder map[string]int64 `json:"folder,omitempty"`
}

// Measure is described at ledger.Ledger.Usage.
func Measure(ctx context.Context, l *op.Handle, options UsageOptions) (Usage, error) {
	_, held, err := survey(ctx, l, Options{Policy: options.Policy, Dir: options.Dir})
	if err != nil {
		return Usage{}, op.AsError(err)
	}
	counted, err := retention.GetUsage.Call(ctx, l, options.UsageRequest)
	if err != nil {
		return Usage{}, err
	}
	u := Usage{Usage: counted}
	if all := u.Reasons[retention.Droppable]; held.Objects > 0 && all.Objects >= held.Objects {
		u.Reasons[retention.Worktree] = held
		u.Reasons[retention.Droppable] = retention.Tally{Objects: all.Objects - held.Objects, Bytes: all.Bytes - held.Bytes}
	}
	if !address.IsURL(l.Location()) {
		u.Folder = folder.Sizes(l.Location())
	}
	return u, nil
}
