package postgres

import (
	"context"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/storage"
)

// Open implements [storage.Store]. It holds one chunk at a time, and no connection in between.
func (db *DB) Open(ctx context.Context, d artifact.Digest) (io.ReadCloser, error) {
	r := &objectReader{ctx: ctx, db: db, digest: d}
	if err := r.fetch(); err != nil {
		return nil, err
	}
	return io.NopCloser(r), nil
}

type objectReader struct {
	ctx        context.Context
	db         *DB
	digest     artifact.Digest
	next, size int64
	chunk      []byte
}

// fetch finds each chunk through the digest, because the same bytes may be uploaded anew meanwhile.
func (r *objectReader) fetch() error {
	row, err := r.db.queryRow(r.ctx, `
		SELECT size, coalesce(data, (SELECT c.data FROM @.chunks AS c WHERE c.upload = o.upload AND start = $2::bigint))
		FROM @.objects AS o WHERE digest = $1::bytea`, r.digest[:], bigint(r.next))
	if err != nil {
		return err
	}
	if row == nil {
		return fmt.Errorf("%w: %s.objects has no %s", artifact.ErrMissing, r.db.schema, r.digest)
	}
	r.size, r.chunk = integer(row[0]), row[1]
	// Where a chunk is lost the bytes end, as those of a file that was cut short do.
	if r.next += int64(len(r.chunk)); len(r.chunk) < chunkSize {
		r.size = r.next
	}
	return nil
}

func (r *objectReader) Read(p []byte) (int, error) {
	for len(r.chunk) == 0 {
		if r.next >= r.size {
			return 0, io.EOF
		}
		if err := r.fetch(); err != nil {
			return 0, err
		}
	}
	n := copy(p, r.chunk)
	r.chunk = r.chunk[n:]
	return n, nil
}

// Erase implements [storage.Store]. It runs after the redaction's commit has freed the turn, which
// is safe because the rules never take redacted bytes again.
func (db *DB) Erase(ctx context.Context, digests ...artifact.Digest) error {
	if len(digests) == 0 {
		return nil
	}
	return db.commitSlowly(ctx, db.sql(beginWrite)+db.deleteSQL(digests))
}

// Drop implements [storage.Turn]. It deletes in the turn's own transaction, so it cannot outlast the turn.
func (t *turn) Drop(ctx context.Context, digests []artifact.Digest) error {
	conn := t.takeConn()
	defer conn.Release()
	return t.db.explain(within(ctx, longestWait, func(ctx context.Context) error { return commit(ctx, conn.Conn().PgConn(), t.db.deleteSQL(digests)) }))
}

func (db *DB) deleteSQL(digests []artifact.Digest) string {
	list := make([]string, len(digests))
	for i, d := range digests {
		list[i] = fmt.Sprintf("decode('%s', 'hex')", d)
	}
	return db.sql(fmt.Sprintf(`
		DELETE FROM @.objects WHERE digest IN (%[1]s);
		DELETE FROM @.uploads WHERE digest IN (%[1]s);
		COMMIT`, strings.Join(list, ",")))
}

// List implements [storage.Store].
func (db *DB) List(ctx context.Context) iter.Seq2[storage.Listed, error] {
	const rowSize = len(artifact.Digest{}) + 8
	return func(yield func(storage.Listed, error) bool) {
		for after := []byte{0}; ; {
			page, err := db.queryRow(ctx, `
				SELECT string_agg(digest || int8send(size), ''::bytea ORDER BY digest)
				FROM (SELECT digest, size FROM @.objects WHERE digest > $1::bytea ORDER BY digest LIMIT 10000) AS page`, after)
			if err != nil {
				yield(storage.Listed{}, err)
			}
			if err != nil || len(page[0]) == 0 {
				return
			}
			for row := range slices.Chunk(page[0], rowSize) {
				if after = row[:rowSize-8]; !yield(storage.Listed{Digest: artifact.Digest(after), Size: integer(row[rowSize-8:])}, nil) {
					return
				}
			}
		}
	}
}

// commitSlowly runs a transaction whose time grows with its objects.
func (db *DB) commitSlowly(ctx context.Context, statements string) error {
	return db.explain(db.persist(ctx, db.wait, func() error {
		return db.once(ctx, longestWait, func(ctx context.Context, conn *pgconn.PgConn) error { return commit(ctx, conn, statements) })
	}))
}
