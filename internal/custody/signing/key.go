package signing

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/record/record/chain"
	"github.com/record/record/internal/custody/audit"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage/userconfig"
	"github.com/record/record/internal/text/textfile"
)

const (
	keyFile    = "checkpoint.key"
	largestKey = 4 << 10
)

// A Key signs the checkpoints of one origin.
type Key struct {
	Private, Public, Origin string
	general                 string // the public half of the key in the file, which is the same for every origin
}

// LoadKey returns the ledger's key, from the private key in a file or the user's own. It makes that on first use.
func LoadKey(ctx context.Context, l *op.Handle, path string) (Key, error) {
	key, err := readKey(l, path)
	if err != nil {
		return key, err
	}
	first, err := firstLine(ctx, l)
	if err != nil {
		return key, err
	}
	// Others already trust the key that signed a ledger which began in format 1, so that one stays.
	event, _ := chain.ParseLine(first)
	var created rules.LedgerCreated
	if key.Origin = audit.Origin(first); json.Unmarshal(event.Body, &created) == nil && created.Format == 1 {
		return key, nil
	}
	if key.Private, err = chain.KeyOfOrigin(key.Private, key.Origin); err == nil {
		key.Public, err = chain.PublicKey(key.Private)
	}
	return key, err
}

func readKey(l *op.Handle, path string) (key Key, err error) {
	if path == "" {
		if path, err = userconfig.Path(keyFile); err != nil {
			return key, fmt.Errorf("signing needs a private folder (set RECORD_CONFIG): %w", err)
		}
	}
	if err := op.RefuseKeyInside(l.Location(), path); err != nil {
		return key, err
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		private, err := chain.GenerateKey()
		if err == nil {
			err = userconfig.Create(path, []byte(private+"\n"))
		}
		if err != nil {
			return key, fmt.Errorf("making a private key: %w", err)
		}
		l.Options().Notify("made a private key in " + path + "; keep it secret, and back it up")
	}
	text, err := textfile.Read(path, largestKey)
	if err != nil {
		return key, rules.Invalid("cannot read the private key: %v", err)
	}
	key.Private = strings.TrimSpace(string(text))
	if key.Public, err = chain.PublicKey(key.Private); err != nil {
		return key, rules.Invalid("%s holds no private key, which is one line that starts with PRIVATE+KEY+; name a new file to have one made", path)
	}
	key.general = key.Public
	return key, nil
}
