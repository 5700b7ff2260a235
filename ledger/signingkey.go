package ledger

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage/userconfig"
	"github.com/record/record/internal/text/textfile"
)

const (
	keyFile    = "checkpoint.key"
	largestKey = 4 << 10
)

type signingKey struct{ private, public string }

// signingKey reads the private key in a file, or the user's own, and makes it on first use.
func (l *Ledger) signingKey(path string) (key signingKey, err error) {
	if path == "" {
		if path, err = userconfig.Path(keyFile); err != nil {
			return key, fmt.Errorf("signing needs a private folder (set RECORD_CONFIG): %w", err)
		}
	}
	if within(l.Location(), path) {
		return key, rules.Invalid("the private key %s would be inside the ledger, where whoever can rewrite the chain could sign it; keep it elsewhere", path)
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		private, err := chain.GenerateKey()
		if err == nil {
			err = userconfig.Create(path, []byte(private+"\n"))
		}
		if err != nil {
			return key, fmt.Errorf("making a private key: %w", err)
		}
		l.options.Notify("made a private key in " + path + "; keep it secret, and back it up")
	}
	text, err := textfile.Read(path, largestKey)
	if err != nil {
		return key, rules.Invalid("cannot read the private key: %v", err)
	}
	key.private = strings.TrimSpace(string(text))
	if key.public, err = chain.PublicKey(key.private); err != nil {
		return key, rules.Invalid("%s holds no private key, which is one line that starts with PRIVATE+KEY+; name a new file to have one made", path)
	}
	return key, nil
}

// within reports whether path is dir or lies below it, by whatever links. Path need not exist.
func within(dir, path string) bool {
	top, err := os.Stat(dir)
	if err != nil {
		return false
	}
	for path, _ = filepath.Abs(path); ; path = filepath.Dir(path) {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
		}
		if info, err := os.Stat(path); err == nil && os.SameFile(top, info) {
			return true
		}
		if filepath.Dir(path) == path {
			return false
		}
	}
}
