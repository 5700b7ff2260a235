package release

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/record/record/internal/ops/needs"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/pipeline"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/ops/releases"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/publish"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/workspace"
)

// A surveying turns what a workspace holds into a request that needs no workspace.
type surveying struct {
	*pipeline.Survey
	ledger *op.Handle
	releases.PlanRequest
	judged map[string][]string // the caveats of each list's outputs
}

func (r *releasing) survey(ctx context.Context) (releases.PlanRequest, error) {
	s := surveying{ledger: r.Handle, judged: map[string][]string{}, PlanRequest: releases.PlanRequest{ReleaseRequest: r.options.ReleaseRequest}}
	if r.options.Workspace == "" && len(r.options.Paths) > 0 {
		return s.PlanRequest, rules.Invalid("paths are chosen in a workspace; name one, or give their ids")
	}
	if r.options.Workspace == "" {
		return s.PlanRequest, nil
	}
	space, err := workspace.Find(r.options.Workspace, r.Traits().Address)
	if err == nil && len(r.options.Paths) > 0 {
		err = space.Require()
	}
	if err != nil || space.Top == "" {
		return s.PlanRequest, err
	}
	// What is signed must not rest on a cache of time stamps.
	s.Survey, s.IDs = pipeline.New(r.Handle, space.Distrust()), slices.Clone(s.IDs)
	s.Found = &releases.Found{Named: len(s.IDs)+len(r.options.Paths) > 0, Caveats: map[string][]string{}, Executable: map[string]bool{}}
	if !s.Found.Named {
		_, err = s.folder(ctx, ".")
	}
	for i := 0; err == nil && i < len(r.options.IDs); i++ {
		err = s.id(ctx, s.IDs[i])
	}
	for i := 0; err == nil && i < len(r.options.Paths); i++ {
		err = s.path(ctx, r.options.Paths[i])
	}
	return s.PlanRequest, err
}

func (s *surveying) note(f pipeline.File) {
	// A file that is none of several results at its path is an edit of no particular one.
	if f.State == pipeline.Modified && !f.Several {
		s.Found.Caveats[f.ID] = append(s.Found.Caveats[f.ID], publish.Modified)
	}
	if f.Recorded() && f.Sight.Stamp.Executable {
		s.Found.Executable[f.ID] = true
	}
	if f.Outdated() {
		s.Found.Caveats[f.ID] = append(s.Found.Caveats[f.ID], publish.Stale)
	}
}

// folder reports whether any path in a folder has a version.
func (s *surveying) folder(ctx context.Context, folder string) (bool, error) {
	files, err := s.Under(ctx, folder, false)
	for _, f := range files {
		if f.State == pipeline.Missing {
			s.Found.Absent = append(s.Found.Absent, f.ID)
		} else {
			s.Found.Current = append(s.Found.Current, f.ID)
			s.note(f)
		}
	}
	return len(files) > 0, err
}

// path takes a file that has versions, else a folder of such files, else the record of a file's bytes.
func (s *surveying) path(ctx context.Context, path string) error {
	var f pipeline.File
	var err error
	if path != "." {
		f, err = s.File(ctx, path)
	}
	switch {
	case err != nil:
		return err
	case f.Several:
		return apierr.New(apierr.BadInput, "ambiguous", "%s is a result of several needs, and the file here is none of them; name one by its id", path)
	case f.State != "":
		s.IDs = append(s.IDs, f.ID)
		s.note(f)
		return nil
	case f.Sight.Present:
		a, err := results.GetArtifact.Call(ctx, s.ledger, op.ID{ID: f.Sight.Content.Digest.String()})
		if err != nil {
			return fmt.Errorf("%s: %w", s.Space.Shown(path), err)
		}
		s.IDs = append(s.IDs, a.ID)
		return s.artifact(ctx, a)
	}
	some, err := s.folder(ctx, path)
	if err == nil && !some {
		err = apierr.New(apierr.BadInput, "not-found", "no file is recorded at %s or below it; see: record ls", s.Space.Shown(path))
	}
	return err
}

// id leaves it to the plan to refuse what does not exist.
func (s *surveying) id(ctx context.Context, ref string) error {
	refs := []string{ref}
	if n, err := needs.GetNeed.Call(ctx, s.ledger, op.ID{ID: ref}); err == nil {
		refs = n.Results
	}
	for _, ref := range refs {
		a, err := results.Locate.Call(ctx, s.ledger, op.ID{ID: ref})
		if refusal, ok := errors.AsType[*apierr.Error](err); ok && refusal.Class != apierr.Failed {
			continue
		}
		if err == nil {
			err = s.artifact(ctx, a)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// artifact judges a version as its path would be judged, or by its step alone if it is not current.
func (s *surveying) artifact(ctx context.Context, a records.Artifact) error {
	if a.Path != "" {
		f, err := s.File(ctx, a.Path)
		if err != nil || f.ID == a.ID {
			s.note(f)
			return err
		}
	}
	if a.Inputs == "" || s.judged[a.Inputs] != nil {
		s.Found.Caveats[a.ID] = s.judged[a.Inputs]
		return nil
	}
	s.judged[a.Inputs] = []string{}
	// A list of parents need not be a step.
	if _, err := steps.GetStep.Call(ctx, s.ledger, steps.StepRequest{ID: a.Inputs, Brief: true}); apierr.Code(err) == "not-found" {
		return nil
	}
	verdict, err := s.Judge(ctx, a.Inputs)
	if verdict.Stale() {
		s.judged[a.Inputs] = []string{publish.Stale}
	}
	s.Found.Caveats[a.ID] = s.judged[a.Inputs]
	return err
}
