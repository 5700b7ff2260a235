package op

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"

	"github.com/record/record/internal/engine"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/text/address"
	"github.com/record/record/internal/text/apierr"
)

// Settings are fixed when a ledger is made.
type Settings struct {
	// Pressure is "urgency", the default, or "novelty", which favours needs with few attempts.
	Pressure string
	// Objects is s3://BUCKET/PREFIX, to keep the objects there. The store and the credentials come from the
	// usual AWS variables.
	Objects string
}

// Init is described at ledger.Init.
func Init(ctx context.Context, location string, settings Settings, options Options) (*Handle, error) {
	options = options.withDefaults()
	created := rules.LedgerCreated{Format: rules.Format, ID: strings.ToLower(rand.Text()), Pressure: cmp.Or(strings.ToLower(settings.Pressure), rules.ByUrgency)}
	if err := cmp.Or(created.Check(), rules.CheckName("actor", options.Actor)); err != nil {
		return nil, AsError(err)
	}
	if strings.HasPrefix(address.Scheme(location), "http") {
		return nil, exists(location)
	}
	l, err := LayOutWith(ctx, location, settings.Objects, options)
	if err != nil {
		return nil, err
	}
	if err := l.ForgetIfEmpty(ctx); err != nil {
		_ = l.Close()
		return nil, AsError(err)
	}
	err = l.engine.Write(ctx, engine.Write{
		Actor: options.Actor,
		Plan: func(c *engine.Change) error {
			if c.Head().Seq > 0 {
				return exists(l.Location())
			}
			return c.Emit(created)
		},
		Reply: func(*rules.View, []rules.Event) error { return nil },
	})
	if err != nil {
		_ = l.Close()
		return nil, AsError(err)
	}
	return l, nil
}

func exists(location string) error {
	return &apierr.Error{Class: apierr.BadInput, Code: "exists", Message: "there is a ledger in " + address.Public(location) + " already"}
}
