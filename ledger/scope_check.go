package ledger

import (
	"context"
	"path"
	"strings"

	"github.com/record/record/internal/rules/glob"
	"github.com/record/record/internal/rules/scope"
)

// CheckPathsRequest names files, relative to the top of the worktree. They need not exist. A path
// that ends in a slash stands for all that is in that folder.
type CheckPathsRequest struct {
	Paths []string `json:"paths"`
}

// A PathCheck says whose scopes a file is in.
type PathCheck struct {
	Path     string    `json:"path"`
	Overlaps []Overlap `json:"overlaps"` // other actors' scopes
	Own      []string  `json:"own"`      // the ids of the asker's
}

func meetPath(s scope.Scope, name string) (glob.Overlap, bool) {
	if strings.HasSuffix(name, "/") {
		return glob.Meet(s.Set(), glob.Set{Paths: []string{path.Join(glob.Escape(name), "**")}})
	}
	return glob.Overlap{Files: []string{name}}, s.Set().Covers(name)
}

func checkPaths(active []scope.Scope, asker string, paths []string) []PathCheck {
	checks := make([]PathCheck, len(paths))
	for i, name := range paths {
		checks[i].Path = name
		for _, s := range active {
			switch met, meets := meetPath(s, name); {
			case !meets:
			case s.Actor == asker:
				checks[i].Own = append(checks[i].Own, s.ID)
			default:
				checks[i].Overlaps = append(checks[i].Overlaps, overlapView(s, met))
			}
		}
	}
	return checks
}

var checkScopes = declare(operation[CheckPathsRequest, []PathCheck]{
	name: "scope.check", summary: "Say whose scopes some files are in.", access: ReadAccess,
	read: func(r reading, req CheckPathsRequest) ([]PathCheck, error) {
		return checkPaths(scope.InForce(r.View), r.ledger.actor, req.Paths), nil
	},
})

// CheckPaths says whose scopes some files are in.
func (l *Ledger) CheckPaths(ctx context.Context, req CheckPathsRequest) ([]PathCheck, error) {
	return checkScopes.call(ctx, l, req)
}
