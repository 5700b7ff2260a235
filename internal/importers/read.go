// Package importers brings other tools' records into a ledger. Read checks a whole source and plans
// the import without touching the ledger.
package importers

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/internal/importers/dvc"
	"github.com/record/record/internal/importers/openlineage"
	"github.com/record/record/internal/importers/plan"
	"github.com/record/record/internal/importers/scienceclaw"
	"github.com/record/record/internal/importers/source"
	"github.com/record/record/internal/workspace"
)

// Options changes how a source is read.
type Options struct {
	// KeepMismatched imports a ScienceClaw artifact whose content_hash is wrong, with a note.
	KeepMismatched bool
}

const formats = "a ScienceClaw run (artifacts.jsonl), ScienceClaw stores (AGENT/store.jsonl), a dvc.lock or OpenLineage events (.json, .jsonl, .ndjson)"

// A Source is another tool's records, checked and ready to apply.
type Source struct {
	*plan.Plan
	events  *openlineage.Batch
	project *dvc.Project
}

// LockIn returns the dvc.lock that a path is or holds.
func LockIn(path string) (lock string, found bool) {
	if filepath.Base(path) == dvc.LockFile {
		return path, true
	}
	lock = filepath.Join(path, dvc.LockFile)
	info, err := os.Stat(lock)
	return lock, err == nil && info.Mode().IsRegular()
}

// ReadProject is Read for a dvc.lock. It checks the workspace's files against it, and returns how they differ.
func ReadProject(ctx context.Context, space *workspace.Workspace, lock string) (*Source, []dvc.Difference, error) {
	p := &plan.Plan{Format: "dvc"}
	project, err := dvc.Read(ctx, p, space, lock)
	if err != nil {
		return nil, nil, err
	}
	return &Source{Plan: p, project: project}, project.Differences(), nil
}

// Read plans the import of a file or folder. A fault in it is a *source.Error. Close the source.
func Read(path string, options Options) (*Source, error) {
	found, err := find(path)
	if err != nil {
		return nil, err
	}
	p := &Source{Plan: &plan.Plan{}}
	if err = found.read(p, options); err == nil {
		err = fit(p.Plan)
	}
	if err == nil && len(p.Steps)+len(p.Warnings) == 0 && (p.events == nil || p.events.Len() == 0) {
		err = source.Place{File: path}.Errorf("it has no records")
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// ReadEvents is Read for OpenLineage events that are at hand. Faults are said to be in name.
func ReadEvents(name string, text []byte) (*Source, error) {
	s := &Source{Plan: &plan.Plan{Format: "openlineage"}}
	s.events = openlineage.NewBatch(s.Plan)
	err := source.ValuesOf(name, text, s.events.Add)
	if err == nil {
		err = s.events.Finish()
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// files is what a path holds, by format.
type files struct {
	runs, stores, indexes, events, others []string
	oneAgent                              bool // the index is outside the path, and lists more
}

func (f files) read(p *Source, options Options) error {
	if len(f.runs)+len(f.stores) == 0 {
		p.Format = "openlineage"
		if len(f.others) > 0 {
			p.Warn(source.Place{File: f.others[0]}, "files that do not end in .json, .jsonl or .ndjson are not read (%d in all)", len(f.others))
		}
		p.events = openlineage.NewBatch(p.Plan)
		for _, file := range f.events {
			if err := source.Values(file, p.events.Add); err != nil {
				return err
			}
		}
		return p.events.Finish()
	}
	p.Format = "scienceclaw"
	reader := &scienceclaw.Reader{Plan: p.Plan, KeepMismatched: options.KeepMismatched}
	for _, run := range f.runs {
		if err := reader.Run(run); err != nil {
			return err
		}
	}
	if err := reader.Stores(f.stores, f.indexes, !f.oneAgent); err != nil {
		return err
	}
	return reader.Finish()
}

func find(path string) (f files, err error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return f, source.Unreadable(err)
	case info.IsDir():
		f, err = walk(path)
	case filepath.Base(path) == scienceclaw.IndexFile:
		f, err = walk(filepath.Dir(path))
	default:
		f, err = sniff(path)
	}
	if len(f.stores) == 1 && len(f.indexes) == 0 {
		f.indexes, f.oneAgent = []string{filepath.Join(filepath.Dir(f.stores[0]), "..", scienceclaw.IndexFile)}, true
	}
	return f, err
}

func walk(dir string) (f files, err error) {
	// The separator makes WalkDir follow dir itself if it is a link.
	root := filepath.Clean(dir) + string(filepath.Separator)
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return source.Unreadable(err)
		}
		name := strings.ToLower(entry.Name())
		hidden := path != root && strings.HasPrefix(name, ".") && name != ".scienceclaw"
		switch {
		case hidden && entry.IsDir():
			return filepath.SkipDir
		case hidden, entry.IsDir():
		case name == scienceclaw.RunFile:
			f.runs = append(f.runs, path)
		case name == scienceclaw.StoreFile:
			f.stores = append(f.stores, path)
		case name == scienceclaw.IndexFile:
			f.indexes = append(f.indexes, path)
		case slices.Contains([]string{".json", ".jsonl", ".ndjson"}, filepath.Ext(name)):
			f.events = append(f.events, path)
		default:
			f.others = append(f.others, path)
		}
		return nil
	})
	switch {
	case err != nil, len(f.runs)+len(f.stores) > 0:
	case len(f.indexes) > 0:
		err = source.Place{File: f.indexes[0]}.Errorf("the index holds no payloads, and there is no AGENT/store.jsonl beside it; import the folder that has both")
	case len(f.events) == 0:
		err = source.Place{File: dir}.Errorf("expected %s", formats)
	}
	return f, err
}

// sniff tells a file's format by its name, or else by its first record.
func sniff(path string) (files, error) {
	one := []string{path}
	switch filepath.Base(path) {
	case scienceclaw.RunFile:
		return files{runs: one}, nil
	case scienceclaw.StoreFile:
		return files{stores: one}, nil
	}
	var f files
	err := source.First(path, func(at source.Place, record []byte) error {
		var first struct {
			EventTime  jsontext.Value `json:"eventTime"`
			Run        jsontext.Value `json:"run"`
			ArtifactID jsontext.Value `json:"artifact_id"`
			Hash       jsontext.Value `json:"content_hash"`
		}
		given := func(v jsontext.Value) bool { return v != nil && v.Kind() != 'n' }
		switch err := at.Decode(record, &first); {
		case err != nil:
			return err
		case given(first.EventTime) || given(first.Run):
			f.events = one
		case given(first.ArtifactID):
			f.stores = one
		case given(first.Hash):
			f.runs = one
		default:
			return at.Errorf("not a record that can be imported: expected %s", formats)
		}
		return nil
	})
	return f, err
}
