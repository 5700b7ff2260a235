package engine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/folder"
)

var need = work.NeedPosted{Kind: "count", Subject: "words", Urgency: 3, Attempts: 1}

func created(format int) rules.Body {
	return rules.LedgerCreated{Format: format, ID: "test", Pressure: rules.ByUrgency}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newEngine returns an engine on an empty folder.
func newEngine(t *testing.T, adjust func(*Config)) *Engine {
	dir := t.TempDir()
	check(t, os.Mkdir(filepath.Join(dir, "chain"), 0o777))
	config := Config{
		Log: folder.NewLog(dir, folder.Options{}), IndexDir: filepath.Join(dir, "index"), LockWait: time.Minute,
		Notify: func(string) {}, Progress: func(string, int64, int64) {},
	}
	adjust(&config)
	e := New(config)
	t.Cleanup(func() { check(t, e.Close()) })
	return e
}

func emitting(bodies ...rules.Body) Write {
	return Write{
		Actor: "ana",
		Plan: func(c *Change) error {
			for _, body := range bodies {
				if err := c.Emit(body); err != nil {
					return err
				}
			}
			return nil
		},
		Reply: func(*rules.View, []rules.Event) error { return nil },
	}
}

// wantChain compares the types of the stored events after the first, with a full stop after each change.
func wantChain(t *testing.T, e *Engine, want string) {
	t.Helper()
	var got []string
	var last uint64
	for line, err := range replay.Lines(t.Context(), e.Log, 1, storage.End, replay.Bodies) {
		check(t, err)
		if last = line.Seq; last > 1 {
			got = append(got, line.Type+map[bool]string{false: "."}[line.More])
		}
	}
	if strings.Join(got, " ") != want {
		t.Errorf("the chain has %q, want %q", got, want)
	}
	check(t, e.Read(t.Context(), func(v *rules.View) error {
		if at := rules.Head(v.State).Seq; at != last {
			t.Errorf("the state is at event %d, and the chain at %d", at, last)
		}
		return nil
	}))
}
