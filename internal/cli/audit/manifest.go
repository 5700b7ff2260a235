package audit

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/manifest"
)

func Manifest(a *app.App) *cobra.Command {
	return app.Family("manifest", "Create, check and compare SHA-256 manifests; no ledger is needed",
		manifestCreateCommand(a), manifestCheckCommand(a), manifestDiffCommand(a))
}

// manifestFlags adds the flags that create and check share.
func manifestFlags(a *app.App, command *cobra.Command, opt *manifest.Options) {
	command.Flags().StringArrayVar(&opt.Exclude, "exclude", nil, "leave out files and folders that match this `glob`; repeatable")
	command.Flags().BoolVar(&opt.AllowOutside, "allow-outside", false, "let names and links lead out of the folder")
	opt.Progress = func(p manifest.Progress) {
		a.Progress.Update("hashed "+humanize.IBytes(uint64(p.Bytes)), int64(p.Files), int64(p.TotalFiles))
	}
}

// readManifest reads a file, or stdin for -.
func readManifest(path string) (*manifest.Manifest, error) {
	f, name := os.Stdin, "stdin"
	if path != "-" {
		if isFolder(path) {
			return nil, app.Usagef("%s is a folder; name the checksum file in it", path)
		}
		var err error
		if f, err = os.Open(path); err != nil {
			return nil, err
		}
		defer f.Close()
		name = path
	}
	m, err := manifest.Read(f, name)
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		faults := []string{joined.Unwrap()[0].Error()}
		for _, fault := range joined.Unwrap()[1:] {
			if syntax, ok := errors.AsType[*manifest.SyntaxError](fault); ok {
				faults = append(faults, fmt.Sprintf("line %d: %s", syntax.Line, syntax.Reason))
			}
		}
		return nil, app.Usagef("%s", strings.Join(faults, ". Also "))
	}
	return m, err
}

// manifestError marks the errors of Create and Check that the user's arguments caused.
func manifestError(err error) error {
	if errors.Is(err, os.ErrInvalid) {
		return app.Usagef("%v", err)
	}
	return err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

type skippedFile struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

func noteSkipped(a *app.App, skipped []manifest.Skipped) []skippedFile {
	var notes []skippedFile
	for _, s := range skipped {
		a.Hint("warning: skipped %s: %s", s.Name, s.Reason)
		notes = append(notes, skippedFile(s))
	}
	return notes
}
