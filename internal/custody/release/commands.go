package release

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/record/record/internal/engine/excerpt"
	"github.com/record/record/internal/ops/pipeline"
	"github.com/record/record/internal/ops/releases"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/workspace/recipe"
)

// gatherCommands notes the excerpt's steps and, if that was asked for, the part of each command that may leave.
func (r *releasing) gatherCommands(ctx context.Context) error {
	r.steps, r.commands = map[string]*recipe.Recipe{}, map[string][]byte{}
	for _, e := range r.excerpt.Events {
		list, _ := e.Content.(work.InputsListed)
		if _, done := r.steps[list.Command]; list.Command == "" || done {
			continue
		}
		if r.steps[list.Command] = nil; !r.options.WithCommands && !r.options.WithEnv {
			continue
		}
		err := r.gatherCommand(ctx, list.Command)
		if pipeline.LacksBytes(err) {
			r.plan.Lacks = append(r.plan.Lacks, releases.Omission{ID: list.Command, Reason: apierr.Code(err)})
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (r *releasing) gatherCommand(ctx context.Context, id string) error {
	a, content, err := results.OpenContent(ctx, r.Handle, id)
	if err != nil {
		return err
	}
	private, err := recipe.Parse(content)
	if err = errors.Join(err, content.Close()); err != nil {
		return fmt.Errorf("%s: %w", id, err)
	}
	public := private.Public(r.options.WithEnv)
	line, err := json.Marshal(excerpt.Command{Artifact: id, Command: []byte(public.Encode())})
	if err != nil {
		return err
	}
	if public.Mentions(private.Workspace) {
		r.Options().Notify(fmt.Sprintf("the command %s names %s, so the release tells where the workspace is, and that step cannot be checked elsewhere", id, private.Workspace))
	}
	r.steps[id], r.commands[id] = &public, []byte(public.Encode())
	r.commandLines, r.taken[a.Digest] = append(append(r.commandLines, line...), '\n'), true
	return nil
}
