package op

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
	// ShortestToken keeps a token from being guessed, since everyone can read its hash.
	ShortestToken = 22
)

func RandomToken() string { return tokenPrefix + rand.Text() }

// EnsureToken makes a claim's token unless the caller brought one.
func (l *Handle) EnsureToken(ctx context.Context, token *string) (err error) {
	if *token == "" {
		*token, err = l.NewSecret(ctx, tokenPrefix)
	} else if len(strings.TrimSpace(*token)) < ShortestToken {
		err = rules.Invalid("a token must be random and have at least %d characters", ShortestToken)
	}
	return err
}

// NewSecret makes a token or a key. A retry must get the same one, which the ledger cannot store, so
// under a request id it is derived from a secret of the caller's.
func (l *Handle) NewSecret(ctx context.Context, prefix string) (string, error) {
	if l.requestID == "" {
		return prefix + rand.Text(), nil
	}
	secret, err := l.retrySecret()
	if err != nil {
		return "", fmt.Errorf("a claim with a request id needs a private folder (set RECORD_CONFIG): %w", err)
	}
	// The ledger's id is part of it, so that a token is no key to another ledger.
	identity, err := GetIdentity.Call(ctx, l, struct{}{})
	if err != nil {
		return "", err
	}
	mac := hmac.New(sha256.New, secret)
	fmt.Fprintf(mac, "%q %q %q %q", prefix, identity.ID, l.Actor(), l.requestID)
	return prefix + base32.StdEncoding.EncodeToString(mac.Sum(nil))[:26], nil
}

// retrySecret is the key where there is one, so that every server and client derives the same.
func (l *Handle) retrySecret() ([]byte, error) {
	switch {
	case l.traits.Served:
		return []byte(l.client.Key), nil
	case l.holder != nil:
		return []byte(l.holder.secret), nil
	}
	return userconfig.Secret("retry-secret", func() ([]byte, error) { return []byte(rand.Text() + rand.Text()), nil })
}

func HashToken(token string) artifact.Digest { return work.HashToken(strings.TrimSpace(token)) }
