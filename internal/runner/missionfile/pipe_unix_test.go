//go:build unix

package missionfile

import (
	"context"
	"errors"
	"path/filepath"
	"syscall"
	"testing"
)

func TestASilentPipeIsGivenUpWithTheContext(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Load(ctx, pipe); !errors.Is(err, context.Canceled) {
		t.Errorf("Load: %v", err)
	}
	if _, err := LoadNeeds(ctx, pipe); !errors.Is(err, context.Canceled) {
		t.Errorf("LoadNeeds: %v", err)
	}
}
