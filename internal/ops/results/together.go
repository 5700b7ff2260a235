package results

import (
	"slices"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules/work"
)

const (
	// Up to this many links from parents to files, each event names its own parents, which is easier to read.
	linksSpelledOut = 64
	// These keep an event of a list under the limit of a line.
	inputsPerEvent    = 20_000
	placeBytesInEvent = 64 << 10
)

// EmitTogether emits files that are submitted together. If they have many parents in common, those are
// listed once.
func EmitTogether(w op.Writing, bodies []work.ArtifactSubmitted) error {
	shared := bodies[0].Parents
	same := !slices.ContainsFunc(bodies, func(b work.ArtifactSubmitted) bool { return !sameIDs(b.Parents, shared) })
	if !same || bodies[0].Inputs != "" {
		return emitAll(w, bodies)
	}
	for i := range bodies {
		bodies[i].Parents = nil
	}
	return emitWithParents(w, bodies, shared)
}

// sameIDs costs nothing for the very same slice.
func sameIDs(a, b []string) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0] || slices.Equal(a, b))
}

// emitWithParents gives each file some parents beside its own.
func emitWithParents(w op.Writing, bodies []work.ArtifactSubmitted, shared []string) error {
	if n := len(shared); n > inputsPerEvent || (n > 1 && len(bodies) > 1 && n*len(bodies) > linksSpelledOut) {
		return emitWithList(w, bodies, work.InputsListed{Inputs: shared})
	}
	for i := range bodies {
		bodies[i].Parents = records.Distinct(slices.Concat(shared, bodies[i].Parents))
	}
	return emitAll(w, bodies)
}

func emitWithList(w op.Writing, bodies []work.ArtifactSubmitted, whole work.InputsListed) error {
	whole.Proof = work.Proof{Claim: bodies[0].Claim, TokenHash: bodies[0].TokenHash}
	inList := make(map[string]bool, len(whole.Inputs))
	for _, id := range whole.Inputs {
		inList[id] = true
	}
	for last := false; !last; {
		part := whole
		part.Inputs = whole.Inputs[:min(len(whole.Inputs), inputsPerEvent)]
		for size, i := 0, 0; i < len(part.Places); i++ {
			if size += len(part.Places[i].Path) + 8; size > placeBytesInEvent {
				part.Places = part.Places[:i]
			}
		}
		whole.Inputs, whole.Places, whole.Extends = whole.Inputs[len(part.Inputs):], whole.Places[len(part.Places):], w.NextID('i')
		if last = len(whole.Inputs)+len(whole.Places) == 0; !last {
			part.Command, part.Changed = "", nil
		}
		if err := w.Emit(part); err != nil {
			return err
		}
	}
	for i := range bodies {
		b := &bodies[i]
		b.Inputs, b.InputsChanged = whole.Extends, len(whole.Changed) > 0
		b.Parents = slices.DeleteFunc(b.Parents, func(id string) bool { return inList[id] })
	}
	return emitAll(w, bodies)
}

func emitAll(w op.Writing, bodies []work.ArtifactSubmitted) error {
	for _, body := range bodies {
		if err := w.Emit(body); err != nil {
			return err
		}
	}
	return nil
}
