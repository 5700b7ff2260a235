package signkey

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/record/record/chain"
	"github.com/record/record/internal/storage/userconfig"
)

// A RootMemory is the file that keeps the root which the user first saw at one location. Whoever can write
// a ledger's files could otherwise cut it back to before its first grant, and start it anew.
type RootMemory string

// RootMemoryOf returns the memory of a location. It is empty for a user with no configuration folder.
func RootMemoryOf(location string) RootMemory {
	path, err := userconfig.Path(filepath.Join("roots", userconfig.NameOf(location)))
	if err != nil {
		return ""
	}
	return RootMemory(path)
}

// Recall returns the root, or "" if none was seen.
func (m RootMemory) Recall() chain.Signer {
	text, _ := os.ReadFile(string(m))
	return chain.Signer(strings.TrimSpace(string(text)))
}

// Remember notes a root, unless one is noted. A user whose folder takes no files goes without.
func (m RootMemory) Remember(root chain.Signer) {
	if m != "" {
		_ = userconfig.Create(string(m), []byte(root+"\n"))
	}
}

// Forget is for a location where the user starts a ledger anew.
func (m RootMemory) Forget() error {
	if err := os.Remove(string(m)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Changed says how a ledger's root differs from the remembered one.
func (m RootMemory) Changed(remembered, found chain.Signer) string {
	now := "it is not signed"
	if found != "" {
		now = "its root is " + string(found)
	}
	return fmt.Sprintf("this ledger had the root %.60s when you last used it, and now %s: it was cut back, rewritten or replaced. If its keepers started it anew, delete %s", remembered, now, m)
}
