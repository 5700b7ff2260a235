package postgres

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"math"
	"time"

	"github.com/record/record/chain"
	"github.com/record/record/internal/storage"
)

// A read starts small, because many want one change and stop. A page is also cut at about 1 MiB.
const (
	firstPage   = 256
	largestPage = 4096
)

// Pin implements [storage.Log].
func (db *DB) Pin(ctx context.Context) (storage.Tip, error) {
	var tip storage.Tip
	for through := int64(math.MaxInt64); ; {
		row, err := db.queryRow(ctx, `
			SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint, seq, line FROM (SELECT) AS one
			LEFT JOIN (SELECT seq, line FROM @.events WHERE seq <= $1::bigint ORDER BY seq DESC LIMIT 1) AS last ON true`, bigint(through))
		if err != nil {
			return storage.Tip{}, err
		}
		tip.Now = time.UnixMilli(integer(row[0]))
		seq := integer(row[1])
		head, sound := endOfChange(row[2])
		if seq <= 0 || (sound && head.Seq == uint64(seq)) {
			tip.Head = head
			db.seen.Store(&head)
			return tip, nil
		}
		// Transactions leave no torn change, so this is damage.
		tip.Damage = fmt.Errorf("%w: from event %d on, %s holds no whole change", chain.ErrDamaged, seq, db.source())
		through = seq - 1
	}
}

// endOfChange reports whether a line is sound and the last of its change.
func endOfChange(line []byte) (chain.Head, bool) {
	link, err := chain.CheckLine(line)
	if err != nil {
		return chain.Head{}, false
	}
	// A key can also be spelled with escapes.
	if bytes.Contains(line, []byte(`"more"`)) || bytes.Contains(line, []byte(`\u00`)) {
		// An event that cannot be read is for the replay to report.
		event, _ := chain.ParseLine(line)
		return link.Head, !event.More
	}
	return link.Head, true
}

func (db *DB) source() string { return db.schema + ".events" }

// Read implements [storage.Log]. No connection is held while the caller has a block.
func (db *DB) Read(ctx context.Context, from, through uint64) iter.Seq2[storage.Block, error] {
	return func(yield func(storage.Block, error) bool) {
		from, through := max(from, 1), min(through, math.MaxInt64)
		if t := db.held.Load(); t != nil && len(t.tail) > 0 && from == t.tailFrom && through == t.tailThrough {
			yield(storage.Block{Source: db.source(), Line: int(from), Data: t.tail}, nil)
			return
		}
		for page := int64(firstPage); from <= through; page = min(4*page, largestPage) {
			first, last, lines, err := db.page(ctx, from, through, page)
			if err != nil {
				yield(storage.Block{}, err)
				return
			}
			if first == 0 || !yield(storage.Block{Source: db.source(), Line: int(first), Data: lines}, nil) {
				return
			}
			from = uint64(last) + 1
		}
	}
}

// pageSQL takes how to give the lines, the first and the last seq, and the most events and bytes.
const pageSQL = `
	SELECT min(seq), max(seq), %s FROM (
		SELECT seq, line, sum(length(line)) OVER (ORDER BY seq) - length(line) AS start
		FROM (SELECT seq, line FROM @.events WHERE seq BETWEEN %d AND %d ORDER BY seq LIMIT %d) AS page
	) AS placed WHERE start < %d`

func (db *DB) page(ctx context.Context, from, through uint64, most int64) (first, last int64, lines []byte, err error) {
	if db.held.Load() != nil {
		return db.pageInTurn(ctx, from, through)
	}
	row, err := db.queryRow(ctx, fmt.Sprintf(pageSQL, "string_agg(line, '' ORDER BY seq)", from, through, most, 1<<20))
	if err != nil {
		return 0, 0, nil, err
	}
	return integer(row[0]), integer(row[1]), row[2], nil
}
