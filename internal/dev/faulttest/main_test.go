package faulttest

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/record/record/internal/cli"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

const roleVariable = "RECORD_TEST_ROLE"

// TestMain lets the test binary stand in for record, or for a program that keeps a ledger open.
func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "record":
		os.Exit(cli.Main())
	case "writer":
		writeUntilKilled(os.Args[1])
	}
	// These tests put older disks back, which a remembered last write would take for a loss.
	_ = os.Unsetenv("RECORD_CONFIG")
	os.Exit(m.Run())
}

// scale returns how much to do in a sample, or in a full run.
func scale(sample, full int) int {
	if os.Getenv("RECORD_PROOFS") == "full" {
		return full
	}
	return sample
}

type process struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
}

// record prepares a run in a folder, on the ledger named "ledger" there.
func record(dir string, args ...string) *process {
	self, _ := os.Executable()
	p := &process{Cmd: exec.Command(self, args...)}
	p.Dir, p.Stdout, p.Stderr = dir, &p.stdout, &p.stderr
	p.Env = append(os.Environ(), roleVariable+"=record", "RECORD_LEDGER=ledger", "RECORD_ACTOR=ana", "RECORD_CONFIG="+filepath.Join(dir, "config"))
	return p
}

func open(t *testing.T, dir string) *ledger.Ledger {
	t.Helper()
	l, err := ledger.Open(t.Context(), dir, ledger.Options{Actor: "ana"})
	ledgertest.Check(t, err)
	return l
}

func wantSound(t *testing.T, l *ledger.Ledger) ledger.Report {
	t.Helper()
	report, err := l.Verify(context.Background(), ledger.VerifyOptions{})
	if err != nil || !report.OK {
		t.Fatalf("%s does not verify: %v %+v", l.Location(), err, report.Faults)
	}
	return report
}

func contentOf(l *ledger.Ledger, id string) (string, error) {
	_, r, err := l.OpenContent(context.Background(), id)
	if err != nil {
		return "", err
	}
	defer r.Close()
	data, err := io.ReadAll(r)
	return string(data), err
}
