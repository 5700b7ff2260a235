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
	"github.com/record/record/internal/storage/userconfig"
)

const (
	tokenPrefix = "rt_"
	// Everyone can read a token's hash, so a short token could be guessed.
	shortestToken = 22
)

func randomToken() string { return tokenPrefix + rand.Text() }

// ensureToken makes a claim's token unless the caller brought one.
func (l *Ledger) ensureToken(ctx context.Context, token *string) (err error) {
	if *token == "" {
		*token, err = l.newSecret(ctx, tokenPrefix)
	} else if len(strings.TrimSpace(*token)) < shortestToken {
		err = rules.Invalid("a token must be random and have at least %d characters", shortestToken)
	}
	return err
}

// newSecret makes a token or a key. A retry must get the same one, which the ledger cannot store, so
// under a request id it is derived from a secret of the caller's.
func (l *Ledger) newSecret(ctx context.Context, prefix string) (string, error) {
	if l.requestID == "" {
		return prefix + rand.Text(), nil
	}
	secret, err := l.retrySecret()
	if err != nil {
		return "", fmt.Errorf("a claim with a request id needs a private folder (set RECORD_CONFIG): %w", err)
	}
	// The ledger's id is part of it, so that a token is no key to another ledger.
	identity, err := l.Identity(ctx)
	if err != nil {
		return "", err
	}
	mac := hmac.New(sha256.New, secret)
	fmt.Fprintf(mac, "%q %q %q %q", prefix, identity.ID, l.actor, l.requestID)
	return prefix + base32.StdEncoding.EncodeToString(mac.Sum(nil))[:26], nil
}

// retrySecret is the key where there is one, so that every server and client derives the same.
func (l *Ledger) retrySecret() ([]byte, error) {
	switch {
	case l.remote != nil:
		return []byte(l.remote.secret), nil
	case l.holder != nil:
		return []byte(l.holder.secret), nil
	}
	return userconfig.Secret("retry-secret", func() ([]byte, error) { return []byte(rand.Text() + rand.Text()), nil })
}

func hashToken(token string) artifact.Digest { return work.HashToken(strings.TrimSpace(token)) }
