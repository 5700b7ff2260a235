package lasthead

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/record/record/chain"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/userconfig"
)

// MemoryOf returns the user's memory of a place, whose location has no password in it.
func MemoryOf(location string, traits storage.Traits) *Memory {
	if traits.LastHeadFile != "" {
		return New(traits.LastHeadFile, "")
	}
	path, err := userconfig.Path("written/" + userconfig.NameOf(location))
	// Every write comes by here, and the throwaway ledgers of a program's tests do not belong in its author's home.
	if err != nil || (testing.Testing() && os.Getenv("RECORD_CONFIG") == "") {
		return New("", "")
	}
	return New(path, machine())
}

func machine() string {
	name, _ := os.Hostname()
	return cmp.Or(name, "this machine")
}

// Guard returns a place that notes its writes in a memory, and that counts as damaged while it lacks the noted event.
func Guard(place storage.Place, memory *Memory) storage.Place { return &guarded{place, memory} }

type guarded struct {
	storage.Place
	memory *Memory
}

func (g *guarded) Pin(ctx context.Context) (storage.Tip, error) {
	note, due := g.memory.Due()
	tip, err := g.Place.Pin(ctx)
	if !due || err != nil || tip.Damage != nil {
		return tip, err
	}
	lost, err := g.lacks(ctx, note, tip.Head)
	if lost {
		tip.Acknowledged, tip.RolledBack, tip.Damage = note.Head, true, note.Loss(machine())
	}
	return tip, err
}

// lacks settles a note that was due. A failover excuses a loss, as it does for the index.
func (g *guarded) lacks(ctx context.Context, note Note, head chain.Head) (bool, error) {
	switch standing, err := note.In(ctx, g.Place, head); {
	case err != nil:
		return false, err
	case standing == Held:
		g.memory.Confirm(note.Ledger)
	case standing == Unrelated:
		g.memory.Confirm(chain.Hash{})
	case g.Rewound(ctx):
		_ = g.memory.Forget()
	default:
		return true, nil
	}
	return false, nil
}

func (g *guarded) AcceptLoss(ctx context.Context) (uint64, error) {
	reached, err := g.Place.AcceptLoss(ctx)
	if err != nil {
		return 0, err
	}
	g.memory.Doubt()
	note, _ := g.memory.Due()
	tip, err := g.Place.Pin(ctx)
	if err != nil {
		return 0, err
	}
	if lost, err := g.lacks(ctx, note, tip.Head); !lost {
		return reached, err
	}
	if err = g.memory.Forget(); err != nil && g.Traits().LastHeadFile == "" {
		err = fmt.Errorf("the note of your last write cannot be removed: %w; set RECORD_CONFIG to a folder that you may write, "+
			"and copy any keys of yours there", err)
	}
	return max(reached, note.Head.Seq), err
}

func (g *guarded) Close() error {
	g.memory.Flush()
	return g.Place.Close()
}

func (g *guarded) Begin(ctx context.Context) (storage.Turn, error) {
	inner, err := g.Place.Begin(ctx)
	if err != nil {
		return nil, err
	}
	return turn{inner, g}, nil
}

// A turn leaves Append alone. That is how a repair brings lost events back, and how a backup is made, which
// may be on another disk at the same place tomorrow.
type turn struct {
	storage.Turn
	place *guarded
}

func (t turn) Commit(ctx context.Context, format int, objects []storage.Staged, lines []byte) (lost bool, err error) {
	memory := t.place.memory
	if note, due := memory.Due(); due {
		if lacks, err := t.place.lacks(ctx, note, t.Head()); err != nil {
			return false, err
		} else if lacks {
			return false, note.Loss(machine())
		}
	}
	ledger := t.ledger(ctx, lines)
	if lost, err = t.Turn.Commit(ctx, format, objects, lines); err == nil && len(lines) > 0 && ledger != (chain.Hash{}) {
		memory.Wrote(Note{ledger, t.Head()})
	}
	return lost, err
}

// ledger returns the hash of the first event, which may be the first of the lines.
func (t turn) ledger(ctx context.Context, lines []byte) chain.Hash {
	if t.Head().Seq == 0 {
		first, _ := chain.ParseLink(lines)
		return first.Hash
	}
	known := t.place.memory.knownLedger()
	if known == (chain.Hash{}) {
		known, _ = hashAt(ctx, t.place.Place, 1)
	}
	return known
}
