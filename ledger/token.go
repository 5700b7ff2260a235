package ledger

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/userconfig"
)

const (
	tokenPrefix = "rt_"
	// Everyone can read a token's hash, so a short token could be guessed.
	shortestToken = 22
)

func randomToken() string { return tokenPrefix + rand.Text() }

// ensureToken makes a claim's token unless the caller brought one. A retry must get the same token,
// which the ledger cannot store, so under a request id it is derived from a secret of the user's.
func (l *Ledger) ensureToken(ctx context.Context, token *string) error {
	switch {
	case *token != "" && len(strings.TrimSpace(*token)) < shortestToken:
		return rules.Invalid("a token must be random and have at least %d characters", shortestToken)
	case *token != "":
	case l.requestID == "":
		*token = randomToken()
	default:
		secret, err := userconfig.Secret("retry-secret", func() ([]byte, error) { return []byte(rand.Text() + rand.Text()), nil })
		if err != nil {
			return fmt.Errorf("a claim with a request id needs a private folder (set RECORD_CONFIG): %w", err)
		}
		// The ledger's id is part of it, so that a token is no key to another ledger.
		identity, err := l.Identity(ctx)
		if err != nil {
			return err
		}
		mac := hmac.New(sha256.New, secret)
		fmt.Fprintf(mac, "%q %q %q", identity.ID, l.actor, l.requestID)
		*token = tokenPrefix + base32.StdEncoding.EncodeToString(mac.Sum(nil))[:26]
	}
	return nil
}

func hashToken(token string) artifact.Digest { return work.HashToken(strings.TrimSpace(token)) }
