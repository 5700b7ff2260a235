package scopes

import (
	"path"
	"strings"

	"github.com/record/record/internal/ops/op"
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

func PathChecks(active []scope.Scope, asker string, paths []string) []PathCheck {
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

var CheckPaths = op.Def[CheckPathsRequest, []PathCheck]{
	Name: "scope.check", Summary: "Say whose scopes some files are in.", Access: op.ReadAccess,
	Read: func(r op.Reading, req CheckPathsRequest) ([]PathCheck, error) {
		return PathChecks(scope.InForce(r.View), r.Handle.Actor(), req.Paths), nil
	},
}
