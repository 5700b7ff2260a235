package grants

import (
	"cmp"
	"context"
	"strings"

	"github.com/record/record/chain"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/trust"
	"github.com/record/record/internal/storage/signkey"
)

// No server offers the writes of this package, since each must be signed by its own author.
func refuseServed(l *op.Handle) error {
	if l.Traits().Served || l.HasKey() {
		return rules.Refuse(trust.Forbidden, "a server cannot sign this for you; run it with your own key on the ledger's folder or database")
	}
	return nil
}

func errNotSigned() error {
	return rules.Refuse(trust.Unsigned, "this ledger is not signed, so it has no keys; to make it signed: record trust init")
}

// GrantTrustRequest lets a key sign events.
type GrantTrustRequest struct {
	Name      string `json:"name"`
	PublicKey string `json:"public_key"` // as record or OpenSSH writes it
	// Role is write, server, admin or recovery. The default is the role that the key has, or else write.
	Role string `json:"role,omitzero"`
}

var Grant = op.Def[GrantTrustRequest, TrustedKey]{
	Name: "trust.grant", Access: op.AdminAccess,
	Prepare: func(_ context.Context, l *op.Handle, req *GrantTrustRequest) error {
		key, err := signkey.ParsePublic(req.PublicKey)
		if err != nil {
			return rules.Invalid("%v", err)
		}
		req.Name, req.PublicKey, req.Role = strings.TrimSpace(req.Name), string(key), strings.ToLower(strings.TrimSpace(req.Role))
		return refuseServed(l)
	},
	Plan: func(w op.Writing, req GrantTrustRequest) error {
		if _, signed := trust.RootOf(&w.View); !signed {
			return errNotSigned()
		}
		grant := trust.Granted{Name: req.Name, Key: chain.Signer(req.PublicKey), Role: cmp.Or(req.Role, trust.Write)}
		if old, _ := trust.GrantOf(&w.View, grant.Key); old.InForce() && old.Name == grant.Name && cmp.Or(req.Role, old.Role) == old.Role {
			return nil
		}
		return w.Emit(grant)
	},
	Reply: func(v *rules.View, req GrantTrustRequest, _ []rules.Event) (TrustedKey, error) {
		g, _ := trust.GrantOf(v, chain.Signer(req.PublicKey))
		return keyView(v, g), nil
	},
}

// RevokeTrustRequest ends a key.
type RevokeTrustRequest struct {
	// Key is the public key, or the name that it was granted to if that has only one in force.
	Key    string `json:"key"`
	Reason string `json:"reason,omitzero"`
}

var Revoke = op.Def[RevokeTrustRequest, TrustedKey]{
	Name: "trust.revoke", Access: op.AdminAccess,
	Prepare: func(_ context.Context, l *op.Handle, req *RevokeTrustRequest) error {
		key, err := signkey.ParsePublic(req.Key)
		if err != nil && strings.Contains(req.Key, "PRIVATE") {
			return rules.Invalid("%v", err)
		}
		req.Key = cmp.Or(string(key), strings.TrimSpace(req.Key))
		return refuseServed(l)
	},
	Plan: func(w op.Writing, req RevokeTrustRequest) error {
		g, err := grantNamed(&w.View, req.Key)
		if err != nil || !g.InForce() {
			return err
		}
		return w.Emit(trust.Revoked{Key: g.Key, Reason: req.Reason})
	},
	Reply: func(v *rules.View, req RevokeTrustRequest, events []rules.Event) (TrustedKey, error) {
		_, revoked := op.Last[trust.Revoked](events)
		g, err := grantNamed(v, cmp.Or(string(revoked.Key), req.Key))
		return keyView(v, g), err
	},
}

// grantNamed finds a recovery key only by the key itself. Of a name with no key in force, it finds the one
// that was revoked last.
func grantNamed(v *rules.View, name string) (found trust.Grant, err error) {
	if _, signed := trust.RootOf(v); !signed {
		return found, errNotSigned()
	}
	var active []string
	for g := range trust.Grants(v) {
		switch {
		case string(g.Key) == name:
			return g, nil
		case g.Name != name || g.Role == trust.Recovery:
		case g.InForce():
			found, active = g, append(active, string(g.Key))
		case !found.InForce() && g.Revoked.Seq > found.Revoked.Seq:
			found = g
		}
	}
	if len(active) > 1 {
		return found, records.Ambiguous(name+" has several keys", active)
	}
	if found.Key == "" {
		return found, rules.NotFound("signing key", name)
	}
	return found, nil
}
