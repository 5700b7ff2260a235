package results

import (
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules/work"
)

// EmitStep emits a list of inputs, in as many events as it takes, and then its outputs.
func EmitStep(w op.Writing, outputs []work.ArtifactSubmitted, list work.InputsListed) error {
	return emitWithList(w, outputs, list)
}
