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
	return app.Family("manifest", "Create, check and compare lists of checksums; no ledger is needed",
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

// algorithmFlag adds the flag that check and diff share.
func algorithmFlag(command *cobra.Command, algorithm *manifest.Algorithm) {
	command.Flags().Func("algorithm", "the `name` of the algorithm of bare digests, such as blake3; md5 and sha1 count only if named here",
		func(name string) (err error) {
			*algorithm, err = manifest.ParseAlgorithm(name)
			return err
		})
	var names []string
	for _, known := range manifest.Algorithms() {
		names = append(names, string(known))
	}
	_ = command.RegisterFlagCompletionFunc("algorithm", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

func openManifest(path string, algorithm manifest.Algorithm) (*manifest.Manifest, error) {
	if path == "-" {
		return manifest.ReadAs(app.StdinUntilSignal(), "stdin", algorithm)
	}
	if isFolder(path) {
		if _, isBag := manifest.BagOf(path); isBag {
			return manifest.ReadBag(path, algorithm)
		}
		return nil, app.Usagef("%s is a folder, and no BagIt bag; name the checksum file in it", path)
	}
	f, err := app.OpenUntilSignal(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return manifest.ReadAs(f, path, algorithm)
}

// readManifest reads a file, a bag's folder, or stdin for -.
func readManifest(a *app.App, path string, algorithm manifest.Algorithm) (*manifest.Manifest, error) {
	m, err := openManifest(path, algorithm)
	if err == nil && m.Folder != "" {
		a.Hint("warning: the names in %s are absolute, and are read as relative to %s", path, m.Folder)
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		faults := []string{joined.Unwrap()[0].Error()}
		for _, fault := range joined.Unwrap()[1:] {
			if syntax, ok := errors.AsType[*manifest.SyntaxError](fault); ok {
				faults = append(faults, fmt.Sprintf("line %d: %s", syntax.Line, syntax.Reason))
			}
		}
		return nil, app.Usagef("%s", strings.Join(faults, ". Also "))
	}
	if _, malformed := errors.AsType[*manifest.SyntaxError](err); malformed {
		return nil, app.Usagef("%v", err)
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

func sameFolder(a, b string) bool {
	infoA, _ := os.Stat(a)
	infoB, _ := os.Stat(b)
	return os.SameFile(infoA, infoB)
}

// digestsView gives a file's digests in hex. It is nil for a file that is listed only in SHA-256.
type digestsView map[manifest.Algorithm]string

func viewDigests(sums []manifest.Checksum) digestsView {
	if sums == nil {
		return nil
	}
	view := digestsView{}
	for _, sum := range sums {
		view[sum.Algorithm] = sum.Hex()
	}
	return view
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
