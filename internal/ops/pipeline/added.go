package pipeline

import (
	"context"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/workspace"
)

// Replaced returns the version that a new record of a file must have as a parent, so that an edit
// washes no taint off. An edited source has none.
func (f File) Replaced() string {
	if f.State == "" || f.Several || !f.Version.Derived {
		return ""
	}
	return f.ID
}

// Added is files on their way into the ledger, as they were before they were read.
type Added struct {
	space  *workspace.Workspace
	places []string
	stamps workspace.Stamps
}

// Stamp gives each file that is in the workspace its path and its executable bit.
func Stamp(ctx context.Context, space *workspace.Workspace, files []op.File) (Added, error) {
	added := Added{space: space, places: make([]string, len(files))}
	for i, f := range files {
		if f.Path != "" {
			added.places[i] = space.PlaceOf(f.Path)
		}
	}
	var err error
	added.stamps, err = space.Stamps(ctx, added.places)
	added.stamps.Settle()
	for i, place := range added.places {
		if stamp := added.stamps[place]; stamp.Exists() && workspace.IsPath(place) {
			files[i].At, files[i].Executable = place, stamp.Executable
		}
	}
	return added, err
}

// Recorded tells the stat cache what the files held, so that they need not be read again.
func (a Added) Recorded(artifacts []records.Artifact) {
	for i, place := range a.places[:min(len(a.places), len(artifacts))] {
		if stamp := a.stamps[place]; stamp.Exists() {
			a.space.Remember(place, stamp, artifacts[i].Content)
			a.space.NoteRecorded(place, artifacts[i].Digest)
		}
	}
}

// KeepLineage gives each file that was made by hand the version that it replaced as a parent. If the
// files' parents are stated, that is done only for what a step made, since the rest is stated anew.
func (s *Survey) KeepLineage(ctx context.Context, files []op.File, parentsStated bool) error {
	var heads []steps.Held
	for _, f := range files {
		if f.At != "" {
			heads = append(heads, steps.Held{Path: f.At})
		}
	}
	s.ask(ctx, heads)
	for i, f := range files {
		if f.At == "" || s.matches[steps.Held{Path: f.At}].Head.Versions == 0 {
			continue
		}
		if now := s.file(ctx, f.At); !parentsStated || now.Version.Step != "" || now.Version.EditOf != "" {
			files[i].From = now.Replaced()
		}
	}
	return s.err
}
