package engine

import (
	"crypto"
	"math"
	"time"

	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/rulebook"
	"github.com/record/record/internal/rules/trust"
)

// A Key signs events.
type Key struct {
	Public  chain.Signer
	Private crypto.Signer
}

// A Signatory has the keys of the user that an engine writes for.
type Signatory interface {
	// CheckRoot refuses a stored state whose root is not the one that the user knows.
	CheckRoot(*rules.View) error
	// Key returns the key to sign with, in a ledger that is signed.
	Key(*rules.View) (Key, error)
}

// A signature takes as long as the rest of a small write, and each depends on the one before. So the
// requests of a group are joined into one change with one signature, up to this many bytes.
const mostJoined = 1 << 20

// SignWith makes a key sign the change, which must have no events yet, with the voice of a name.
func (c *Change) SignWith(key Key, voice string) { c.key, c.Vouched = key, voice }

// chooseKey readies a change to a signed ledger, or says why it can have no event.
func (b *batch) chooseKey(c *Change) error {
	if _, signed := trust.RootOf(&c.View); b.wrongRoot != nil || !signed || b.signatory == nil {
		return b.wrongRoot
	}
	key, err := b.signatory.Key(&c.View)
	if err != nil {
		return err
	}
	g, err := trust.Permit(&c.View, key.Public, c.Author)
	c.joins = len(b.events) > 0 && b.events[len(b.events)-1].More
	if c.key = key; c.Vouched == "" {
		c.Vouched = g.Name
	}
	return err
}

// appendLine adds an event's line, with a signature if it must have one.
func (c *Change) appendLine(lines []byte, e *rules.Event) ([]byte, error) {
	if e.Signer != "" && (!e.More || rulebook.SignsItself(e.Content)) {
		line, err := chain.SignLine(&e.Event, rules.Settings(c.State).ID, c.key.Private)
		return append(lines, line...), err
	}
	return chain.AppendLine(lines, &e.Event)
}

// addAll plans a group. A request leaves its signature to the next, in the hope that the next has events.
// If the group then ends unsigned, it is planned again from the last request that had any.
func (b *batch) addAll(g *group, now func() time.Time) {
	type mark struct {
		batch
		savepoint, request int
	}
	var unsigned []mark // how things stood before each request that waits for a signature
	for next, joinBefore, timed := 0, math.MaxInt, 0; ; {
		if next == len(g.writes) && !g.grow() {
			if len(unsigned) == 0 {
				return
			}
			last := unsigned[len(unsigned)-1]
			b.view.Rollback(last.savepoint)
			*b, unsigned, next, joinBefore, timed = last.batch, unsigned[:len(unsigned)-1], last.request, last.request, 0
		}
		// No write may be judged at a time before it came.
		if next >= timed {
			b.view.Now, timed = rules.At(now()), len(g.writes)
		}
		before := mark{*b, b.view.Savepoint(), next}
		mayBeFollowed := next < joinBefore && (next+1 < len(g.writes) || !g.complete)
		b.mayJoin = mayBeFollowed && (len(unsigned) == 0 || len(b.lines)-len(unsigned[0].lines) < mostJoined)
		g.writes[next].err = b.add(g.writes[next])
		switch next++; {
		case len(b.events) == len(before.events):
		case b.events[len(b.events)-1].More:
			unsigned = append(unsigned, before)
		default:
			unsigned = unsigned[:0]
		}
	}
}
