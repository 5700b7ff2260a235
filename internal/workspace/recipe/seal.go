package recipe

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/record/record/internal/storage/userconfig"
)

// An Author is a user's secret, which tells that user's own commands from those that anyone could have
// written into a ledger under the same name. A user with nowhere to keep a secret has no own commands.
type Author []byte

// ThisUser returns the secret of the user of this program.
func ThisUser() Author {
	secret, _ := userconfig.Secret("step-secret", func() ([]byte, error) { return []byte(rand.Text() + rand.Text()), nil })
	return secret
}

func (a Author) sum(purpose, text string) string {
	if len(a) == 0 {
		return ""
	}
	mac := hmac.New(sha256.New, a)
	mac.Write([]byte(purpose + "\n" + text))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

// Sealed returns a recipe that is marked as the author's.
func (a Author) Sealed(r Recipe) Recipe {
	r.Seal = ""
	r.Seal = a.sum("seal", r.Encode())
	return r
}

// Wrote reports whether a recipe has the author's seal.
func (a Author) Wrote(r Recipe) bool {
	return r.Seal != "" && hmac.Equal([]byte(r.Seal), []byte(a.Sealed(r).Seal))
}

// Tag is the same for all of the author's runs of an action, and tells nobody else what that is.
func (a Author) Tag(action Action) string { return a.sum("tag", action.Key()) }

// Lossy reports whether an argument may have had bytes that are no UTF-8, which a recipe cannot hold.
func (a Action) Lossy() bool { return strings.ContainsRune(strings.Join(a.Command, ""), '\uFFFD') }
