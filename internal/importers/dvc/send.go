package dvc

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/record/record/internal/importers/plan"
	"github.com/record/record/internal/ops/imports"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/workspace/recipe"
)

const (
	// Larger files are recorded by reference, since DVC keeps their bytes.
	largestStored = 1<<20 - 1
	filesAtOnce   = 10_000
	mostUnknown   = 20
)

// Send adds the steps that are new to a ledger, each in a change of its own. It tells of each.
func (p *Project) Send(ctx context.Context, l *op.Handle, sent func(added imports.Imported, done, total int)) error {
	for i, s := range p.steps {
		added, err := p.send(ctx, l, s)
		if sent(added, i+1, len(p.steps)); err != nil {
			return fmt.Errorf("%s: stage %s: %w", s.at, s.name, err)
		}
	}
	return nil
}

func (p *Project) send(ctx context.Context, l *op.Handle, s *step) (added imports.Imported, err error) {
	s.inputs, s.outputs = distinct(s.inputs), distinct(s.outputs)
	described := recipe.Recipe{Action: s.Action, Subject: s.name}
	for _, output := range s.Writes {
		base, _ := output.Split()
		described.Fresh = append(described.Fresh, base) // DVC removes a stage's outputs before it runs
	}
	command := described.Encode()
	req := imports.CommandRequest{
		Origin: p.origin(s), Subject: s.name, Attrs: plan.Attrs{}.With(plan.AttrSource, "dvc", "stage", p.lock+":"+s.name),
		Changed: s.unknown[:min(len(s.unknown), mostUnknown)], Files: []op.File{{Name: "command.json", Text: command}},
	}
	missing, err := imports.NotImported.Call(ctx, l, imports.ImportQuery{Steps: []imports.ImportStep{{Need: &imports.ImportNeed{Origin: req.Origin}}}})
	if err != nil || len(missing) == 0 {
		return added, err
	}
	for some := range slices.Chunk(s.inputs, filesAtOnce) {
		ids, err := p.inputIDs(ctx, l, some, &added)
		if err != nil {
			return added, err
		}
		req.Inputs = append(req.Inputs, ids...)
	}
	outputs, err := p.uploads(ctx, l, s.outputs)
	if err != nil {
		return added, err
	}
	req.Files, req.Digests = append(req.Files, outputs.Files...), outputs.Digests
	step, err := imports.ImportCommand.Call(ctx, l, req)
	added.Add(step)
	return added, err
}

func distinct(files []file) []file {
	slices.SortStableFunc(files, func(a, b file) int { return strings.Compare(a.path, b.path) })
	return slices.CompactFunc(files, func(a, b file) bool { return a.path == b.path })
}

// origin is the same for as long as the lock says the same of a stage, and as much of that can be found.
func (p *Project) origin(s *step) string {
	said := sha256.New()
	_, _ = fmt.Fprintf(said, "%s %q\n", s.Key(), s.unknown)
	for _, f := range slices.Concat(s.inputs, s.outputs) {
		_, _ = fmt.Fprintf(said, "%q %s\n", f.path, f.content.Digest)
	}
	return fmt.Sprintf("dvc:stage:%x", said.Sum(nil)[:16])
}

// inputIDs returns a version for each input. It records as sources those that the ledger lacks.
func (p *Project) inputIDs(ctx context.Context, l *op.Handle, inputs []file, added *imports.Imported) (ids []string, err error) {
	held := make([]steps.Held, len(inputs))
	for i, f := range inputs {
		held[i] = steps.Held{Path: f.path, Digest: f.content.Digest}
	}
	matches, err := steps.MatchPaths.Call(ctx, l, steps.MatchRequest{Held: held})
	var lacking []file
	for i, m := range matches {
		if len(m.Versions) > 0 {
			ids = append(ids, m.Versions[0].ID)
		} else {
			lacking = append(lacking, inputs[i])
		}
	}
	if err != nil || len(lacking) == 0 {
		return ids, err
	}
	req, err := p.uploads(ctx, l, lacking)
	if err != nil {
		return nil, err
	}
	sources, err := imports.ImportSources.Call(ctx, l, req)
	added.Add(sources.Imported)
	return append(ids, sources.IDs...), err
}

// uploads stores a file only if it is small, nothing ignores it, and the ledger has not been told to keep its bytes out.
func (p *Project) uploads(ctx context.Context, l *op.Handle, files []file) (req steps.SourcesRequest, err error) {
	var query steps.InputsQuery
	for _, f := range files {
		query.Inputs = append(query.Inputs, steps.RunInput{Name: f.path, Digest: f.content.Digest})
	}
	links, err := steps.LinkInputs.Call(ctx, l, query)
	if err != nil {
		return req, err
	}
	for i, f := range files {
		upload := op.File{Name: f.path, At: f.path, Executable: f.executable}
		ignored, err := p.space.Ignores(strings.TrimSuffix(f.path, "/"))
		switch {
		case err != nil:
			return req, err
		case ignored || links[i].Withheld || f.content.Size > largestStored || f.file == "" && f.text == nil:
			upload.Ref = &f.content
		case f.text != nil:
			upload.Reader = bytes.NewReader(f.text)
		default:
			upload.Path = f.file
		}
		req.Files, req.Digests = append(req.Files, upload), append(req.Digests, f.content.Digest)
	}
	return req, nil
}
