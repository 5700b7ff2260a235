package keep

import (
	"cmp"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/mod/module"

	"github.com/record/record/internal/cli/app"
)

// The Makefile sets these through the linker.
var stampedVersion, stampedCommit string

type BuildInfo struct {
	Version string `json:"version"`
	Commit  string `json:"commit"`
	Dirty   bool   `json:"dirty"` // the tree had changes that the commit lacks
	Go      string `json:"go"`
}

func thisBuild() BuildInfo {
	info, _ := debug.ReadBuildInfo()
	return DescribeBuild(stampedVersion, stampedCommit, cmp.Or(info, new(debug.BuildInfo)))
}

// DescribeBuild prefers the Makefile's stamp to Go's. After go install there is only the module's
// version, which names the commit unless it is a tag.
func DescribeBuild(version, commit string, info *debug.BuildInfo) BuildInfo {
	if version == "" && info.Main.Version != "(devel)" {
		version = info.Main.Version
	}
	dirty := strings.HasSuffix(version, "+dirty")
	for _, setting := range info.Settings {
		switch setting.Key {
		case "vcs.revision":
			commit = cmp.Or(commit, setting.Value)
		case "vcs.modified":
			dirty = dirty || setting.Value == "true"
		}
	}
	if commit == "" && module.IsPseudoVersion(version) {
		commit, _ = module.PseudoVersionRev(version)
	}
	return BuildInfo{cmp.Or(version, "unknown"), cmp.Or(commit, "unknown"), dirty, runtime.Version()}
}

func Version(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Name this build's version and commit",
		Example: "  record version",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			build := thisBuild()
			commit := build.Commit
			if build.Dirty {
				commit += ", with uncommitted changes"
			}
			return a.Answer(build, func() { a.Fields("record", build.Version, "commit", commit, "go", build.Go) })
		},
	}
}
