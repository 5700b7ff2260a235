package excerpt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/publish"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/folder"
)

// A Place is a release as a [storage.Place] that takes no writes. Its objects are its files. Its log is
// the excerpt, unless the release holds the whole chain.
type Place struct {
	storage.Place
	release *Release
	traits  storage.Traits
	names   map[artifact.Digest]string
}

// OpenPlace opens the release in a folder, once its excerpt is proved.
func OpenPlace(dir string, options folder.Options) (*Place, error) {
	var commands map[string][]byte
	r, err := ReadFolder(dir)
	if err == nil {
		// Readers are told who signed, so that must hold too.
		if forged := CheckSigners(r.Lines, r.Events, func(*rules.View, *rules.Event) {}); forged != nil {
			err = fault("bad-signature", "in the excerpt, %v", forged)
		}
	}
	if err == nil {
		commands, err = r.ReadCommands(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("the release in %s cannot be read: %w", dir, err)
	}
	return r.Place(dir, commands, options), nil
}

// Place returns the place of a release, which need not be written to dir yet.
func (r *Release) Place(dir string, commands map[string][]byte, options folder.Options) *Place {
	p := &Place{Place: folder.Open(dir, options), release: r, names: r.Names()}
	p.traits = storage.Traits{Address: dir, Published: true, ReadOnly: folder.RefuseWrite(), Commands: commands}
	if !r.Published.Chain {
		p.traits.Recall = func(s *state.State) { Recall(s, r.Events, r.Published.Summary) }
	}
	return p
}

// Contents returns what the excerpt says of the bytes of each artifact.
func (r *Release) Contents() map[string]artifact.Content {
	contents := map[string]artifact.Content{}
	for _, e := range r.Events {
		if b, ok := e.Content.(work.ArtifactSubmitted); ok {
			contents[state.MakeID('a', e.Seq)] = b.Content
		}
	}
	return contents
}

// Names returns, for each digest whose bytes the release holds, a file that has them.
func (r *Release) Names() map[artifact.Digest]string {
	contents, names := r.Contents(), map[artifact.Digest]string{}
	for _, f := range r.Published.Files {
		if c, known := contents[f.Artifact]; known && fs.ValidPath(f.Name) && strings.HasPrefix(f.Name, publish.FilesDir+"/") {
			names[c.Digest] = f.Name
		}
	}
	return names
}

// Traits implements [storage.Place].
func (p *Place) Traits() storage.Traits { return p.traits }

// ErrLeftOut is matched, beside [artifact.ErrMissing], by the error for bytes that were never in a release.
var ErrLeftOut = errors.New("the release leaves these bytes out")

// Open implements [storage.Store]. It follows no link out of the release, and waits on no pipe.
func (p *Place) Open(_ context.Context, d artifact.Digest) (io.ReadCloser, error) {
	name, held := p.names[d]
	if !held {
		return nil, fmt.Errorf("%w: %w", artifact.ErrMissing, ErrLeftOut)
	}
	root, err := os.OpenRoot(p.traits.Address)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%w: %s", artifact.ErrMissing, name)
	}
	f, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	return f, nil
}

// Pin implements [storage.Log]. A release is read as of its own time, so no hold or lease in it runs out.
func (p *Place) Pin(ctx context.Context) (tip storage.Tip, err error) {
	last := p.release.Events[len(p.release.Events)-1]
	if tip.Head = last.Head; p.release.Published.Chain {
		tip, err = p.Place.Pin(ctx)
	}
	tip.Now = last.Time
	return tip, err
}

// Read implements [storage.Log]. The lines of an excerpt do not follow each other.
func (p *Place) Read(ctx context.Context, from, through uint64) iter.Seq2[storage.Block, error] {
	if p.release.Published.Chain {
		return p.Place.Read(ctx, from, through)
	}
	return func(yield func(storage.Block, error) bool) {
		for i, e := range p.release.Events {
			if from <= e.Seq && e.Seq <= through && !yield(storage.Block{Source: "the excerpt", Line: i + 1, Data: p.release.Lines[i]}, nil) {
				return
			}
		}
	}
}
