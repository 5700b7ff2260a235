package grants

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/record/record/chain"
	"github.com/record/record/internal/engine"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/trust"
	"github.com/record/record/internal/storage/signkey"
	"github.com/record/record/internal/storage/userconfig"
)

// A TrustRoot is the key that a ledger was first signed with.
type TrustRoot struct {
	TrustedKey
	// RecoveryKey is the file that the recovery key was written to, while it is still there.
	RecoveryKey string `json:"recovery_key,omitzero"`
	Created     bool   `json:"created"` // the ledger was not signed before
}

// Init is described at ledger.Ledger.InitTrust.
func Init(ctx context.Context, l *op.Handle) (root TrustRoot, err error) {
	identity, err := op.GetIdentity.Call(ctx, l, struct{}{})
	if err != nil {
		return root, err
	}
	// The id is any name, so it is not fit to be a file's.
	recovery, err := userconfig.Path(filepath.Join("recovery", fmt.Sprintf("%.16s.key", chain.Sum([]byte(identity.ID)))))
	if identity.Root == "" {
		if err != nil {
			return root, op.AsError(rules.Invalid("a signed ledger needs a private folder for its keys (set RECORD_CONFIG): %v", err))
		}
		if root.Created, err = start(ctx, l, identity.ID, recovery); err != nil {
			return root, op.AsError(err)
		}
	}
	// This read also has the root remembered.
	keys, err := List.Call(ctx, l, ListTrustRequest{})
	if err != nil {
		return root, err
	}
	kept, _ := signkey.Load(recovery)
	for _, k := range keys.Items {
		if k.Root {
			root.TrustedKey = k
		} else if k.PublicKey == kept.Public {
			root.RecoveryKey = recovery
		}
	}
	return root, nil
}

// start writes the first grant, unless someone else just has. Both keys are on disk before it is.
func start(ctx context.Context, l *op.Handle, id, recoveryFile string) (started bool, err error) {
	options := l.Options()
	if err := cmp.Or(refuseServed(l), l.Traits().ReadOnly, op.RefuseKeyInside(l.Location(), recoveryFile)); err != nil {
		return false, err
	}
	if named := options.NamedSigningKey(); named != "" {
		if err := op.RefuseKeyInside(l.Location(), named); err != nil {
			return false, err
		}
	}
	own, made, err := op.OwnSigningKey(options)
	if err != nil {
		return false, err
	}
	if made {
		options.Notify("made a signing key in " + own.File + "; keep it secret, and back it up")
	}
	if _, err := signkey.Make(recoveryFile); err != nil {
		return false, err
	}
	recovery, err := signkey.Load(recoveryFile)
	if err != nil {
		return false, err
	}
	apiKeys, err := l.ActiveAPIKeys(ctx, id)
	if err != nil {
		return false, err
	}
	name := l.Person()
	err = l.Engine().Write(ctx, engine.Write{
		Actor: name,
		Plan: func(c *engine.Change) error {
			if _, signed := trust.RootOf(&c.View); signed {
				return nil
			}
			c.SignWith(engine.Key{Public: own.Public, Private: own.Private}, name)
			return c.Emit(trust.Granted{Name: name, Key: own.Public, Role: trust.Admin, Recovery: recovery.Public, APIKeys: apiKeys})
		},
		Reply: func(_ *rules.View, events []rules.Event) error {
			started = len(events) > 0
			return nil
		},
	})
	return started, err
}
