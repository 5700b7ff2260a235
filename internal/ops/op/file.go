package op

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/durable"
	"github.com/record/record/internal/text/interruptible"
	"github.com/record/record/internal/text/textfile"
)

// MaxFiles is the most files that can be submitted together.
const MaxFiles = 100_000

const (
	stagedAtOnce = 8
	smallFile    = 1 << 20
)

// A File is bytes to record, from the first that is set of Reader, Path and Text. They are streamed,
// and stored exactly as they are.
type File struct {
	Name   string    `json:"name,omitzero"` // what to call it; a label only
	Text   string    `json:"text,omitzero"`
	Path   string    `json:"-"`
	Reader io.Reader `json:"-"`

	// At is its path from the top of the workspace, which makes it a version of that path.
	At         string `json:"path,omitzero"`
	Executable bool   `json:"executable,omitzero"`
	// Ref records the file by these digests alone. No bytes are read or stored.
	Ref *artifact.Content `json:"ref,omitzero"`
	// Known is what the file at Path held a moment ago, which may spare one of its hashes.
	Known artifact.Content `json:"-"`
	// From is the id of an artifact that this file is a copy or an edit of, and becomes a parent.
	From string `json:"from,omitzero"`

	staged storage.Staged // set if the bytes were taken in already
	blank  bool           // and if they are only white space
}

// A fileCarrier is a request whose files are staged before its plan runs.
type fileCarrier interface{ Uploads() []File }

func (f File) open(ctx context.Context) (io.ReadCloser, error) {
	if f.Reader != nil {
		return io.NopCloser(f.Reader), nil
	}
	if f.Path == "" {
		return io.NopCloser(strings.NewReader(f.Text)), nil
	}
	if info, err := os.Stat(f.Path); err == nil && info.IsDir() {
		return nil, rules.Invalid("%s is a folder; name the files in it", f.Path)
	}
	file, err := interruptible.Open(ctx, f.Path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, rules.Invalid("cannot read %s: %v", f.Path, cause.Err)
	}
	return file, err
}

func mayBeLarge(files []File) bool {
	for _, f := range files {
		if f.staged != nil {
			return false
		}
		if sized, ok := f.Reader.(interface{ Len() int }); f.Reader != nil && (!ok || sized.Len() > smallFile) {
			return true
		}
		if f.Path == "" {
			continue
		}
		if info, err := os.Stat(f.Path); err == nil && (info.Size() > smallFile || !info.Mode().IsRegular()) {
			return true
		}
	}
	return len(files) > stagedAtOnce
}

func tooManyFiles(n int) error {
	return rules.Invalid("%d files are over the limit of %d for one write; pack them into an archive", n, MaxFiles)
}

func (l *Handle) stage(ctx context.Context, files []File) ([]storage.Staged, map[artifact.Digest]bool, error) {
	if len(files) == 0 {
		return nil, nil, nil
	}
	if len(files) > MaxFiles {
		return nil, nil, tooManyFiles(len(files))
	}
	staged, isBlank := make([]storage.Staged, len(files)), make([]bool, len(files))
	var group errgroup.Group
	var lastErr error
	group.SetLimit(stagedAtOnce)
	for i, f := range files {
		if staged[i], isBlank[i] = f.staged, f.blank; f.staged != nil {
			continue
		}
		if f.Ref != nil {
			staged[i] = Reference(*f.Ref)
			continue
		}
		take := func() error {
			r, err := f.open(ctx)
			if err != nil {
				return err
			}
			defer r.Close()
			staged[i], isBlank[i], err = l.stageOne(ctx, r, f.Known)
			return err
		}
		if i < len(files)-1 {
			group.Go(take)
		} else {
			lastErr = take() // a single file needs no other goroutine
		}
	}
	if err := cmp.Or(group.Wait(), lastErr); err != nil {
		discard(staged)
		return nil, nil, err
	}
	blank := map[artifact.Digest]bool{}
	for i, object := range staged {
		if isBlank[i] && object.Content().Size > 0 {
			blank[object.Content().Digest] = true
		}
	}
	return staged, blank, nil
}

func (l *Handle) stageOne(ctx context.Context, r io.Reader, known artifact.Content) (staged storage.Staged, blank bool, err error) {
	watched := &textfile.BlankWatcher{Reader: r}
	source := io.Reader(watched)
	if file, ok := r.(*os.File); ok {
		source = storage.FileReader{Reader: watched, File: file, Known: known}
	}
	if staged, err = l.place.Stage(ctx, source); durable.IsReadOnly(err) {
		err = fmt.Errorf("nothing was written: %w", err)
	}
	return staged, watched.Blank(), err
}

func discard(staged []storage.Staged) {
	for _, object := range staged {
		if object != nil {
			object.Discard()
		}
	}
}

// Reference stands in for the staged bytes of a file that has only digests.
func Reference(c artifact.Content) storage.Staged { return reference(c) }

type reference artifact.Content

func (r reference) Content() artifact.Content { return artifact.Content(r) }
func (reference) Discard()                    {}
