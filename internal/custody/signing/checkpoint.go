// Package signing signs checkpoints, and remembers them so that no fork is signed.
package signing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/record/record/chain"
	"github.com/record/record/internal/custody/audit"
	"github.com/record/record/internal/engine/excerpt"
	"github.com/record/record/internal/engine/index"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage/durable"
	"github.com/record/record/internal/storage/filelock"
)

// SignOptions say which key signs.
type SignOptions struct {
	// KeyFile holds the private key, and is made on first use. The default is checkpoint.key in the
	// user's configuration folder.
	KeyFile string
}

// A Checkpoint is a signed statement of what the chain held. Kept outside the ledger, it lets
// Ledger.Verify expose a cut tail or a rewrite.
type Checkpoint struct {
	Origin    string     `json:"origin"`
	Size      uint64     `json:"size"`
	Root      []byte     `json:"root"`
	Head      chain.Hash `json:"head"` // of event Size
	PublicKey string     `json:"public_key"`
	Text      string     `json:"checkpoint"` // in the C2SP format
	// Witnesses are the answers of those that the user has added.
	Witnesses []Cosigning `json:"witnesses,omitempty"`
}

// Sign is described at ledger.Ledger.Checkpoint.
func Sign(ctx context.Context, l *op.Handle, options SignOptions) (Checkpoint, error) {
	c, _, err := sign(ctx, l, options, cosigned)
	c.Warn(l)
	return c, op.AsError(err)
}

// Warn tells the user of each witness that did not cosign.
func (c *Checkpoint) Warn(l *op.Handle) {
	for _, sentence := range Missing(c.Witnesses) {
		l.Options().Notify(sentence)
	}
}

// Rehearse refuses a ledger that the key or a witness would not sign, at the cost of [SignOnward].
func Rehearse(ctx context.Context, l *op.Handle, options SignOptions) error {
	_, _, err := sign(ctx, l, options, onward|cosigned)
	return op.AsError(err)
}

// A way is a set of things that signing may do.
type way int

const (
	onward   way = 1 << iota // start from the kept tiles
	cosigned                 // ask the witnesses
)

// SignOnward is Sign at the cost of what was added since the key last signed. It takes the older part of the
// tree from the tiles that it kept then, so it would not notice damage to those events. It asks no witness.
func SignOnward(ctx context.Context, l *op.Handle, options SignOptions) (Checkpoint, *excerpt.Tiles, error) {
	c, tiles, err := sign(ctx, l, options, onward)
	return c, tiles, op.AsError(err)
}

func sign(ctx context.Context, l *op.Handle, options SignOptions, how way) (c Checkpoint, tiles *excerpt.Tiles, err error) {
	if err := l.RefuseExcerpt("signing"); err != nil {
		return c, nil, err
	}
	key, err := LoadKey(ctx, l, options.KeyFile)
	if err != nil {
		return c, nil, err
	}
	origin := key.Origin
	memory, err := memoryOf(origin, key)
	if err == nil {
		err = durable.Mkdir(filepath.Dir(memory))
	}
	if err != nil {
		return c, nil, fmt.Errorf("signing needs a private folder (set RECORD_CONFIG): %w", err)
	}
	// Signers take turns, so that the memory never steps back and no fork is signed.
	unlock, err := filelock.Acquire(ctx, memory+".lock", l.Options().LockWait)
	if err != nil {
		return c, nil, err
	}
	defer func() { err = errors.Join(err, unlock()) }()

	last, err := lastSigned(memory, key)
	if err != nil {
		return c, nil, err
	}
	place, err := checkPlace(l, origin, key)
	if err != nil {
		return c, nil, err
	}
	if tiles = new(excerpt.Tiles); how&onward != 0 {
		tiles = keptTiles(memory, last)
	}
	resumed := tiles.Size() > 0
	head, extends, err := grow(ctx, l, tiles, last)
	if resumed && (err != nil || !extends) {
		// The fault may lie with the tiles. If not, only the whole chain says what it is.
		tiles = new(excerpt.Tiles)
		head, extends, err = grow(ctx, l, tiles, last)
	}
	if err != nil {
		return c, nil, err
	}
	if !extends {
		return c, nil, rules.Refuse("diverged", "the ledger does not extend the last checkpoint that this key signed, at %d events: it was cut or rewritten since, and nothing was signed. For details: record verify --checkpoint %s --trust %s", last.Size, memory, key.Public)
	}
	root := tiles.Root()
	signed, err := chain.SignCheckpoint(chain.Checkpoint{Origin: origin, Size: head.Seq, Root: root}, key.Private)
	c = Checkpoint{Origin: origin, Size: head.Seq, Root: root[:], Head: head.Hash, PublicKey: key.Public, Text: string(signed)}
	// What a witness refuses is not remembered, so that the key can sign the true ledger once that is back.
	if err == nil && how&cosigned != 0 {
		err = c.Cosign(ctx, l, tiles)
	}
	if err == nil {
		err = durable.WriteFile(memory, signed, 0o666)
	}
	if err == nil && place != "" {
		err = durable.WriteFile(place, []byte(origin), 0o666)
	}
	if err != nil {
		return Checkpoint{}, nil, err
	}
	keepTiles(memory, tiles)
	return c, tiles, nil
}

// Origin returns the name under which checkpoints know the ledger.
func Origin(ctx context.Context, l *op.Handle) (string, error) {
	first, err := firstLine(ctx, l)
	return audit.Origin(first), err
}

func firstLine(ctx context.Context, l *op.Handle) ([]byte, error) {
	for line, err := range replay.Lines(ctx, l.Place(), 1, 1, replay.Links) {
		if err != nil {
			return nil, err
		}
		if line.Broken == nil && audit.Origin(line.Text) != "" {
			return line.Text, nil
		}
	}
	return nil, fmt.Errorf("%w at event 1", chain.ErrDamaged)
}

// grow adds every durable event that the tiles lack.
func grow(ctx context.Context, l *op.Handle, tiles *excerpt.Tiles, last chain.Checkpoint) (head chain.Head, extends bool, err error) {
	indexed, err := IndexedHead(ctx, l)
	if err != nil {
		return head, false, err
	}
	tip, err := l.Place().Pin(ctx)
	if err = cmp.Or(err, tip.Damage); err != nil {
		return head, false, err
	}
	extends = last.Size == 0
	holdsIndexed := indexed.Seq <= tiles.Size()
	after, err := audit.HeadAt(ctx, l.Place(), tiles.Size())
	if err != nil {
		return head, false, err
	}
	for line, err := range audit.Linked(ctx, l.Place(), after, tip.Head, replay.Links) {
		if err != nil {
			return head, false, err
		}
		tiles.Add(line.Hash)
		extends = extends || (line.Seq == last.Size && tiles.Root() == last.Root)
		holdsIndexed = holdsIndexed || line.Head == indexed
		if line.Seq%4096 == 0 {
			l.Options().Progress("hashing the tree", int64(line.Seq), int64(tip.Head.Seq))
		}
	}
	if extends && !holdsIndexed {
		err = fmt.Errorf("%w: it lacks event %d as that was indexed, so events were lost or rewritten", chain.ErrDamaged, indexed.Seq)
	}
	return tip.Head, extends, err
}

// IndexedHead returns the event that this ledger's stored index ends with, if there is one.
func IndexedHead(ctx context.Context, l *op.Handle) (chain.Head, error) {
	if l.Traits().IndexDir == "" {
		return chain.Head{}, nil
	}
	x, err := index.Inspect(ctx, l.Traits().IndexDir, l.Options().LockWait)
	defer x.Close() //nolint:staticcheck // Inspect returns an index beside any error
	if errors.Is(err, filelock.ErrTimeout) {
		return chain.Head{}, err
	}
	if origin, _ := Origin(ctx, l); origin != "" && origin != "record/"+x.Stored().Ledger {
		return chain.Head{}, nil
	}
	return x.Stored().Head, nil
}
