package signing

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/record/record/chain"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage/userconfig"
	"github.com/record/record/internal/text/textfile"
)

const (
	keyFile    = "checkpoint.key"
	largestKey = 4 << 10
)

type Key struct{ Private, Public string }

// LoadKey reads the private key in a file, or the user's own, and makes it on first use.
func LoadKey(l *op.Handle, path string) (key Key, err error) {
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
	return key, nil
}
