// Package lasthead remembers, outside a ledger, the head that it had after the user's last write. An older
// backup that is put in the ledger's place is sound in itself, so nothing inside it can show the loss.
package lasthead

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/record/record/chain"
	"github.com/record/record/internal/storage"
)

// A Note says that a ledger once had an event. The zero Note says nothing.
type Note struct {
	Ledger chain.Hash // of its first event
	Head   chain.Head
}

// String returns what ParseNote reads, or "" for the zero Note.
func (n Note) String() string {
	if n.Head.Seq == 0 {
		return ""
	}
	return n.Ledger.String() + " " + strconv.FormatUint(n.Head.Seq, 10) + " " + n.Head.Hash.String()
}

// ParseNote returns the zero Note for text that is none.
func ParseNote(text string) Note {
	fields := strings.SplitN(text, " ", 4)
	if len(fields) != 3 {
		return Note{}
	}
	var n Note
	var err error
	if n.Head.Seq, err = strconv.ParseUint(fields[1], 10, 64); err != nil || n.Head.Seq == 0 ||
		n.Ledger.UnmarshalText([]byte(fields[0])) != nil || n.Head.Hash.UnmarshalText([]byte(fields[2])) != nil {
		return Note{}
	}
	return n
}

// A Standing is how a chain relates to a note.
type Standing int

// The standings.
const (
	Unrelated Standing = iota // it is another ledger, or too damaged to tell
	Held
	Lost
)

// In holds the note against a log. Its head must have been taken after the note was.
func (n Note) In(ctx context.Context, log storage.Log, head chain.Head) (Standing, error) {
	if n.Head.Seq == 0 || head.Seq == 0 {
		return Unrelated, nil
	}
	if n.Head == head {
		return Held, nil
	}
	if n.Head.Seq < head.Seq {
		switch stored, err := hashAt(ctx, log, n.Head.Seq); {
		case err != nil || stored == chain.Hash{}:
			return Unrelated, err
		case stored == n.Head.Hash:
			return Held, nil
		}
	}
	if first, err := hashAt(ctx, log, 1); err != nil || first != n.Ledger {
		return Unrelated, err
	}
	return Lost, nil
}

// Loss is the error for a ledger that lacks the event, which a write from that machine left there.
func (n Note) Loss(machine string) error {
	return fmt.Errorf("%w: it lacks event %d, which it had after the last write from %s, so an older backup was put in its place, "+
		"or a git checkout or a fresh copy replaced it, or it was cut back; bytes that were redacted since may be back. %s, "+
		"which is all it takes if that was meant", chain.ErrDamaged, n.Head.Seq, machine, storage.LossAdvice)
}

// hashAt returns the zero hash if no sound event is stored under seq.
func hashAt(ctx context.Context, log storage.Log, seq uint64) (chain.Hash, error) {
	for block, err := range log.Read(ctx, seq, seq) {
		if link, broken := chain.CheckLine(block.Data); err == nil && broken == nil && link.Seq == seq {
			return link.Hash, nil
		}
		return chain.Hash{}, err
	}
	return chain.Hash{}, nil
}
