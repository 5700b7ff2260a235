package ledger

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"

	"github.com/record/record/internal/engine"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/text/address"
)

// Settings are fixed when a ledger is made.
type Settings struct {
	// Pressure is "urgency", the default, or "novelty", which favours needs with few attempts.
	Pressure string
}

// Init makes a ledger in a folder that is new or empty, or in a PostgreSQL database, and opens it.
// If there is a ledger already, as there is behind any server, the error's code is "exists".
func Init(ctx context.Context, location string, settings Settings, options Options) (*Ledger, error) {
	if options.Actor == "" {
		options.Actor = DefaultActor(".")
	}
	created := rules.LedgerCreated{Format: rules.Format, ID: strings.ToLower(rand.Text()), Pressure: cmp.Or(strings.ToLower(settings.Pressure), rules.ByUrgency)}
	kind, location, err := backEndFor(location)
	if err = cmp.Or(err, created.Check(), rules.CheckName("actor", options.Actor)); err != nil {
		return nil, asError(err)
	}
	if kind.create == nil {
		return nil, exists(location)
	}
	l, err := layOut(ctx, location, options)
	if err != nil {
		return nil, err
	}
	err = l.engine.Write(ctx, engine.Write{
		Actor: l.actor,
		Plan: func(c *engine.Change) error {
			if c.Head().Seq > 0 {
				return exists(location)
			}
			return c.Emit(created)
		},
		Reply: func(*rules.View, []rules.Event) error { return nil },
	})
	if err != nil {
		_ = l.Close()
		return nil, asError(err)
	}
	return l, nil
}

func exists(location string) error {
	return &Error{Class: BadInput, Code: "exists", Message: "there is a ledger in " + address.Public(location) + " already"}
}
