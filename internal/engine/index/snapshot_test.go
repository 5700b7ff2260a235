package index

import (
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

func TestScanTurnsOnlyPebblesPanicsIntoErrors(t *testing.T) {
	db, err := pebble.Open("", &pebble.Options{FS: vfs.NewMem(), Logger: quietLogger{}})
	if err == nil {
		err = db.Set([]byte("k"), nil, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	s := &snapshot{db: db}
	func() {
		defer func() {
			if cause := recover(); cause != "mine" {
				t.Errorf("the caller's panic became %v", cause)
			}
		}()
		_ = s.Scan("a", "z", func(string, []byte) bool { panic("mine") })
	}()

	// Pebble panics at the use of a closed store, as it does at some bad data.
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
	if s.Scan("a", "z", func(string, []byte) bool { return true }) == nil {
		t.Error("the scan of a closed store gave no error")
	}
}
