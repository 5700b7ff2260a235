package contests

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/text/jsonmerge"
)

// A mergeInput is an artifact that is a JSON object.
type mergeInput struct {
	records.Artifact
	object *jsonmerge.Value
	bytes  []byte
}

// mergeByKey fills in the request's bytes, and the base that they were merged against. Objects
// never change, so it needs no lock.
func mergeByKey(ctx context.Context, l *op.Handle, req *MergeRequest) error {
	a, b, bases, err := mergeInputs(ctx, l, *req)
	if _, malformed := errors.AsType[*jsonmerge.FormatError](err); malformed || errors.Is(err, jsonmerge.ErrNotObject) {
		return rules.Invalid("%v; merge the two yourself, and give the result with --with FILE", err)
	}
	if err != nil {
		return err
	}
	// A merge by key has no answer, so it would end a contest between two without choosing.
	if a.Need == b.Need && a.Answer != "" && b.Answer != "" && !slices.Equal(strings.Fields(a.Answer), strings.Fields(b.Answer)) {
		return rules.Refuse("merge-conflict", "%s answers %.60q and %s answers %.60q; nothing was written. Decide, and give --answer with --source and --vintage, and any bytes with --with FILE", a.ID, a.Answer, b.ID, b.Answer)
	}
	merged, conflicts := jsonmerge.Merge(bases[0].object, a.object, b.object)
	for _, base := range bases[1:] {
		if other, _ := jsonmerge.Merge(base.object, a.object, b.object); !jsonmerge.Equal(merged, other) {
			return records.Ambiguous(fmt.Sprintf("the merge depends on which common ancestor of %s and %s is its --base", a.ID, b.ID), []string{bases[0].ID, base.ID})
		}
	}
	if conflicts != nil {
		return mergeConflict(a.ID, b.ID, bases[0].ID, conflicts)
	}
	req.Base, req.With = bases[0].ID, &op.File{Name: "merged.json"}
	if a.Name == b.Name && a.Name != "" {
		req.With.Name = a.Name
	}
	// The rules see only digests, so a merge that is one side over again must have that side's bytes.
	for _, side := range []mergeInput{a, b} {
		if jsonmerge.Equal(merged, side.object) {
			req.With.Reader = bytes.NewReader(side.bytes)
			return nil
		}
	}
	req.With.Text, err = merged.Format()
	return err
}

// mergeInputs returns at least one base, which is empty if no common ancestor is a JSON object.
func mergeInputs(ctx context.Context, l *op.Handle, req MergeRequest) (a, b mergeInput, bases []mergeInput, err error) {
	refs, err := MergeBases.Call(ctx, l, MergeBasesRequest{A: req.A, B: req.B})
	if err == nil {
		a, err = readMergeInput(ctx, l, req.A)
	}
	if err == nil {
		b, err = readMergeInput(ctx, l, req.B)
	}
	if req.Base != "" {
		refs = []string{req.Base}
	}
	for i := 0; i < len(refs) && err == nil; i++ {
		base, unread := readMergeInput(ctx, l, refs[i])
		// A table or a picture that both were made from has no keys to compare.
		if req.Base != "" || !errors.Is(unread, jsonmerge.ErrNotObject) {
			bases, err = append(bases, base), unread
		}
	}
	if len(bases) == 0 {
		bases = []mergeInput{{}}
	}
	return a, b, bases, err
}

func readMergeInput(ctx context.Context, l *op.Handle, ref string) (mergeInput, error) {
	a, content, err := results.OpenContent(ctx, l, ref)
	if err != nil {
		return mergeInput{}, err
	}
	defer content.Close()
	var read bytes.Buffer
	object, err := jsonmerge.Read(io.TeeReader(content, &read))
	if err != nil {
		return mergeInput{}, fmt.Errorf("cannot merge %s by key: %w", a.ID, err)
	}
	return mergeInput{a, object, read.Bytes()}, nil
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
