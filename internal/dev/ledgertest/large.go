package ledgertest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/storage"
	"github.com/record/record/internal/storage/folder"
	"github.com/record/record/ledger"
)

// Large returns the folder of a ledger of about that many events, for benchmarks. A tenth of them
// post needs that stay open. The rest post, claim and fulfil needs, with lineage ten results deep.
// The chain is written directly, so no object is stored and nothing is indexed yet.
func Large(t testing.TB, events int) string {
	t.Helper()
	return large(t, t.TempDir(), events, false, func(need string) artifact.Content {
		digest := work.HashToken("result of " + need)
		return artifact.Content{Digest: digest, SHA256: digest, Size: 1024}
	})
}

// LargeWithObjects is Large for a ledger that verifies. Its artifacts share a hundred stored objects.
func LargeWithObjects(t testing.TB, events int) string { return largeWithObjects(t, events, false) }

// LargeSigned is LargeWithObjects with a signature on every event.
func LargeSigned(t testing.TB, events int) string { return largeWithObjects(t, events, true) }

func largeWithObjects(t testing.TB, events int, signed bool) string {
	t.Helper()
	dir := t.TempDir()
	var stored [100]artifact.Content
	return large(t, dir, events, signed, func(need string) artifact.Content {
		i := state.Seq(need) % uint64(len(stored))
		if stored[i].Size == 0 {
			store := folder.NewObjects(filepath.Join(dir, "objects"))
			object, err := store.Stage(t.Context(), strings.NewReader(fmt.Sprintf("%01024d", i)))
			Check(t, err)
			Check(t, store.Keep(t.Context(), rules.Format, []storage.Staged{object}))
			stored[i] = object.Content()
		}
		return stored[i]
	})
}

func large(t testing.TB, dir string, events int, signed bool, resultOf func(need string) artifact.Content) string {
	t.Helper()
	key := NewKey(t)
	l, err := ledger.Init(t.Context(), dir, ledger.Settings{}, ledger.Options{SigningKey: key.File})
	Check(t, err)
	format := chain.FormatLine
	if signed {
		t.Setenv("RECORD_CONFIG", t.TempDir())
		root, err := l.InitTrust(t.Context())
		Check(t, err)
		identity, err := l.Identity(t.Context())
		Check(t, err)
		format = func(e *chain.Event) ([]byte, error) {
			e.Actor, e.Voice, e.Signer = root.Name+"/"+e.Actor, root.Name, key.Public
			return chain.SignLine(e, identity.ID, key.Private)
		}
	}
	Check(t, l.Close())
	Check(t, os.RemoveAll(filepath.Join(dir, "index")))
	turn, err := folder.NewLog(l.Location(), folder.Options{}).Begin(t.Context())
	Check(t, err)
	defer func() { Check(t, turn.End()) }()

	head, now, random := turn.Head(), time.Now().Add(-time.Duration(events)*time.Millisecond), rand.New(rand.NewPCG(1, 1))
	var lines []byte
	emit := func(letter byte, body rules.Body) string {
		encoded, err := json.Marshal(body)
		Check(t, err)
		now = now.Add(time.Millisecond)
		e := chain.Event{Time: now, Actor: fmt.Sprint("worker", head.Seq/10%50), Type: body.EventType(), Body: encoded}
		e.Seq, e.Prev = head.Seq+1, head.Hash
		line, err := format(&e)
		Check(t, err)
		lines, head = append(lines, line...), e.Head
		return state.MakeID(letter, head.Seq)
	}
	post := func() string {
		topic := []string{"fibre", "membrane", "tension", "lattice", "protein", "ligand", "solvent"}[random.IntN(7)]
		return emit('n', work.NeedPosted{
			Kind: fmt.Sprint("kind", random.IntN(8)), Subject: fmt.Sprintf("measure %s sample %d", topic, random.IntN(events)),
			Urgency: 1 + random.IntN(5), Attempts: 3,
		})
	}
	var parents []string
	for cycle := 0; head.Seq < uint64(events); cycle++ {
		if cycle%3 == 0 {
			post()
		}
		if cycle%10 == 0 {
			parents = nil
		}
		need := post()
		token := work.HashToken(need)
		claim := emit('c', work.ClaimGranted{Need: need, TokenHash: token, Expires: rules.At(now.Add(time.Minute))})
		parents = []string{emit('a', work.ArtifactSubmitted{Status: work.Accepted, Record: artifact.Record{
			Need: need, Claim: claim, TokenHash: token, Name: "result.json", Parents: parents,
			Content: resultOf(need),
		}})}
		if len(lines) > 1<<20 || head.Seq >= uint64(events) {
			Check(t, turn.Append(t.Context(), lines))
			lines = lines[:0]
		}
	}
	return l.Location()
}
