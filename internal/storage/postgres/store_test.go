package postgres_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/dev/pgtest"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/postgres"
	"github.com/record/record/ledger"
)

func threeChunks() []byte {
	data := make([]byte, 5<<19)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func stage(t *testing.T, db *postgres.DB, data []byte) storage.Staged {
	t.Helper()
	object, err := db.Stage(t.Context(), bytes.NewReader(data))
	check(t, err)
	return object
}

func put(t *testing.T, db *postgres.DB, data []byte) artifact.Digest {
	t.Helper()
	object := stage(t, db, data)
	defer object.Discard()
	check(t, db.Keep(t.Context(), 2, []storage.Staged{object}))
	return object.Content().Digest
}

// inSchema runs SQL in which @ stands for the schema of the ledger at url.
func inSchema(server *pgtest.Server, url, sql string) string {
	return server.Query(strings.ReplaceAll(sql, "@", schemaOf(url)))
}

func TestStore(t *testing.T) {
	server, data := pgtest.Start(t), threeChunks()
	wantChunks := func(t *testing.T, url, want string) {
		t.Helper()
		if got := inSchema(server, url, "SELECT count(*) FROM @.chunks"); got != want {
			t.Errorf("%s chunks are stored, want %s", got, want)
		}
	}

	t.Run("staged bytes are absent, and discarded ones leave nothing", func(t *testing.T) {
		url := server.URL()
		db := openDB(t, url)
		object := stage(t, db, data)
		wantChunks(t, url, "3")
		if _, err := db.Open(t.Context(), object.Content().Digest); !errors.Is(err, artifact.ErrMissing) {
			t.Errorf("opening staged bytes gave %v", err)
		}
		object.Discard()
		wantChunks(t, url, "0")
	})

	t.Run("equal bytes are stored once, also under a reader, until they are erased", func(t *testing.T) {
		url := server.URL()
		db := openDB(t, url)
		d := put(t, db, data)
		r, err := db.Open(t.Context(), d)
		check(t, err)
		put(t, db, data)
		wantChunks(t, url, "3")
		_, err = io.Copy(io.Discard, artifact.Checked(r, d))
		check(t, err)
		check(t, db.Erase(t.Context(), d))
		wantChunks(t, url, "0")
		check(t, db.Erase(t.Context(), d))
	})

	t.Run("an upload that a dead process left is swept after a day, and no other", func(t *testing.T) {
		url := server.URL()
		db := openDB(t, url)
		put(t, db, data[1:])
		abandoned := stage(t, db, data)
		inSchema(server, url, "UPDATE @.uploads SET loose_since = loose_since - interval '25 hours'")
		stage(t, db, data[2:])
		stage(t, db, data[3:])
		wantChunks(t, url, "9")
		if db.Keep(t.Context(), 2, []storage.Staged{abandoned}) == nil {
			t.Error("a swept upload was committed")
		}
	})

	t.Run("an upload that lost its end is refused", func(t *testing.T) {
		url := server.URL()
		db := openDB(t, url)
		object := stage(t, db, data)
		inSchema(server, url, "DELETE FROM @.chunks WHERE start > 0; UPDATE @.uploads SET size = 1048576")
		if err := db.Keep(t.Context(), 2, []storage.Staged{object}); err == nil || !strings.Contains(err.Error(), "lost part of an upload") {
			t.Errorf("its commit gave %v", err)
		}
	})

	t.Run("small files past the room in memory become uploads", func(t *testing.T) {
		url := server.URL()
		h, files := newHost(t, url), make([]ledger.File, 130)
		for i := range files {
			files[i].Reader = bytes.NewReader(data[i:][:64<<10])
		}
		_, err := h.Add(t.Context(), ledger.AddRequest{Subject: "tiles", Files: files})
		check(t, err)
		_, err = h.Add(t.Context(), ledger.AddRequest{Subject: "one more", Files: []ledger.File{{Text: "the room is free again"}}})
		check(t, err)
		wantChunks(t, url, "2")
		h.wantEvents(136)
	})

	for damage, code := range map[string]string{
		"DELETE FROM @.chunks WHERE start = 1048576":                        "bad-object",
		"UPDATE @.chunks SET data = set_bit(data, 0, 1 - get_bit(data, 0))": "bad-object",
		"DELETE FROM @.objects":                                             "missing-object",
	} {
		t.Run("verify sees "+damage+", and the same bytes mend it", func(t *testing.T) {
			url := server.URL()
			h := newHost(t, url)
			_, err := h.Add(t.Context(), ledger.AddRequest{Subject: "scan", Files: []ledger.File{{Reader: bytes.NewReader(data)}}})
			check(t, err)
			inSchema(server, url, damage)
			if faults := h.report().Faults; len(faults) != 1 || faults[0].Code != code {
				t.Errorf("the faults are %s, want one %s", fmt.Sprint(faults), code)
			}
			put(t, openDB(t, url), data)
			h.wantEvents(4)
			wantChunks(t, url, "3")
		})
	}
}
