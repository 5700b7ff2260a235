package cli

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func init() { register(groupKeep, versionCommand) }

func versionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Name this build",
		Example: "  record version",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			build := struct {
				Version string `json:"version"`
				Commit  string `json:"commit"`
				Go      string `json:"go"`
			}{Go: runtime.Version()}
			if info, ok := debug.ReadBuildInfo(); ok {
				build.Version = info.Main.Version
				for _, setting := range info.Settings {
					if setting.Key == "vcs.revision" {
						build.Commit = setting.Value
					}
				}
			}
			return a.answer(build, func() { a.fields("record", build.Version, "commit", build.Commit, "go", build.Go) })
		},
	}
}
