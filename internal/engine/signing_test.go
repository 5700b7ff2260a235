package engine

import (
	"crypto"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/record/record/chain"
	"github.com/record/record/internal/engine/replay"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/trust"
)

// A countedKey is its own signatory. It fails while it has no signatures left.
type countedKey struct {
	ed25519.PrivateKey
	left int
}

func (k *countedKey) Sign(random io.Reader, message []byte, options crypto.SignerOpts) ([]byte, error) {
	if k.left == 0 {
		return nil, errors.New("the key is away")
	}
	k.left--
	return k.PrivateKey.Sign(random, message, options)
}

func (*countedKey) CheckRoot(*rules.View) error { return nil }

func (k *countedKey) Key(*rules.View) (Key, error) {
	return Key{chain.SignerOf(k.Public().(ed25519.PublicKey)), k}, nil
}

func signedEngine(t *testing.T) (*Engine, *countedKey) {
	k := &countedKey{ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)), 1 << 20}
	e := newEngine(t, func(c *Config) { c.Signatory = k })
	check(t, e.Write(t.Context(), emitting(created(rules.Format))))
	root := emitting()
	root.Plan = func(c *Change) error {
		key, _ := k.Key(nil)
		c.SignWith(key, "ana")
		return c.Emit(trust.Granted{Name: "ana", Key: key.Public, Role: trust.Admin, Recovery: chain.SignerOf(make([]byte, 32))})
	}
	check(t, e.Write(t.Context(), root))
	return e, k
}

// asOneGroup commits writes together, and wants the chain to replay to the writer's state.
func asOneGroup(t *testing.T, e *Engine, writes ...Write) (errs []error) {
	t.Helper()
	var group []*pending
	for _, w := range writes {
		group = append(group, &pending{Write: w, done: make(chan struct{})})
	}
	e.writes.mu.Lock()
	e.writes.waiting = group[: len(group)-1 : len(group)-1]
	e.writes.mu.Unlock()
	if leads, err := e.writes.add(group[len(group)-1]); err != nil || !leads {
		t.Fatalf("the queue still has a leader, or gave %v", err)
	}
	e.lead(t.Context())
	for _, p := range group {
		<-p.done
		errs = append(errs, p.err)
	}
	check(t, e.Read(t.Context(), func(v *rules.View) error {
		replayed, head := state.New(nil), rules.Head(v.State)
		if err := replay.Advance(t.Context(), e.Log, replayed, head.Seq, head.Seq); err != nil || rules.Head(replayed) != head {
			return fmt.Errorf("the chain replays to %v, and the writer is at %v: %w", rules.Head(replayed), head, err)
		}
		return nil
	}))
	return errs
}

// settled waits until the queue's leader has gone, so that it takes no part of the next group early.
func settled(e *Engine) { e.writes.leader.Wait() }

var refused = emitting(created(rules.Format))

func TestAGroupSharesOneSignature(t *testing.T) {
	e, key := signedEngine(t)
	settled(e)
	key.left = 1
	errs := asOneGroup(t, e, emitting(need), emitting(need, need), refused, emitting(need), refused, emitting())
	if err := errors.Join(errs[0], errs[1], errs[3], errs[5]); err != nil || errs[2] == nil || errs[4] == nil {
		t.Fatal(errs)
	}
	wantChain(t, e, "trust.granted. need.posted need.posted need.posted need.posted.")
}

func TestNothingIsStoredOrAcknowledgedWithoutItsSignature(t *testing.T) {
	e, key := signedEngine(t)
	settled(e)
	key.left = 0
	for _, err := range asOneGroup(t, e, emitting(need), emitting(need), emitting(need)) {
		if !errors.Is(err, chain.ErrSigning) {
			t.Errorf("got %v", err)
		}
	}
	wantChain(t, e, "trust.granted.")
}

func TestJoinedRequestsKeepTheirOwnAnswers(t *testing.T) {
	e, _ := signedEngine(t)
	random := rand.New(rand.NewPCG(1, 2))
	first := map[int]string{}
	for range 30 {
		var writes []Write
		var ids []int
		answers := map[int]string{}
		for i := range 1 + random.IntN(6) {
			id := random.IntN(80) // so some are retries, of this group or an earlier one
			w := [...]Write{emitting(need), emitting(need, need), refused, emitting()}[id%4]
			w.Request = chain.Request{ID: fmt.Sprint(id), Digest: chain.Hash{1}}
			w.Reply = func(_ *rules.View, events []rules.Event) error {
				answers[i] = ""
				for _, event := range events {
					answers[i] += fmt.Sprint(event.Head)
				}
				return nil
			}
			writes, ids = append(writes, w), append(ids, id)
		}
		settled(e)
		for i, err := range asOneGroup(t, e, writes...) {
			if earlier, again := first[ids[i]]; (err != nil) != (ids[i]%4 == 2) || (again && earlier != answers[i]) {
				t.Fatalf("request %d got %s, %v, and before it got %s", ids[i], answers[i], err, earlier)
			}
			first[ids[i]] = answers[i]
		}
	}
}
