package postgres

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/storage"
)

const (
	chunkSize = 1 << 20
	// A small object waits in memory and travels with its event, while the handle has room for it.
	largestInline = 64 << 10
	inlineRoom    = 8 << 20

	// A server's or a role's defaults would fail writers who only have to wait for each other.
	begin      = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL statement_timeout = 0;`
	beginWrite = begin + ` SELECT @.prepare_write();`
)

// A staged object has its bytes either in data or in an upload.
type staged struct {
	db      *DB
	content artifact.Content
	data    []byte
	upload  string
	sent    int64
	gone    bool
}

// Stage implements [storage.Store].
func (db *DB) Stage(ctx context.Context, r io.Reader) (storage.Staged, error) {
	start, err := io.ReadAll(io.LimitReader(r, largestInline+1))
	if err != nil {
		return nil, err
	}
	s, all := &staged{db: db}, io.Reader(bytes.NewReader(start))
	if size := int64(len(start)); size > largestInline {
		all = io.MultiReader(all, r)
	} else if db.inlined.Add(size) <= inlineRoom {
		s.data = start
		s.content, err = artifact.Sum(all)
		return s, err
	} else {
		db.inlined.Add(-size)
	}
	if err := s.send(ctx, all); err != nil {
		s.Discard()
		return nil, err
	}
	return s, nil
}

func (s *staged) send(ctx context.Context, r io.Reader) (err error) {
	// Each upload clears away one that a dead process left.
	id := rand.Text()
	err = s.db.change(ctx, `
		WITH swept AS (DELETE FROM @.uploads WHERE id = (
			SELECT id FROM @.uploads WHERE loose_since < now() - interval '1 day' LIMIT 1 FOR UPDATE SKIP LOCKED))
		INSERT INTO @.uploads (id) VALUES ($1::text) ON CONFLICT DO NOTHING`, []byte(id))
	if err != nil {
		return err
	}
	s.upload = id
	chunks := bufio.NewWriterSize(chunkWriter{ctx, s}, chunkSize)
	if s.content, err = artifact.Sum(io.TeeReader(r, chunks)); err != nil {
		return err
	}
	return chunks.Flush()
}

// A chunkWriter stores each chunk in a transaction of its own, so no lock waits on the source.
type chunkWriter struct {
	ctx context.Context
	*staged
}

// Write adds a chunk only at the upload's end, so sending it twice does no harm, and a lost one
// leaves the upload too short to be committed.
func (w chunkWriter) Write(p []byte) (int, error) {
	for chunk := range slices.Chunk(p, chunkSize) {
		err := w.db.change(w.ctx, `
			WITH grown AS (UPDATE @.uploads SET size = size + length($3::bytea), loose_since = now() WHERE id = $1::text AND size = $2::bigint RETURNING id)
			INSERT INTO @.chunks (upload, start, data) SELECT id, $2, $3 FROM grown`, []byte(w.upload), bigint(w.sent), chunk)
		if err != nil {
			return 0, err
		}
		w.sent += int64(len(chunk))
	}
	return len(p), nil
}

func (s *staged) Content() artifact.Content { return s.content }

// Keep implements [storage.Store].
func (db *DB) Keep(ctx context.Context, _ int, objects []storage.Staged) error {
	if len(objects) == 0 {
		return nil
	}
	keep, err := db.keepSQL(objects)
	if err != nil {
		return err
	}
	return db.commitSlowly(ctx, db.sql(beginWrite)+keep+"COMMIT")
}

// keepSQL returns the statements that store objects.
func (db *DB) keepSQL(objects []storage.Staged) (string, error) {
	var sql strings.Builder
	call := db.sql(`SELECT @.keep(decode('%s', 'hex'), %d, %s);`)
	for _, object := range objects {
		s, ok := object.(*staged)
		if !ok || s.db != db || s.gone {
			return "", storage.ErrNotStaged
		}
		source := "NULL, '" + s.upload + "'"
		if s.upload == "" {
			source = "decode('" + base64.StdEncoding.EncodeToString(s.data) + "', 'base64'), NULL"
		}
		fmt.Fprintf(&sql, call, s.content.Digest, s.content.Size, source)
	}
	return sql.String(), nil
}

// Discard drops the upload unless it was committed, and otherwise the one that it replaced. What it
// fails to drop is swept later.
func (s *staged) Discard() {
	if s.gone {
		return
	}
	s.db.inlined.Add(-int64(len(s.data)))
	if s.data, s.gone = nil, true; s.upload == "" {
		return
	}
	_ = s.db.once(context.Background(), s.db.patience(), func(ctx context.Context, conn *pgconn.PgConn) error {
		_, err := script(ctx, conn, s.db.sql(begin+fmt.Sprintf(
			`DELETE FROM @.uploads WHERE loose_since IS NOT NULL AND (id = '%s' OR digest = decode('%s', 'hex')); COMMIT`, s.upload, s.content.Digest)))
		return err
	})
}
