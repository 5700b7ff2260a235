package pull

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/engine/views/paths"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/pulls"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/workspace/recipe"
)

// request puts together what this ledger lacks.
func (p *pulling) request(ctx context.Context, chosen []work.Artifact) (req pulls.RecordPullRequest, err error) {
	coming := map[string]bool{}
	var together map[string]bool
	var last work.Artifact
	for _, a := range chosen {
		if p.here[a.ID].ID != "" {
			continue
		}
		// A parent that was linked late may be of the same submit, and then has to be recorded first.
		if last.ID == "" || a.First() != last.First() || a.Inputs != last.Inputs || slices.ContainsFunc(a.Parents, func(id string) bool { return together[id] }) {
			result, err := p.result(ctx, a)
			if err != nil {
				return req, err
			}
			req.Results, together = append(req.Results, result), map[string]bool{}
		}
		result := &req.Results[len(req.Results)-1]
		result.Pieces = append(result.Pieces, pulls.PulledPiece{First: p.firsts[a.ID], Parents: p.refs(a.Parents)})
		coming[a.ID], together[a.ID], last = true, true, a
	}
	left := 0
	for _, a := range chosen {
		held := p.here[a.ID]
		switch {
		case p.options.Ref || held.Redacted || held.ID != "" && !held.Unstored || !p.gives(a):
		case !p.cargo.add(a.Digest, &download{ctx: ctx, from: p.source, artifact: a}):
			left++
		case held.ID != "":
			req.Fetch = append(req.Fetch, held.ID)
		}
	}
	if left > 0 {
		p.ledger.Options().Notify(fmt.Sprintf("one pull fetches %d files; pull again for the bytes of %d more", op.MaxFiles, left))
	}
	for _, v := range p.vetoes {
		targets := slices.DeleteFunc(records.Distinct(v.targets), func(id string) bool { return !coming[id] && p.here[id].ID == "" })
		travelling := pulls.PulledVeto{First: p.firsts[v.id], Artifacts: p.refs(targets), Lift: v.lift}
		if p.own[v.id] {
			travelling.Own = p.here[v.id].ID
		}
		// A lifted veto no longer tells what else it marked, and its lift must arrive all the same.
		if known := p.here[v.id].ID != ""; len(targets) > 0 || known && v.lift != nil {
			req.Vetoes = append(req.Vetoes, travelling)
		}
	}
	req.Redactions, req.Files = p.travellingRedactions(coming), p.cargo.files
	return req, nil
}

func (p *pulling) ref(id string) string {
	return cmp.Or(p.here[id].ID, p.firsts[id].Line.Head().Hash.String())
}

func (p *pulling) refs(ids []string) []string {
	refs := make([]string, len(ids))
	for i, id := range ids {
		refs[i] = p.ref(id)
	}
	return refs
}

// result begins the result that an artifact is the first new file of.
func (p *pulling) result(ctx context.Context, a work.Artifact) (result pulls.PulledResult, err error) {
	n, _ := work.GetNeed(p.View, a.Need)
	result = pulls.PulledResult{Kind: n.Kind, Subject: n.Subject, Implicit: n.Implicit}
	if a.Status != work.Accepted {
		result.Failed = cmp.Or(a.Reason, "it was "+a.Status+" in "+p.origin)
	}
	list, listed := work.GetList(p.View, a.Inputs)
	if !listed {
		return result, nil
	}
	inputs := work.ListedIn(p.View, list.ID)
	result.List = &pulls.PulledList{Inputs: p.refs(inputs), Changed: list.Changed}
	for _, read := range paths.ReadBy(p.View, list.ID) {
		if input, _ := work.GetArtifact(p.View, read.ID); input.Path == "" && work.HasParent(p.View, a, read.ID) {
			result.List.Places = append(result.List.Places, work.Place{Artifact: p.ref(read.ID), Path: read.Path})
		}
	}
	if list.Command != "" {
		result.List.Command, err = p.command(ctx, list.Command)
	}
	return result, err
}

// command brings along the part of a step's command that may leave its ledger, if the source has it. That
// part has no seal, so nothing here takes it for this user's.
func (p *pulling) command(ctx context.Context, id string) (*artifact.Content, error) {
	a, _ := work.GetArtifact(p.View, id)
	text, published := p.handle.Traits().Commands[id]
	if p.erased[a.Digest] != nil {
		return &a.Content, nil
	}
	if !published {
		if !p.gives(a) || a.Size > recipe.Largest {
			return &a.Content, nil
		}
		d := &download{ctx: ctx, from: p.source, artifact: a}
		var err error
		if text, err = io.ReadAll(d); err != nil {
			return nil, err
		}
	}
	private, err := recipe.Parse(bytes.NewReader(text))
	if err != nil {
		return &a.Content, nil //nolint:nilerr // it stays a step, with no command to read
	}
	public := private.Public(published)
	if public.Mentions(private.Workspace) {
		public.Workspace = private.Workspace // so that rerun refuses to work on that folder
	}
	encoded := public.Encode()
	content, err := artifact.Sum(strings.NewReader(encoded))
	p.cargo.add(content.Digest, strings.NewReader(encoded))
	return &content, err
}
