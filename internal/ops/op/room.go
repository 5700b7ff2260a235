package op

import (
	"context"
	"io"

	"github.com/dustin/go-humanize"

	"github.com/record/record/internal/engine/views/keyed"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/text/apierr"
)

// needsRoom is false of the events by which a key that is full keeps a claim, or gives it back.
func needsRoom(body rules.Body) bool {
	switch body.(type) {
	case work.ClaimRenewed, work.ClaimReleased:
		return false
	}
	return true
}

// checkRoom refuses a change after which its key has stored too much.
func (g *guard) checkRoom(v *rules.View) error {
	if g != nil && g.grows && keyed.StoredBy(v.State, g.key.Actor) > g.key.MaxStored {
		return g.key.full()
	}
	return nil
}

func (k Key) full() error {
	return apierr.New(apierr.BadInput, "over-quota", "this would take %s past the %s that the key %s may store, so nothing was recorded; ask an admin for a key with a higher --max-stored",
		k.Actor, humanize.IBytes(uint64(k.MaxStored)), k.ID)
}

// A meter breaks off the files of a request once they cannot fit, so that they do not fill the disk first.
type meter struct {
	ctx    context.Context
	ledger *Handle
	file   io.Reader
	taken  int64
	room   int64
	asked  bool // small requests are spared the look at the ledger
}

// of returns a reader of the request's next file.
func (m *meter) of(file io.Reader) io.Reader {
	if m.ledger.holder == nil {
		return file
	}
	m.file = file
	return m
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.file.Read(p)
	if m.taken += int64(n); m.taken <= bufferedUpload {
		return n, err
	}
	l := m.ledger
	if !m.asked {
		m.asked = true
		if err := l.engine.Read(m.ctx, func(v *rules.View) error {
			m.room = l.holder.MaxStored
			// The bytes of a retry are counted already.
			if _, retry := rules.Answered(v.State, l.Actor(), l.requestID); !retry {
				m.room -= keyed.StoredBy(v.State, l.holder.Actor)
			}
			return nil
		}); err != nil {
			return n, err
		}
	}
	if m.taken > m.room {
		return n, l.holder.full()
	}
	return n, err
}
