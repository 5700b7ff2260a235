package workspace

import (
	"context"
	"path/filepath"

	"github.com/record/record/internal/workspace/git"
	"github.com/record/record/internal/workspace/gitdir"
)

// IgnoredByGit returns those of some paths that git ignores. If git cannot tell, as for a path in a
// linked folder, the path counts as ignored, since the answer decides what may be stored.
func (w *Workspace) IgnoredByGit(ctx context.Context, paths []string) map[string]bool {
	ignored := map[string]bool{}
	if _, inGit := gitdir.Find(w.Top); !inGit {
		return ignored
	}
	var named []string
	for _, path := range paths {
		dir := filepath.Dir(w.FileOf(path))
		if resolved, _ := filepath.EvalSymlinks(dir); resolved != dir {
			ignored[path] = true
		} else {
			named = append(named, "./"+path) // so that a leading colon is not taken for pathspec magic
		}
	}
	if len(named) == 0 {
		return ignored
	}
	found, err := git.Runner{Dir: w.Top, Input: named}.Fields(ctx, "check-ignore", "--no-index", "-z", "--stdin")
	if err != nil && !git.SaidNo(err) {
		found = named
	}
	for _, path := range found {
		ignored[path[len("./"):]] = true
	}
	return ignored
}
