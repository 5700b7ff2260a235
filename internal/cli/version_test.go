package cli

import (
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/record/record/internal/cli/keep"
)

func TestVersionNamesTheCommitWhereItCanKnow(t *testing.T) {
	const (
		commit = "0123456789abcdef0123456789abcdef01234567"
		pseudo = "v0.0.0-20261225100000-0123456789ab"
	)
	fromGit := func(modified string) []debug.BuildSetting {
		return []debug.BuildSetting{{Key: "vcs.revision", Value: commit}, {Key: "vcs.modified", Value: modified}}
	}
	for name, c := range map[string]struct {
		version, commit, module string
		settings                []debug.BuildSetting
		want                    keep.BuildInfo
	}{
		"make":                     {"v1.0.0", commit, "(devel)", nil, keep.BuildInfo{Version: "v1.0.0", Commit: commit}},
		"make in a dirty tree":     {"v1.0.0+dirty", commit, "(devel)", nil, keep.BuildInfo{Version: "v1.0.0+dirty", Commit: commit, Dirty: true}},
		"make without git":         {"unknown", "", "(devel)", nil, keep.BuildInfo{Version: "unknown", Commit: "unknown"}},
		"go install of a commit":   {"", "", pseudo, nil, keep.BuildInfo{Version: pseudo, Commit: commit[:12]}},
		"go install of a tag":      {"", "", "v1.0.0", nil, keep.BuildInfo{Version: "v1.0.0", Commit: "unknown"}},
		"go build":                 {"", "", pseudo, fromGit("false"), keep.BuildInfo{Version: pseudo, Commit: commit}},
		"go build in a dirty tree": {"", "", "(devel)", fromGit("true"), keep.BuildInfo{Version: "unknown", Commit: commit, Dirty: true}},
		"go build -buildvcs=false": {"", "", "(devel)", nil, keep.BuildInfo{Version: "unknown", Commit: "unknown"}},
	} {
		c.want.Go = runtime.Version()
		info := &debug.BuildInfo{Main: debug.Module{Version: c.module}, Settings: c.settings}
		if got := keep.DescribeBuild(c.version, c.commit, info); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
