package ledgertest

import (
	"path/filepath"
	"testing"

	"github.com/record/record/internal/storage/signkey"
	"github.com/record/record/ledger"
)

// NewSigned makes a ledger whose root is ana's key. It gives the test a configuration folder of its own.
func NewSigned(t testing.TB) (*Ledger, ledger.TrustRoot) {
	t.Helper()
	t.Setenv("RECORD_CONFIG", t.TempDir())
	l := New(t)
	root, err := l.InitTrust(t.Context())
	Check(t, err)
	return l, root
}

// NewKey makes a signing key that no ledger knows.
func NewKey(t testing.TB) signkey.Key {
	t.Helper()
	path := filepath.Join(t.TempDir(), "key")
	_, err := signkey.Make(path)
	Check(t, err)
	key, err := signkey.Load(path)
	Check(t, err)
	return key
}

// Grant grants a new key.
func (l *Ledger) Grant(name, role string) signkey.Key {
	l.t.Helper()
	key := NewKey(l.t)
	_, err := l.GrantTrust(l.t.Context(), ledger.GrantTrustRequest{Name: name, PublicKey: string(key.Public), Role: role})
	Check(l.t, err)
	return key
}

// Signing opens a second handle that signs with the key in a file.
func (l *Ledger) Signing(actor, keyFile string) *Ledger {
	l.t.Helper()
	other, err := ledger.Open(l.t.Context(), l.Location(), ledger.Options{Actor: actor, SigningKey: keyFile, Now: l.Clock.Now})
	return adopt(l.t, other, l.Clock, err)
}
