package ledger

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/record/record/internal/durable"
	"github.com/record/record/internal/engine"
	"github.com/record/record/internal/rules"
)

// Settings are fixed when a ledger is made.
type Settings struct {
	// Pressure is "urgency", the default, or "novelty", which favours needs with few attempts.
	Pressure string
}

// Init makes a ledger in a folder that is new or empty, and opens it. If there is a ledger already
// the error's code is "exists".
func Init(ctx context.Context, location string, settings Settings, options Options) (*Ledger, error) {
	dir, err := filepath.Abs(location)
	if err != nil {
		return nil, asError(err)
	}
	created := rules.LedgerCreated{Format: rules.Format, ID: strings.ToLower(rand.Text()), Pressure: cmp.Or(strings.ToLower(settings.Pressure), rules.ByUrgency)}
	l := openFolder(dir, options)
	if err = cmp.Or(created.Check(), rules.CheckName("actor", l.actor)); err == nil {
		err = makeFolder(dir)
	}
	if err == nil {
		err = l.engine.Write(ctx, engine.Write{
			Actor: l.actor,
			Plan: func(c *engine.Change) error {
				if c.Head().Seq > 0 {
					return &Error{Class: BadInput, Code: "exists", Message: "there is a ledger in " + dir + " already"}
				}
				return c.Emit(created)
			},
			Reply: func(*rules.View, []rules.Event) error { return nil },
		})
	}
	if err != nil {
		_ = l.Close()
		return nil, asError(err)
	}
	return l, nil
}

// makeFolder lays out a ledger with no events, or finishes doing so.
func makeFolder(dir string) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return rules.Invalid("%s is a file, and a ledger is a folder", dir)
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(entries) > 0 && !isLedger(dir) && (len(entries) > 1 || entries[0].Name() != "lost+found") {
		return rules.Invalid("%s holds other files; give the ledger a new or empty folder", dir)
	}
	if err := durable.Mkdir(filepath.Join(dir, "chain")); err != nil {
		return err
	}
	if err := durable.Mkdir(filepath.Join(dir, "objects")); err != nil {
		return err
	}
	attributes := filepath.Join(dir, ".gitattributes")
	if _, err := os.Stat(attributes); err == nil {
		return nil
	}
	return durable.WriteFile(attributes, []byte("* -text\n"), 0o666)
}
