package release

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/engine/excerpt"
	"github.com/record/record/internal/storage/folder"
	"github.com/record/record/manifest"
)

// A Fault is one thing that is wrong with a release's own parts.
type Fault struct{ Code, Message string }

// Findings are the outcome of checking a release's files and manifest.
type Findings struct {
	Faults   []Fault
	Warnings []string
}

func (f *Findings) fault(code, format string, args ...any) {
	f.Faults = append(f.Faults, Fault{code, fmt.Sprintf(format, args...)})
}

// ReadCheckpoint returns nil if the release has no checkpoint.
func ReadCheckpoint(dir string) ([]byte, error) {
	signed, err := excerpt.ReadPart(dir, folder.CheckpointFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return signed, err
}

// Check holds the manifest and the files against what the chain records. Where the chain cannot
// say, which r == nil stands for, it holds the files against the manifest. It passes over the parts that prove it.
func Check(ctx context.Context, dir string, r *Recorded, proving []string, progress func(done, total int64)) (Findings, error) {
	var f Findings
	sums, digest, err := readManifest(dir)
	_, malformed := errors.AsType[*manifest.SyntaxError](err)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		f.fault("missing-manifest", "%s is missing", folder.ManifestFile)
	case malformed:
		f.fault("bad-manifest", "%s", strings.ReplaceAll(err.Error(), "\n", "; "))
	case err != nil:
		return f, err
	case r != nil && digest != r.Manifest:
		f.explainManifest(sums, r)
	}
	var others []string
	for _, name := range append([]string{folder.CheckpointFile, folder.AttributesFile, folder.IgnoreFile}, proving...) {
		others = append(others, "/"+name)
	}
	if r != nil && r.sums != nil {
		sums = &manifest.Manifest{Entries: slices.Clone(r.sums.Entries)}
		for _, name := range slices.Sorted(maps.Keys(r.Companions)) {
			sums.Entries = append(sums.Entries, manifest.Entry{Name: name, Digest: manifest.Digest(r.Companions[name])})
		}
	} else {
		for _, name := range []string{folder.PictureFile, folder.GuideFile, folder.ProvenanceFile, folder.CrateFile, folder.CommandsFile, folder.EventsFile} {
			others = append(others, "/"+name)
		}
	}
	if sums == nil {
		return f, nil
	}
	report, err := sums.Check(ctx, dir, manifest.CheckOptions{Complete: true, Options: manifest.Options{
		Self: filepath.Join(dir, folder.ManifestFile), Exclude: others,
		Progress: func(p manifest.Progress) { progress(int64(p.Files), int64(p.TotalFiles)) },
	}})
	if err != nil {
		return f, err
	}
	f.addFiles(report)
	err = f.addRepositories(dir)
	return f, err
}

// addRepositories reports each .git below the top, since a manifest passes over all that is in one.
func (f *Findings) addRepositories(dir string) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name != ".git" && entry.Name() == ".git":
			f.added(name)
		case name != ".git" && name != folder.ChainDir && name != folder.ObjectsDir:
			return nil
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
}

func (f *Findings) added(name string) {
	f.fault("unlisted-file", "%s is no part of the release: it was added afterwards", name)
}

// leftByDesktop is true of the files that Finder and Explorer leave wherever someone has looked.
func leftByDesktop(name string) bool {
	base := path.Base(name)
	return strings.HasPrefix(base, "._") || slices.Contains([]string{".DS_Store", "Thumbs.db", "desktop.ini"}, base)
}

func readManifest(dir string) (*manifest.Manifest, artifact.Digest, error) {
	file, err := folder.OpenPart(dir, folder.ManifestFile)
	if err != nil {
		return nil, artifact.Digest{}, err
	}
	defer file.Close()
	hash := sha256.New()
	sums, err := manifest.Read(io.TeeReader(file, hash), folder.ManifestFile)
	return sums, artifact.Digest(hash.Sum(nil)), err
}

func (f *Findings) explainManifest(found *manifest.Manifest, r *Recorded) {
	why := "it has another digest"
	if r.sums != nil {
		d := manifest.Diff(r.sums, found)
		switch {
		case len(d.Changed) > 0:
			why = "it gives another digest for " + d.Changed[0].New.Name
		case len(d.Renamed) > 0:
			why = "it renames " + d.Renamed[0].Old.Name
		case len(d.Removed) > 0:
			why = "it leaves out " + d.Removed[0].Name
		case len(d.Added) > 0:
			why = "it adds " + d.Added[0].Name
		default:
			why = "it lists the same files, but its line endings or layout were changed, as git does unless .gitattributes says * -text"
		}
	}
	f.fault("changed-manifest", "%s is not the manifest that event %d records: %s", folder.ManifestFile, r.Seq, why)
}

func (f *Findings) addFiles(report *manifest.Report) {
	reported := map[string]bool{}
	for _, r := range report.Results {
		switch r.Status {
		case manifest.OK:
			if r.Detail != "" {
				f.Warnings = append(f.Warnings, r.Name+": "+r.Detail)
			}
			continue
		case manifest.Changed:
			f.fault("changed-file", "%s was changed: it does not match its SHA-256", r.Name)
		case manifest.LineEndings:
			f.fault("line-endings", "%s differs only in line endings: %s", r.Name, r.Detail)
		case manifest.Missing:
			f.fault("missing-file", "%s is missing: %s", r.Name, cmp.Or(r.Detail, "get the release again"))
		case manifest.Unlisted:
			if !leftByDesktop(r.Name) {
				f.added(r.Name)
			}
		default:
			f.fault("unreadable-file", "%s cannot be checked: %s", r.Name, r.Detail)
		}
		reported[r.Name] = true
	}
	for _, s := range report.Skipped {
		if !reported[s.Name] {
			f.fault("unlisted-file", "%s is no part of the release: it is %s", s.Name, s.Reason)
		}
	}
}
