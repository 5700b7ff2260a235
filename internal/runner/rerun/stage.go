package rerun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/record/record/internal/ops/pipeline"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/workspace"
	"github.com/record/record/internal/workspace/recipe"
)

// A stage is what has to be done to the workspace around one step, so that the step meets the files
// that it met before and harms no other.
type stage struct {
	*rerun
	job    *job
	survey *pipeline.Survey
	wanted map[string]steps.File // inputs that an earlier step of this rerun made anew

	absent  []steps.File    // inputs to bring back
	rewound []steps.File    // inputs to put back as they were before they were rewritten in place
	own     []kept          // the step's old outputs, which come back if it fails
	others  []kept          // files that it may overwrite, and that are not its own
	strays  []kept          // those of them that the ledger has never heard of
	known   map[string]bool // the paths that have been sorted into these lists
	unsafe  error           // why a file that a traced command went on to change could not be kept
}

// kept is a file as it was before a step.
type kept struct {
	pipeline.File
	copy string // where its bytes are, if the ledger does not have them
}

func (s *stage) touchesOthers() bool { return len(s.absent)+len(s.rewound)+len(s.others) > 0 }

func (s *stage) worksInPlace() bool {
	read := s.reads()
	return slices.ContainsFunc(s.job.Outputs, func(f steps.File) bool { return read[f.Path] })
}

func (s *stage) reads() map[string]bool {
	read := map[string]bool{}
	for _, input := range s.job.Inputs {
		read[input.Path] = input.Path != ""
	}
	return read
}

func (s *stage) planInputs(ctx context.Context) error {
	// A file that has left a folder is a change, and stays away.
	var folders []workspace.Pattern
	named := map[string]bool{}
	for _, pattern := range s.job.recipe.Inputs() {
		base, _ := pattern.Split()
		if info, err := os.Stat(s.Space.FileOf(base)); err == nil && info.IsDir() {
			folders = append(folders, pattern)
		}
		named[base] = true
	}
	inFolder := workspace.CoveredBy(folders)
	for _, input := range s.job.Inputs {
		if input.Path == "" {
			continue
		}
		want, remade := s.wanted[input.Path]
		if !remade {
			want = input
		}
		sights, err := s.survey.Look(ctx, []string{input.Path})
		if err != nil {
			return err
		}
		var list *[]steps.File
		if !sights[0].Present && want.ID != "" && (named[input.Path] || !inFolder(input.Path)) {
			list = &s.absent
		} else if input.Made && want.ID != "" {
			if list, err = s.rewindOf(ctx, input, want, sights[0]); err != nil {
				return err
			}
		}
		if list == nil {
			continue
		}
		if stored, err := pipeline.IsStored(ctx, s.ledger, want.Digest); err != nil {
			return err
		} else if !stored && (!s.DryRun || input.Step == "") {
			return refuse("unstored", "it needs %s as it was in %s, and the ledger does not keep those bytes", s.Space.Shown(input.Path), want.ID)
		}
		*list = append(*list, want)
	}
	return nil
}

// rewindOf returns the list of inputs to rewind if a file holds what was made, in place, from the wanted bytes
// or from those that they replace.
func (s *stage) rewindOf(ctx context.Context, input, want steps.File, now workspace.Sight) (*[]steps.File, error) {
	if now.Content.Digest == want.Digest {
		return nil, nil
	}
	for _, earlier := range []steps.File{input, want} {
		if rewritten, err := s.survey.RewrittenFrom(ctx, input.Path, earlier.Digest); err != nil || rewritten {
			return &s.rewound, err
		}
	}
	if now.Present && now.Content.Digest == input.Digest {
		return &s.rewound, nil // it was put back for a step that had left it as it was
	}
	return nil, nil
}

func (s *stage) planOutputs(ctx context.Context) error {
	recorded, atRisk := map[string]bool{}, map[string]bool{}
	for _, output := range s.job.Outputs {
		recorded[output.Path], atRisk[output.Path] = true, true
	}
	for _, pattern := range s.job.recipe.Writes {
		found, err := s.survey.Expand(ctx, pattern)
		if err != nil {
			return err
		}
		for _, place := range found.Places {
			atRisk[place] = true
		}
	}
	rewound, read := map[string]bool{}, s.reads()
	for _, input := range s.rewound {
		rewound[input.Path], atRisk[input.Path] = true, true
	}
	maps.DeleteFunc(atRisk, func(place string, _ bool) bool { return !workspace.IsPath(place) || strings.HasSuffix(place, "/") })
	s.known = atRisk
	files, err := s.survey.Versions(ctx, slices.Sorted(maps.Keys(atRisk)))
	for _, f := range files {
		inPlace := recorded[f.Path] && read[f.Path] && !rewound[f.Path]
		switch {
		case err != nil || !f.Sight.Present:
		case f.State == "":
			s.strays = append(s.strays, kept{File: f})
		case f.State == pipeline.Modified && recorded[f.Path]:
			err = pipeline.ErrModified(s.Space.Shown(f.Path), f)
		case inPlace && s.editedAfterRewrite(ctx, f):
			err = refuse("in-place", "it rewrote %s in place, and that file has been edited since, so it would be applied twice", s.Space.Shown(f.Path))
		case f.Recorded() && (f.Version.Step == s.job.ID || inPlace || !rewound[f.Path] && s.sameAction(ctx, f.Version.Step)):
			s.own = append(s.own, kept{File: f})
		default:
			s.others = append(s.others, kept{File: f})
		}
	}
	return err
}

func (s *stage) sameAction(ctx context.Context, step string) bool {
	if step == "" {
		return false
	}
	other, err := s.survey.Recipe(ctx, step)
	return err == nil && other.Key() == s.job.recipe.Key()
}

func (s *stage) editedAfterRewrite(ctx context.Context, f pipeline.File) bool {
	if f.Version.EditOf == "" {
		return false
	}
	step, _ := s.survey.Step(ctx, f.Version.EditOf)
	return slices.ContainsFunc(step.Inputs, func(input steps.File) bool { return input.Path == f.Path })
}

// set makes the workspace ready. Old outputs go, so that none can pass for a new one or be appended to.
func (s *stage) set(ctx context.Context) error {
	for _, list := range [][]kept{s.own, s.others, s.strays} {
		for i := range list {
			if err := s.secure(ctx, &list[i]); err != nil {
				return err
			}
		}
	}
	read := s.reads()
	for _, old := range s.own {
		// A step that may leave its outputs as they are would not make them again, and a link leads to where it writes.
		info, err := os.Lstat(s.Space.FileOf(old.Path))
		linkedByUser := err == nil && !info.Mode().IsRegular() && !slices.Contains(s.job.recipe.Fresh, old.Path)
		if !read[old.Path] && !s.job.recipe.UnchangedOK && !linkedByUser {
			if err := os.Remove(s.Space.FileOf(old.Path)); err != nil {
				return err
			}
		}
	}
	for _, input := range slices.Concat(s.absent, s.rewound) {
		if err := pipeline.Restore(ctx, s.ledger, s.Space, input.Path, input.ID); err != nil {
			return err
		}
	}
	for _, input := range s.absent {
		s.Warn("the input %s was missing, so it is restored from %s", s.Space.Shown(input.Path), input.ID)
	}
	return layOutFolders(s.Space, s.job.Step, s.job.recipe)
}

// protect keeps a file that a traced command is about to change, and did not change last time.
func (s *stage) protect(ctx context.Context, path string) {
	if s.known[path] || !workspace.IsPath(path) {
		return
	}
	files, err := pipeline.New(s.ledger, s.Space).Versions(ctx, []string{path})
	k := kept{File: files[0]}
	if err == nil {
		err = s.secure(ctx, &k)
	}
	switch s.known[path] = true; {
	case err != nil:
		s.unsafe = errors.Join(s.unsafe, fmt.Errorf("%s could not be kept: %w", s.Space.Shown(path), err))
	case k.State == "":
		s.strays = append(s.strays, k)
	default:
		s.others = append(s.others, k)
	}
}

// secure makes sure that a file's bytes can be had again.
func (s *stage) secure(ctx context.Context, k *kept) error {
	if stored, err := pipeline.IsStored(ctx, s.ledger, k.Sight.Content.Digest); stored || err != nil {
		return err
	}
	from, err := os.Open(s.Space.FileOf(k.Path))
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.CreateTemp("", "record-kept-")
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	if err = errors.Join(err, to.Close()); err != nil {
		return errors.Join(err, os.Remove(to.Name()))
	}
	k.copy = to.Name()
	return nil
}

// strike gives other steps their files back and, after a failure, this one its old outputs.
func (s *stage) strike(ctx context.Context, succeeded bool) error {
	err := s.unsafe
	for _, k := range s.strays {
		if k.copy != "" && s.holds(ctx, k) {
			_ = os.Remove(k.copy)
		} else if k.copy != "" {
			s.Warn("the step replaced or removed %s, which was never recorded; its bytes are kept in %s", s.Space.Shown(k.Path), k.copy)
		}
	}
	for i, k := range slices.Concat(s.others, s.own) {
		if i < len(s.others) && k.State == pipeline.Modified && !s.holds(ctx, k) {
			s.Warn("the step wrote to %s, which is modified, so your bytes are put back", s.Space.Shown(k.Path))
		}
		if i < len(s.others) || !succeeded {
			if failure := s.putBack(ctx, k); failure != nil {
				err = errors.Join(err, fmt.Errorf("%s could not be put back from %s: %w", s.Space.Shown(k.Path), cmp.Or(k.copy, k.ID), failure))
				continue
			}
		}
		if k.copy != "" {
			_ = os.Remove(k.copy)
		}
	}
	return err
}

func (s *stage) holds(ctx context.Context, k kept) bool {
	now, err := s.Space.Look(ctx, k.Path)
	return err == nil && now.Present && now.Content == k.Sight.Content
}

func (s *stage) putBack(ctx context.Context, k kept) (err error) {
	if s.holds(ctx, k) {
		return nil
	}
	var content io.ReadCloser
	if k.copy != "" {
		content, err = os.Open(k.copy)
	} else {
		_, content, err = results.OpenContent(ctx, s.ledger, k.Sight.Content.Digest.String())
	}
	if err != nil {
		return err
	}
	defer content.Close()
	s.Space.NoteRecorded(k.Path, k.Version.Digest)
	return s.Space.Put(k.Path, content, k.Sight.Stamp.Executable)
}

// layOutFolders makes the folders that a step found there, and removes the empty ones that it made itself.
func layOutFolders(space *workspace.Workspace, step steps.Step, r recipe.Recipe) error {
	fresh := make([]workspace.Pattern, len(r.Fresh))
	for i, place := range r.Fresh {
		fresh[i] = workspace.Literal(place)
	}
	madeByStep, folders := workspace.CoveredBy(fresh), map[string]bool{}
	for _, output := range step.Outputs {
		for dir := path.Dir(output.Path); workspace.IsPath(dir) && dir != "." && !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	for _, dir := range slices.Backward(slices.Sorted(maps.Keys(folders))) {
		if info, err := os.Lstat(space.FileOf(dir)); !madeByStep(dir) {
			if err := os.MkdirAll(space.FileOf(dir), 0o777); err != nil {
				return err
			}
		} else if err == nil && info.IsDir() {
			_ = os.Remove(space.FileOf(dir)) // one that is not empty stays
		}
	}
	return os.MkdirAll(space.FileOf(r.Folder), 0o777)
}
