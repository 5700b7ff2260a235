package server_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/server"
	"github.com/record/record/ledger"
)

func TestAMoveThatTheKeyCannotFinishCopiesNothing(t *testing.T) {
	s, target := newSite(t, server.Config{}), filepath.Join(t.TempDir(), "moved")
	_, err := s.Client("ana", ledger.WriteAccess).Copy(t.Context(), target, ledger.CopyOptions{Move: true})
	wantCode(t, err, "forbidden")
	if _, err := os.Stat(target); err == nil {
		t.Fatal("the refused move left a second ledger")
	}
	if _, err := s.Client("ana", ledger.AdminAccess).Copy(t.Context(), target, ledger.CopyOptions{Move: true}); err != nil {
		t.Fatal(err)
	}
}

func TestAClientsAuditDoesNotVouchForTheServersIndex(t *testing.T) {
	t.Setenv("RECORD_CONFIG", t.TempDir())
	l := newSite(t, server.Config{}).Client("ana", ledger.ReadAccess)
	report, err := l.Verify(t.Context(), ledger.VerifyOptions{})
	if err != nil || !strings.Contains(strings.Join(report.Unchecked, "\n"), "the server's index") {
		t.Errorf("verify lists %q as not checked (%v)", report.Unchecked, err)
	}
	checks, err := l.Doctor(t.Context(), ledger.DoctorOptions{})
	if err != nil || slices.ContainsFunc(checks, func(c ledger.DoctorCheck) bool { return c.Name == "index" }) {
		t.Errorf("doctor reports %v (%v)", checks, err)
	}
}

func TestARepairTakesAnAdminsKey(t *testing.T) {
	s, backup := newSite(t, server.Config{}), filepath.Join(t.TempDir(), "backup")
	if _, err := s.local.Copy(t.Context(), backup, ledger.CopyOptions{}); err != nil {
		t.Fatal(err)
	}
	for role, code := range map[ledger.Access]string{ledger.WriteAccess: "forbidden", ledger.AdminAccess: ""} {
		holder := (*op.Handle)(s.local.Ledger).SignedIn(ledger.Key{Actor: "ana", Role: role}, "")
		_, err := (*ledger.Ledger)(holder).Repair(t.Context(), backup)
		wantCode(t, err, code)
	}
}
