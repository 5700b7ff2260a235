package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/btree"

	"github.com/record/record/internal/jsonmerge"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/state"
)

// mergeByKey fills in the request's bytes, and the base that they were merged against. Objects
// never change, so it needs no lock.
func (l *Ledger) mergeByKey(ctx context.Context, req *MergeRequest) error {
	bases, err := l.MergeBases(ctx, MergeBasesRequest{A: req.A, B: req.B})
	if err != nil {
		return err
	}
	a, left, errA := l.readObject(ctx, req.A)
	b, right, errB := l.readObject(ctx, req.B)
	if req.Base != "" {
		bases = []string{req.Base}
	}
	var objects []*jsonmerge.Value
	var ids []string
	err = cmp.Or(errA, errB)
	for i := 0; i < len(bases) && err == nil; i++ {
		base, object, unread := l.readObject(ctx, bases[i])
		if req.Base == "" && errors.Is(unread, jsonmerge.ErrNotObject) {
			continue // a table or a picture that both were made from has no keys to compare
		}
		objects, ids, err = append(objects, object), append(ids, base.ID), unread
	}
	if _, malformed := errors.AsType[*jsonmerge.FormatError](err); malformed || errors.Is(err, jsonmerge.ErrNotObject) {
		return rules.Invalid("%v; merge the two yourself, and give the result with --with FILE", err)
	} else if err != nil {
		return err
	}
	if len(objects) == 0 {
		objects, ids = append(objects, nil), append(ids, "")
	}

	merged, conflicts := jsonmerge.Merge(objects[0], left, right)
	for _, base := range objects[1:] {
		if other, _ := jsonmerge.Merge(base, left, right); !jsonmerge.Equal(merged, other) {
			return ambiguous(fmt.Sprintf("the merge depends on which common ancestor of %s and %s is its --base", a.ID, b.ID), ids)
		}
	}
	if conflicts != nil {
		return mergeConflict(a.ID, b.ID, ids[0], conflicts)
	}
	req.Base, req.With = ids[0], &File{Name: "merged.json"}
	if a.Name == b.Name && a.Name != "" {
		req.With.Name = a.Name
	}
	req.With.Text, err = merged.Format()
	return err
}

func (l *Ledger) readObject(ctx context.Context, ref string) (Artifact, *jsonmerge.Value, error) {
	a, content, err := l.OpenContent(ctx, ref)
	if err != nil {
		return a, nil, err
	}
	defer content.Close()
	object, err := jsonmerge.Read(content)
	if err != nil {
		err = fmt.Errorf("cannot merge %s by key: %w", a.ID, err)
	}
	return a, object, err
}

func mergeConflict(a, b, base string, conflicts []jsonmerge.Conflict) error {
	var keys []string
	for _, c := range conflicts {
		keys = append(keys, fmt.Sprintf("%.200s (%s: %.60s, %s: %.60s)", c.Key, a, c.Left, b, c.Right))
	}
	if len(keys) == jsonmerge.MaxConflicts {
		keys = append(keys, "and perhaps more")
	}
	what := "have no JSON object as a common ancestor, and differ in"
	if base != "" {
		what = "both changed, since " + base + ","
	}
	return rules.Refuse("merge-conflict", "%s and %s %s %s; nothing was written. Decide each, and give the result with --with FILE", a, b, what, strings.Join(keys, ", "))
}

// MergeBasesRequest names two artifacts that could be merged.
type MergeBasesRequest struct {
	A string `json:"a"`
	B string `json:"b"`
}

var findMergeBases = declare(operation[MergeBasesRequest, []string]{
	name: "merge.bases", summary: "Find the nearest common ancestors of two results.", access: ReadAccess,
	read: func(r reading, req MergeBasesRequest) ([]string, error) {
		a, b, err := mergeSides(r.View, req.A, req.B)
		if err != nil {
			return nil, err
		}
		return nearestCommon(r.View, a.ID, b.ID), nil
	},
})

// MergeBases lists the common ancestors of two results that are no ancestor of another such, oldest
// first. An artifact counts as its own ancestor.
func (l *Ledger) MergeBases(ctx context.Context, req MergeBasesRequest) ([]string, error) {
	return findMergeBases.call(ctx, l, req)
}

// nearestCommon walks up from both, newest first. Parents come earlier in the chain, so an artifact
// has all its colours when it is reached, and the walk ends once one side has nothing new to offer.
func nearestCommon(v *rules.View, a, b string) (ids []string) {
	const fromA, fromB, covered = 1, 2, 4
	var frontier btree.Map[uint64, int]
	var waiting [2 * covered]int // the frontier, counted by colours
	paint := func(id string, colours int) {
		old, _ := frontier.Get(state.Seq(id))
		frontier.Set(state.Seq(id), old|colours)
		waiting[old]--
		waiting[old|colours]++
	}
	paint(a, fromA)
	paint(b, fromB)
	for waiting[fromA|fromB] > 0 || (waiting[fromA] > 0 && waiting[fromB] > 0) {
		seq, colours, _ := frontier.PopMax()
		waiting[colours]--
		artifact, _ := work.GetArtifact(v, state.MakeID('a', seq))
		if colours == fromA|fromB {
			ids, colours = append(ids, artifact.ID), colours|covered
		}
		for _, parent := range artifact.Parents {
			paint(parent, colours)
		}
	}
	slices.Reverse(ids)
	return ids
}
