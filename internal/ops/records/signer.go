package records

import (
	"github.com/record/record/chain"
	"github.com/record/record/internal/engine/views/signers"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/trust"
)

// A Signer is the key that signed the event which made a thing.
type Signer struct {
	Name      string       `json:"name"` // that the key was granted to
	PublicKey chain.Signer `json:"public_key"`
	// For is set if the key is a server's, which vouches for someone who showed it the API key of that name.
	For     string `json:"for,omitzero"`
	Revoked bool   `json:"revoked,omitzero"` // since then
}

// SignerOf returns who signed the event that made the thing with an id, or nil if nobody did.
func SignerOf(v *rules.View, id string) *Signer {
	run := signers.Of(v, state.Seq(id))
	if run.Key == "" {
		return nil
	}
	g, _ := trust.GrantOf(v, run.Key)
	s := &Signer{Name: g.Name, PublicKey: g.Key, Revoked: !g.InForce()}
	if run.Voice != g.Name {
		s.For = run.Voice
	}
	return s
}

// Who names the signer in a few words, or gives "" for none.
func (s *Signer) Who() string {
	if s == nil {
		return ""
	}
	who := s.Name
	if s.For != "" {
		who += ", a server that vouches for " + s.For
	}
	if s.Revoked {
		who += ", with a key that was revoked since"
	}
	return who
}

// Describe is Who, with the key.
func (s *Signer) Describe() string {
	if s == nil {
		return ""
	}
	return "by " + s.Who() + " (" + string(s.PublicKey) + ")"
}
