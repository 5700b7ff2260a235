package graph

import (
	"errors"
	"fmt"
	"time"

	"github.com/record/record/internal/engine/views/datasets"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/foreign"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/lineage"
)

// LineageRequest chooses part of the ledger's graph. The zero value is all of it, as it is now.
// In the selection's Focus a digest stands for every record of those bytes.
type LineageRequest struct {
	lineage.Selection
	// AtSeq or AtTime asks for the graph as it was just after an event, or at a time. That takes a
	// replay of the chain up to there.
	AtSeq  uint64    `json:"at_seq,omitzero"`
	AtTime time.Time `json:"at_time,omitzero"`
}

var Lineage = op.Def[LineageRequest, *lineage.Graph]{
	Name: "lineage", Summary: "Give the graph of needs and artifacts, or the part around one of them.", Access: op.ReadAccess, ForWorkers: true, Slow: true,
	Read: func(r op.Reading, req LineageRequest) (g *lineage.Graph, err error) {
		origin := rules.Settings(r.State).ID
		var when string
		if req.AtSeq == 0 && req.AtTime.IsZero() {
			g, err = selectLineage(r, req.Selection)
		} else if r.Sight != nil {
			return nil, rules.Refuse("forbidden", "a worker's key cannot see the ledger as it was")
		} else {
			if when = fmt.Sprintf(" at event %d", req.AtSeq); req.AtSeq == 0 {
				when = " at " + rules.At(req.AtTime).String()
			}
			err = readPast(r, req.AtSeq, req.AtTime, func(then op.Reading) (err error) {
				g, err = selectLineage(then, req.Selection)
				if refusal, ok := errors.AsType[*rules.Refusal](err); ok {
					return fmt.Errorf("in the ledger as it was%s: %w", when, refusal)
				}
				return err
			})
		}
		if err != nil {
			return nil, err
		}
		g.Ledger, g.Title = origin, g.Title+when
		return g, nil
	},
}

func selectLineage(r op.Reading, sel lineage.Selection) (*lineage.Graph, error) {
	var focus, words []string
	var subject datasets.Dataset
	if r.Sight == nil && len(sel.Focus) == 1 && sel.To == "" && records.CleanID(string(sel.Collapse)) == string(lineage.ByPath) {
		if d, ok := datasetCalled(r.View, sel.Focus[0]); ok {
			subject, sel = d, aroundDataset(r.View, sel, d)
		}
	}
	for _, ref := range sel.Focus {
		ids, err := nodesOf(r.View, ref)
		if err != nil {
			return nil, err
		}
		focus = append(focus, ids...)
	}
	if sel.To != "" {
		ids, err := nodesOf(r.View, sel.To)
		if err != nil {
			return nil, err
		}
		if len(ids) > 1 {
			return nil, records.Ambiguous("the end of the paths fits several records", ids)
		}
		sel.To = ids[0]
	}
	for _, word := range sel.Status {
		words = append(words, records.CleanID(word))
	}
	sel.Focus, sel.Status, sel.Collapse = records.Distinct(focus), words, lineage.Collapse(records.CleanID(string(sel.Collapse)))

	sel.LateLinks = foreign.AnyLinked(r.View)
	source := showDatasets(r.View, newSource(r))
	if r.Sight != nil {
		source = sightSource{newSource(r)}
	}
	g, err := lineage.Select(source, sel)
	switch {
	case err == nil && r.Sight != nil:
	case err == nil:
		if markDeclared(r.View, g); subject != "" {
			focusOnDataset(g, subject.Title(r.View))
		}
	case errors.Is(err, lineage.ErrTooLarge):
		return nil, &apierr.Error{Class: apierr.BadInput, Code: "too-large", Message: err.Error()}
	case errors.Is(err, lineage.ErrInvalid):
		return nil, rules.Invalid("%v", err)
	}
	return g, err
}

// nodesOf returns the need or step that a reference names, or every artifact that it fits.
func nodesOf(v *rules.View, ref string) ([]string, error) {
	if _, ok := datasetCalled(v, ref); ok && v.Sight == nil {
		_, newest, err := records.FindDataset(v, ref)
		return []string{newest}, err
	}
	typed := ref
	ref = records.CleanID(ref)
	if state.Seq(ref) != 0 && ref[0] == 'n' {
		n, err := records.FindNeed(v, ref)
		return []string{n.ID}, err
	}
	if state.Seq(ref) != 0 && work.IsList(ref) && v.Sight == nil {
		_, err := stepNode(v, ref)
		return []string{ref}, err
	}
	if k, ok := work.Claims.Get(v.State, state.ID(ref)); ok && !v.Hides(ref) {
		return nil, rules.Invalid("%s is a claim, and lineage joins needs and artifacts; its need is %s", k.ID, k.Need)
	}
	found, err := records.FindArtifacts(v, typed, lineage.MaxNodes+1)
	var ids []string
	for _, a := range found {
		if a.Digest != found[0].Digest {
			return nil, records.Ambiguous(fmt.Sprintf("%s starts several digests", ref), []string{found[0].ID, a.ID})
		}
		ids = append(ids, a.ID)
	}
	return ids, err
}
