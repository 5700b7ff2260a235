package signing

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/record/record/chain"
	"github.com/record/record/internal/engine/excerpt"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage/witnessed"
)

// A Cosigning is one witness's answer to a checkpoint.
type Cosigning struct {
	Name     string    `json:"name"`
	URL      string    `json:"url"`
	Cosigned bool      `json:"cosigned"`
	Time     time.Time `json:"time,omitzero"`   // by the witness's clock
	Reason   string    `json:"reason,omitzero"` // why it did not

	line []byte
	err  error
}

// Cosign asks the user's witnesses, all at once, to cosign a checkpoint that the tiles reach. It adds their
// lines to the text, and keeps that. It fails only if a witness has seen events that the ledger lacks.
func (c *Checkpoint) Cosign(ctx context.Context, l *op.Handle, tiles *excerpt.Tiles) error {
	entries, err := witnessed.List(c.Origin)
	if err != nil || len(entries) == 0 {
		return err
	}
	c.Witnesses = make([]Cosigning, len(entries))
	var asking sync.WaitGroup
	for i, e := range entries {
		asking.Go(func() { c.Witnesses[i] = c.askOne(ctx, l, tiles, e) })
	}
	if asking.Wait(); ctx.Err() != nil {
		return ctx.Err()
	}
	for i := range c.Witnesses {
		w := &c.Witnesses[i]
		if err := c.explain(ctx, l, w); err != nil {
			return err
		}
		c.Text += string(w.line)
	}
	if !slices.ContainsFunc(c.Witnesses, func(w Cosigning) bool { return w.Cosigned }) {
		return nil
	}
	return witnessed.ShelfOf(c.Origin, l.Location()).Keep(c.Size, c.signers(), []byte(c.Text))
}

func (c *Checkpoint) askOne(ctx context.Context, l *op.Handle, tiles *excerpt.Tiles, e witnessed.Entry) Cosigning {
	witness, _ := chain.ParseWitness(e.Key) // List has read it
	w := Cosigning{Name: witness.Name(), URL: e.URL}
	lines, err := ask(ctx, e.URL, []byte(c.Text), c.Size, func(older uint64) (tlog.TreeProof, error) {
		return tiles.Consistency(ctx, l.Place(), older, c.Size)
	})
	if w.err = err; err == nil {
		// Only the line that holds is taken, so nothing else that the witness says gets into a checkpoint.
		if w.line, w.Time = witness.Cosigned(append([]byte(c.Text), lines...)); w.line == nil {
			w.err = errors.New("its answer is not signed by the key that you gave for it")
		}
	}
	w.Cosigned = w.err == nil
	return w
}

// explain words why a witness did not cosign, and returns the reasons that are an alarm.
func (c *Checkpoint) explain(ctx context.Context, l *op.Handle, w *Cosigning) error {
	if w.err == nil || errors.Is(w.err, chain.ErrDamaged) {
		return w.err
	}
	w.Reason = w.err.Error()
	refusal := func(what string) error {
		return rules.Refuse("diverged", "the witness %s refuses the ledger: %s, so %s. Go back to a copy that it has seen; or, to go on without it: record witness remove %[1]s", w.Name, w.Reason, what)
	}
	if seen, ok := errors.AsType[seenMore](w.err); ok {
		tip, err := l.Place().Pin(ctx)
		if err != nil {
			return err
		}
		if tip.Head.Seq < uint64(seen) {
			return refusal(fmt.Sprintf("this copy, with %d, was cut or is behind", tip.Head.Seq))
		}
		w.Reason += " already, as someone else has just sent it a later checkpoint; try again"
	}
	if errors.Is(w.err, errFork) {
		return refusal("the chain was rewritten")
	}
	if errors.Is(w.err, errNotAllowed) {
		w.Reason += fmt.Sprintf("; check its URL, and give its operator the origin %s and the public key %s", c.Origin, c.PublicKey)
	}
	return nil
}

// signers tells this checkpoint from others of its size.
func (c *Checkpoint) signers() string {
	all := c.PublicKey
	for _, w := range c.Witnesses {
		if w.Cosigned {
			all += "\n" + w.Name + " " + w.URL
		}
	}
	return all
}

// Missing says, for each witness that did not cosign, why not.
func Missing(answers []Cosigning) (sentences []string) {
	for _, w := range answers {
		if !w.Cosigned {
			sentences = append(sentences, fmt.Sprintf("the witness %s did not cosign: %s", w.Name, w.Reason))
		}
	}
	return sentences
}
