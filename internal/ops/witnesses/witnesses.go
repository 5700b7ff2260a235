// Package witnesses says whether enough witnesses cosigned a checkpoint, and finds one that they did.
package witnesses

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/record/record/chain"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage/witnessed"
)

const mostWitnesses = 64

// A Demand names the witnesses that count, and how many must have cosigned.
type Demand struct {
	Witnesses []string `json:"witnesses"`       // their public keys
	Quorum    int      `json:"quorum,omitzero"` // the default is all
}

// A Policy is a demand that is well made. The zero Policy demands nothing.
type Policy struct {
	witnesses []chain.Witness
	Quorum    int
}

// ParseKey reads a witness's public key. Its error does not quote the text, which may be a private key.
func ParseKey(key string) (chain.Witness, error) {
	w, err := chain.ParseWitness(key)
	if err != nil {
		return w, rules.Invalid("a witness's key is malformed; give the verifier key that its operator publishes, of the form example.org/witness+1a2b3c4d+BHv…")
	}
	return w, nil
}

// Policy reads a demand. A key that is given twice counts once.
func (d Demand) Policy() (p Policy, err error) {
	if len(d.Witnesses) > mostWitnesses {
		return p, rules.Invalid("at most %d witnesses can be named", mostWitnesses)
	}
	for _, key := range d.Witnesses {
		w, err := ParseKey(key)
		if err != nil {
			return p, err
		}
		if !slices.ContainsFunc(p.witnesses, w.Same) {
			p.witnesses = append(p.witnesses, w)
		}
	}
	if p.Quorum = cmp.Or(d.Quorum, len(p.witnesses)); p.Quorum < 0 || p.Quorum > len(p.witnesses) {
		return p, rules.Invalid("a quorum of %d cannot be met by the %d different witnesses that were named", p.Quorum, len(p.witnesses))
	}
	return p, nil
}

// A Cosignature says when one witness saw a checkpoint, by its own clock.
type Cosignature struct {
	Name string    `json:"name"`
	Time time.Time `json:"time"`
}

// Cosignatures returns those of the policy's witnesses on a checkpoint, earliest first.
func (p Policy) Cosignatures(signed []byte) (found []Cosignature) {
	for _, w := range p.witnesses {
		if line, at := w.Cosigned(signed); line != nil {
			found = append(found, Cosignature{w.Name(), at})
		}
	}
	slices.SortStableFunc(found, func(a, b Cosignature) int { return a.Time.Compare(b.Time) })
	return found
}

// Met reports whether a checkpoint has a quorum.
func (p Policy) Met(k witnessed.Kept) bool { return len(p.Cosignatures(k.Text)) >= p.Quorum }

// LatestCosigned is a checkpoint's text, which is empty if there is none.
type LatestCosigned struct {
	Checkpoint string `json:"checkpoint,omitzero"`
}

var Latest = op.Def[Demand, LatestCosigned]{
	Name: "witness.latest", Summary: "Give the latest checkpoint that a quorum of the named witnesses cosigned.", Access: op.ReadAccess,
	Direct: func(ctx context.Context, l *op.Handle, d Demand) (LatestCosigned, error) {
		policy, err := d.Policy()
		if err != nil {
			return LatestCosigned{}, err
		}
		identity, err := op.GetIdentity.Call(ctx, l, struct{}{})
		if err != nil {
			return LatestCosigned{}, err
		}
		return LatestCosigned{string(witnessed.ShelfOf("record/"+identity.ID, l.Location()).Latest(policy.Met).Text)}, nil
	},
}
