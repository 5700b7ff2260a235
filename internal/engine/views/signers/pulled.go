package signers

import (
	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/pulled"
	"github.com/record/record/internal/rules/state"
)

// FirstAttr is the attribute in which a node of a graph gives [FirstOf].
const FirstAttr = "pulled_key"

var firstKeys = state.NewTable[chain.Signer]("first-signer") // by artifact

func notePulled(s *state.State, b pulled.Work) {
	if key := b.SignedWith(&rules.View{State: s}); key != "" {
		firstKeys.Put(s, state.ID(b.Artifact), key)
	}
}

// FirstOf returns the key that signed the first record of a pulled artifact, if one did. Only that
// ledger's grants say whose key it is.
func FirstOf(v *rules.View, artifact string) chain.Signer {
	key, _ := firstKeys.Get(v.State, state.ID(artifact))
	return key
}
