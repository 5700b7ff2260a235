package pipeline

import (
	"context"
	"slices"
	"strings"

	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/workspace"
)

// The states of a path.
const (
	Current  = "current"  // it holds a version whose step, if it has one, is not stale
	Stale    = "stale"    // it holds a version whose step is stale
	Modified = "modified" // it holds bytes that are no version of it
	Missing  = "missing"  // it has versions, and no file
)

// A File is a path as it stands in the workspace.
type File struct {
	Path string `json:"path"`
	// ID is that of the current version or, for a modified file, of the one that it replaced.
	ID    string `json:"id"`
	State string `json:"state,omitzero"` // "" for a path with no versions
	// Because lists the changed paths at the root of it, if that version's step is stale.
	Because []string `json:"because,omitempty"`
	More    bool     `json:"because_cut,omitzero"` // there are more of them

	Version steps.Version   `json:"-"`
	Sight   workspace.Sight `json:"-"`
	// Several says that the file is none of the results that posted needs have at this path, so that ID is a guess.
	Several bool `json:"-"`
}

// Outdated reports whether the step of the file's version is stale, whatever the file's state.
func (f File) Outdated() bool { return len(f.Because) > 0 }

// Recorded reports whether the file is there, and is a version of its path.
func (f File) Recorded() bool { return f.State == Current || f.State == Stale }

// ErrModified refuses a modified file.
func ErrModified(shown string, f File) error {
	return apierr.New(apierr.Refused, Modified,
		"%s has changed since it was recorded as %s; record the change with record add, or undo it with record restore --force", shown, f.ID)
}

// File returns how one path stands.
func (s *Survey) File(ctx context.Context, path string) (File, error) {
	files, err := s.Files(ctx, []string{path})
	return files[0], err
}

// Files returns how some paths stand.
func (s *Survey) Files(ctx context.Context, paths []string) ([]File, error) {
	files, _ := s.Versions(ctx, paths)
	for i, f := range files {
		if f.Version.Step == "" {
			continue
		}
		verdict := s.judge(ctx, f.Version.Step)
		if files[i].Because, files[i].More = verdict.Because, verdict.More; verdict.Stale() && f.State == Current {
			files[i].State = Stale
		}
	}
	return files, s.err
}

// Versions is Files for those who need not know what is stale, which may take reading many other files.
// It calls a stale file current.
func (s *Survey) Versions(ctx context.Context, paths []string) ([]File, error) {
	s.askAbout(ctx, paths)
	files := make([]File, len(paths))
	for i, path := range paths {
		files[i] = s.file(ctx, path)
	}
	return files, s.err
}

func (s *Survey) file(ctx context.Context, path string) File {
	f := File{Path: path, Sight: s.sight(ctx, path)}
	m := s.match(ctx, heldIn(f.Sight))
	switch {
	case m.Head.Versions == 0:
		return f
	case !f.Sight.Present:
		f.State, f.Version, f.Several = Missing, m.Head.Newest, m.Head.Several
	case len(m.Versions) > 0:
		f.State, f.Version = Current, s.current(ctx, m.Versions)
		s.Space.NoteRecorded(path, f.Version.Digest)
	default:
		f.State, f.Version, f.Several = Modified, m.Head.Newest, m.Head.Several
		if last, known := s.Space.LastRecorded(path); known {
			if earlier := s.match(ctx, steps.Held{Path: path, Digest: last}).Versions; len(earlier) > 0 {
				f.Version, f.Several = s.current(ctx, earlier), false
			}
		}
	}
	f.ID = f.Version.ID
	return f
}

// current chooses among versions with equal bytes: one whose step is not stale, and then the newest.
func (s *Survey) current(ctx context.Context, versions []steps.Version) steps.Version {
	if len(versions) > 1 && versions[0].Step != "" {
		for i, v := range versions {
			if v.Step != "" && v.Refused == versions[0].Refused && !s.judge(ctx, v.Step).Stale() && !s.knewLess(ctx, v, versions[:i]) {
				return v
			}
		}
	}
	return versions[0]
}

// Paths lists the paths that have versions, in a folder or, for ".", in the whole workspace. The
// path of a file lists that file.
func (s *Survey) Paths(ctx context.Context, folder string, onlyMade bool) ([]string, error) {
	req := steps.ListPathsRequest{OnlyMade: onlyMade, Limit: Batch}
	if folder != "." {
		req.Prefix = strings.TrimSuffix(folder, "/")
	}
	var paths []string
	for {
		page, err := steps.ListPaths.Call(ctx, s.ledger, req)
		for _, head := range page.Items {
			if req.After = head.Path; workspace.Within(head.Path, folder) && workspace.IsPath(head.Path) {
				paths = append(paths, head.Path)
			}
		}
		if err != nil || !page.Cut {
			return paths, err
		}
	}
}

// Under returns how the paths in a folder stand. With onlyMade, those that no step has written are left out.
func (s *Survey) Under(ctx context.Context, folder string, onlyMade bool) ([]File, error) {
	paths, err := s.Paths(ctx, folder, onlyMade)
	if err != nil {
		return nil, err
	}
	files, err := s.Files(ctx, paths)
	// A folder that was once left empty is of no interest now that it has files, or is gone.
	return slices.DeleteFunc(files, func(f File) bool { return f.State == Missing && strings.HasSuffix(f.Path, "/") }), err
}

// Outputs returns the files that a user means by some paths or folders, or by none: a named path
// whatever it holds, and otherwise what steps have made and the workspace has.
func (s *Survey) Outputs(ctx context.Context, places []string) (all []File, err error) {
	if len(places) == 0 {
		files, err := s.Under(ctx, ".", true)
		return slices.DeleteFunc(files, func(f File) bool { return f.State == Missing }), err
	}
	seen := map[string]bool{}
	for _, place := range places {
		files, err := s.Named(ctx, place)
		if err != nil {
			return nil, err
		}
		anyPresent := slices.ContainsFunc(files, func(f File) bool { return f.State != Missing })
		for _, f := range files {
			if !seen[f.Path] && (f.State != Missing || !anyPresent) {
				seen[f.Path], all = true, append(all, f)
			}
		}
	}
	return all, nil
}

// Named is Under for a file or a folder that must have versions.
func (s *Survey) Named(ctx context.Context, place string) ([]File, error) {
	files, err := s.Under(ctx, place, false)
	if err == nil && len(files) == 0 && place != "." {
		err = apierr.New(apierr.BadInput, "not-found", "%s has no recorded version; see: record ls", s.Space.Shown(place))
	}
	return files, err
}

// knewLess reports whether a later run of a version's command read all that it read, and another file that
// is here. The earlier run has then only failed to declare that file, and proves nothing.
func (s *Survey) knewLess(ctx context.Context, v steps.Version, later []steps.Version) bool {
	r := s.step(ctx, v.Step)
	return slices.ContainsFunc(later, func(other steps.Version) bool {
		if other.Step == "" {
			return false
		}
		more := s.step(ctx, other.Step)
		if len(more.Inputs) <= len(r.Inputs) || more.recipe.Folder != r.recipe.Folder || !slices.Equal(more.recipe.Command, r.recipe.Command) {
			return false
		}
		readOtherwise := func(input steps.File) bool { also, _ := more.input(input.Path); return also.Digest != input.Digest }
		unknown := func(input steps.File) bool {
			_, read := r.input(input.Path)
			return !read && s.sight(ctx, input.Path).Present
		}
		return !slices.ContainsFunc(r.Inputs, readOtherwise) && slices.ContainsFunc(more.Inputs, unknown)
	})
}
