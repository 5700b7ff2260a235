package audit

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/cli/complete"
	"github.com/record/record/internal/cli/param"
	"github.com/record/record/internal/storage/durable"
	"github.com/record/record/internal/text/shellword"
	"github.com/record/record/internal/text/termtext"
	"github.com/record/record/manifest"
)

func manifestCreateCommand(a *app.App) *cobra.Command {
	var opt manifest.CreateOptions
	var tagged bool
	command := &cobra.Command{
		Use:   "create DIR [-o FILE]",
		Short: "List the SHA-256 of every file in a folder, as sha256sum would",
		Long: `List the SHA-256 of every file in a folder, with names relative to it. The output, its
signatures and .git are left out. A link to a file inside the folder counts as a file; other links,
pipes and devices are skipped with a warning.`,
		Example: `  record manifest create results -o results/SHA256SUMS
  record manifest create . --exclude '*.log' --tag`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: complete.Args(a, complete.Folder),
		RunE: func(command *cobra.Command, args []string) error {
			return createManifest(command.Context(), a, args[0], opt, tagged)
		},
	}
	param.OutputFlag(command, &opt.Self)
	command.Flags().BoolVar(&tagged, "tag", false, `write lines as "SHA256 (NAME) = DIGEST"`)
	manifestFlags(a, command, &opt.Options)
	return command
}

type manifestEntry struct {
	Name    string          `json:"name"`
	SHA256  manifest.Digest `json:"sha256,omitzero"`
	Digests digestsView     `json:"digests,omitzero"`
}

func viewEntry(e manifest.Entry) manifestEntry {
	return manifestEntry{e.Name, e.Digest, viewDigests(e.Checksums)}
}

func manifestEntries(entries []manifest.Entry) []manifestEntry {
	views := make([]manifestEntry, len(entries))
	for i, e := range entries {
		views[i] = viewEntry(e)
	}
	return views
}

func createManifest(ctx context.Context, a *app.App, dir string, opt manifest.CreateOptions, tagged bool) error {
	if opt.Self == "-" || opt.Self == "/dev/stdout" {
		opt.Self = ""
	}
	if err := checkManifestOutput(opt.Self); err != nil {
		return err
	}
	if info, err := os.Stdout.Stat(); err == nil && info.Mode().IsRegular() && opt.Self == "" {
		opt.Output = info
	}
	m, skipped, err := manifest.Create(ctx, dir, opt)
	if err != nil {
		return manifestError(err)
	}
	notes := noteSkipped(a, skipped)
	if len(m.Entries) == 0 {
		return app.Usagef("%s has no files to list, and an empty manifest would check nothing", dir)
	}
	format := m.Format
	if tagged {
		format = m.FormatTagged
	}
	if opt.Self != "" {
		if err := durable.WriteFile(opt.Self, format(), 0o666); err != nil {
			return err
		}
	}
	check := checkCommandFor(dir, opt.Options)
	return a.Answer(struct {
		Path    string          `json:"path,omitzero"`
		Check   string          `json:"check"`
		Files   []manifestEntry `json:"files"`
		Skipped []skippedFile   `json:"skipped"`
	}{opt.Self, check, manifestEntries(m.Entries), notes}, func() {
		if opt.Self != "" {
			a.Printf("wrote %s: %s\nto check it: %s\n", opt.Self, app.Counted(len(m.Entries), "file"), check)
			return
		}
		text := format()
		if app.IsTerminal(os.Stdout) {
			text = []byte(termtext.Block(string(text)))
		}
		_, _ = a.Stdout.Write(text) // finish reports a failure
		a.Advise("to check it, once it is saved as FILE: %s", check)
	})
}

// checkManifestOutput refuses before the hashing what would fail, or do harm, after it.
func checkManifestOutput(path string) error {
	if path == "" {
		return nil
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return app.Usagef("%s is not a plain file; give -o a file's name, such as SHA256SUMS", path)
	}
	if !isFolder(filepath.Dir(path)) {
		return app.Usagef("cannot write %s: there is no folder %s", path, filepath.Dir(path))
	}
	return nil
}

func checkCommandFor(dir string, opt manifest.Options) string {
	words := []string{"record manifest check", shellword.Path(cmp.Or(opt.Self, "FILE"))}
	if opt.Self == "" || !sameFolder(dir, filepath.Dir(opt.Self)) {
		words = append(words, "--dir", shellword.Path(dir))
	}
	if named := manifest.AlgorithmOf(opt.Self); named != "" && named != manifest.SHA256 {
		words = append(words, "--algorithm", string(manifest.SHA256))
	}
	if opt.AllowOutside {
		words = append(words, "--allow-outside")
	}
	return strings.Join(words, " ")
}
