package release

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/engine/excerpt"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/rules/publish"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/folder"
	"github.com/record/record/manifest"
)

// Recorded is what a release's chain says of the release that it ends with.
type Recorded struct {
	chain.Event              // the last one
	publish.ReleasePublished // with the files of all its events

	sums    *manifest.Manifest // nil if the events of some files are damaged
	objects map[artifact.Digest]bool
}

// recordedIn returns what a proved excerpt says.
func recordedIn(x *excerpt.Release) *Recorded {
	r := &Recorded{Event: x.Events[len(x.Events)-1].Event, ReleasePublished: x.Published}
	records := map[string]record{}
	for id, content := range x.Contents() {
		records[id] = record{Content: content}
	}
	r.resolve(records)
	return r
}

// ReadRecorded is for a release of format 1. It returns nil if the chain in dir does not end with a release. It judges nothing, and
// passes over damaged lines: those are for an audit to report.
func ReadRecorded(ctx context.Context, dir string) (*Recorded, error) {
	var r *Recorded
	records := map[string]record{}
	for line, err := range replay.Lines(ctx, folder.NewLog(dir, folder.Options{}), 1, storage.End, replay.Bodies) {
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		if line.Broken != nil && !errors.Is(line.Broken, chain.ErrLineEndings) {
			line.Content = nil
		}
		part, isPart := line.Content.(publish.ReleasePublished)
		switch {
		case !isPart:
			r = nil
		case r == nil || r.Ends():
			r = &Recorded{Event: line.Event.Event, ReleasePublished: part}
		default:
			r.Event, r.ReleasePublished = line.Event.Event, r.Then(part)
		}
		if a, ok := line.Content.(work.ArtifactSubmitted); ok {
			records[state.MakeID('a', line.Seq)] = record{a.Content, a.Parents}
		}
	}
	if r == nil || !r.Ends() {
		return nil, nil
	}
	r.resolve(records)
	return r, nil
}

type record struct {
	artifact.Content
	parents []string
}

func (r *Recorded) resolve(records map[string]record) {
	sums, ids := &manifest.Manifest{}, make([]string, len(r.Files))
	for i, f := range r.Files {
		ids[i] = f.Artifact
		if a, known := records[f.Artifact]; known {
			sums.Entries = append(sums.Entries, manifest.Entry{Name: f.Name, Digest: manifest.Digest(a.SHA256)})
		}
	}
	if len(sums.Entries) == len(r.Files) {
		r.sums = sums
	}
	r.objects = map[artifact.Digest]bool{}
	for len(ids) > 0 {
		a, known := records[ids[0]]
		delete(records, ids[0])
		if ids = ids[1:]; known {
			r.objects[a.Digest], ids = true, append(ids, a.parents...)
		}
	}
}

// LeftOut reports whether the release has no call to hold an object.
func (r *Recorded) LeftOut(d artifact.Digest) bool { return r == nil || !r.objects[d] }

// OpenContent is that of package results, which tells bytes that a release of format 1 leaves out from lost ones.
func OpenContent(ctx context.Context, l *op.Handle, ref string) (records.Artifact, io.ReadCloser, error) {
	a, content, err := results.OpenContent(ctx, l, ref)
	if dir := l.Traits().Address; errors.Is(err, artifact.ErrMissing) && folder.IsRelease(dir) && !folder.HasExcerpt(dir) {
		if r, _ := ReadRecorded(ctx, dir); r != nil && r.LeftOut(a.Digest) {
			err = results.LeftOut(a.ID)
		}
	}
	return a, content, err
}
