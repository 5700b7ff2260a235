package server_test

import (
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/servertest"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/server"
	"github.com/record/record/internal/storage/keyring"
	"github.com/record/record/ledger"
)

func postWithKey(t *testing.T, s *servertest.Server, key string) (ledger.Need, error) {
	l, err := ledger.Open(t.Context(), s.URL, ledger.Options{Key: key})
	ledgertest.Check(t, err)
	defer l.Close()
	return l.PostNeed(t.Context(), ledger.PostNeedRequest{Kind: "count", Subject: "wells"})
}

func TestAServerVouchesForItsClients(t *testing.T) {
	t.Setenv("RECORD_CONFIG", t.TempDir())
	l := ledgertest.New(t)
	early, err := l.AddKey(t.Context(), ledger.AddKeyRequest{Actor: "bo"})
	ledgertest.Check(t, err)
	root, err := l.InitTrust(t.Context())
	ledgertest.Check(t, err)
	hub := l.Grant("hub", "server")
	s := servertest.Start(t, l.Signing("hub", hub.File).Ledger, server.Config{})

	for name, key := range map[string]string{"bo": early.Secret, "cy": s.Key("cy", ledger.WriteAccess)} {
		n, err := postWithKey(t, s, key)
		if err != nil || *n.Signer != (ledger.Signer{Name: "hub", PublicKey: hub.Public, For: name}) {
			t.Errorf("got %+v, %v", n, err)
		}
	}
	admin := s.Client("ana", ledger.AdminAccess)
	_, err = admin.GrantTrust(t.Context(), ledger.GrantTrustRequest{Name: "eve", PublicKey: string(ledgertest.NewKey(t).Public)})
	ledgertest.WantCode(t, err, "forbidden")
	report, err := admin.Verify(t.Context(), ledger.VerifyOptions{SignedBy: string(root.PublicKey)})
	if err != nil || !report.OK || report.Signed.ByActor != 2 || report.Signed.Vouched != 2 {
		t.Errorf("got %+v, %v", report, err)
	}

	_, err = l.GrantTrust(t.Context(), ledger.GrantTrustRequest{Name: "hub", PublicKey: string(hub.Public), Role: "write"})
	ledgertest.Check(t, err)
	_, err = postWithKey(t, s, early.Secret)
	ledgertest.WantCode(t, err, "forbidden")
}

func TestAnAPIKeyNeedsASigningKeyBehindIt(t *testing.T) {
	l, _ := ledgertest.NewSigned(t)
	s := servertest.Start(t, l.Ledger, server.Config{})
	bo, cy := l.Signing("bo", l.Grant("bo", "write").File), l.Signing("cy", l.Grant("cy", "admin").File)
	for _, req := range []ledger.AddKeyRequest{{Actor: "ana"}, {Actor: "bo", Role: ledger.AdminAccess}} {
		_, err := bo.AddKey(t.Context(), req)
		ledgertest.WantCode(t, err, "forbidden")
	}
	own, err := bo.AddKey(t.Context(), ledger.AddKeyRequest{Actor: "bo"})
	ledgertest.Check(t, err)
	_, err = postWithKey(t, s, own.Secret)
	ledgertest.Check(t, err)

	// Someone who can write the folder stores an entry with no signature, and one with another entry's.
	ring := keyring.Ring{Store: (*op.Handle)(l.Ledger).Place()}
	copied, err := ring.Find(t.Context(), own.Secret)
	ledgertest.Check(t, err)
	for _, entry := range []keyring.Entry{copied, {Actor: "ana", Role: "admin"}} {
		secret := keyring.NewSecret()
		_, err := ring.Add(t.Context(), secret, entry)
		ledgertest.Check(t, err)
		_, err = postWithKey(t, s, secret)
		ledgertest.WantCode(t, err, "untrusted")
		if entry.Role == "admin" {
			client, err := ledger.Open(t.Context(), s.URL, ledger.Options{Key: secret})
			ledgertest.Check(t, err)
			_, err = client.AddKey(t.Context(), ledger.AddKeyRequest{Actor: "ana"})
			ledgertest.WantCode(t, err, "untrusted")
			ledgertest.Check(t, client.Close())
		}
	}

	issued, err := cy.AddKey(t.Context(), ledger.AddKeyRequest{Actor: "dee"})
	ledgertest.Check(t, err)
	_, err = l.RevokeTrust(t.Context(), ledger.RevokeTrustRequest{Key: "cy"})
	ledgertest.Check(t, err)
	_, err = postWithKey(t, s, issued.Secret)
	ledgertest.WantCode(t, err, "untrusted")
}

func TestAClientThatCannotResumeALedgerDoesNotSealIt(t *testing.T) {
	l, _ := ledgertest.NewSigned(t)
	s := servertest.Start(t, l.Ledger, server.Config{})
	bo, err := ledger.Open(t.Context(), s.URL, ledger.Options{Actor: "bo", Key: s.Key("bo", ledger.AdminAccess), SigningKey: l.Grant("bo", "write").File})
	ledgertest.Check(t, err)
	defer bo.Close()
	_, err = bo.Copy(t.Context(), t.TempDir(), ledger.CopyOptions{Move: true})
	ledgertest.WantCode(t, err, "forbidden")
	l.Post("still here")
}
