package state

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var numbers = NewList[int]("numbers")

type mapBase map[string][]byte

func (b mapBase) Get(key string, use func([]byte)) error {
	if value, ok := b[key]; ok {
		use(value)
	}
	return nil
}

func (b mapBase) Scan(from, to string, yield func(string, []byte) bool) error {
	for _, key := range slices.Sorted(maps.Keys(b)) {
		if from <= key && key < to && !yield(key, b[key]) {
			break
		}
	}
	return nil
}

func (b mapBase) apply(changes Journal) (deleted int) {
	for key, value := range changes.Rows {
		if b[string(key)] = value; value == nil {
			delete(b, string(key))
			deleted++
		}
	}
	return deleted
}

func TestAStateBehavesAsAPlainMap(t *testing.T) {
	for seed := range uint64(8) {
		// Rare folds leave long runs of changed rows at the front of a list.
		compareWithAMap(t, rand.New(rand.NewPCG(seed, 2)), []int{1, 20}[seed%2])
	}
}

func compareWithAMap(t *testing.T, random *rand.Rand, foldOneIn int) {
	t.Helper()
	base, s := mapBase{}, New(nil)
	model, kept := map[Key]int{}, map[Key]int{}
	var sent Journal
	for step := range 4000 {
		key := Key(fmt.Sprint(random.IntN(150))[random.IntN(100)/99:])
		switch choice := random.IntN(21); {
		case choice < 3:
			*numbers.Edit(s, key) += step
			model[key] += step
		case choice < 9:
			numbers.Put(s, key, step)
			model[key] = step
		case choice < 15:
			numbers.Delete(s, key)
			delete(model, key)
		case choice < 17:
			s.Rollback(0)
			model = maps.Clone(kept)
		case choice < 19:
			s.Keep()
			kept = maps.Clone(model)
			if step%30 == 0 {
				s.Learn(0)
			}
		case choice < 20 || random.IntN(foldOneIn) > 0:
			if s.Pack(); step%2 == 0 {
				sent = append(sent, s.Drain()...)
			}
			kept = maps.Clone(model)
			wantFingerprint(t, s, base, model)
		default:
			if step%3 == 0 {
				sent = append(sent, s.Drain()...)
			}
			base.apply(sent)
			s.Shed(base)
			sent = nil
			kept = maps.Clone(model)
		}

		if random.IntN(4) > 0 {
			continue
		}
		var want []int
		prefix := key[:min(len(key), random.IntN(3))]
		for _, k := range slices.Sorted(maps.Keys(model)) {
			if strings.HasPrefix(string(k), string(prefix)) {
				want = append(want, model[k])
			}
		}
		got, found := numbers.Get(s, key)
		if peeked, there := numbers.Peek(s, key); *peeked != got || there != found || numbers.Any(s, prefix) != (len(want) > 0) {
			t.Fatalf("step %d: the ways to read %s differ", step, key)
		}
		if value, ok := model[key]; got != value || found != ok || !slices.Equal(slices.Collect(numbers.Under(s, prefix)), want) {
			t.Fatalf("step %d: the state and the map differ at %s", step, key)
		}
	}
}

func wantFingerprint(t *testing.T, s *State, base mapBase, model map[Key]int) {
	t.Helper()
	var got, want Fingerprint
	for key, value := range base {
		got.Add([]byte(key), value)
	}
	got.AddChanges(s)
	for key, n := range model {
		want.Add([]byte("numbers:"+key), binary.AppendVarint(nil, int64(n)))
	}
	if rows := got.Differences(&want); rows != 0 {
		t.Fatalf("the fingerprint differs from the map's in %d rows", rows)
	}
}

func TestAFingerprintTellsAnyChangeToItsRows(t *testing.T) {
	of := func(rows ...string) *Fingerprint {
		f := new(Fingerprint)
		for _, row := range rows {
			key, value, _ := strings.Cut(row, "=")
			f.Add([]byte(key), []byte(value))
		}
		return f
	}
	want := of("a=1", "b=2", "c=")
	if rows := of("c=", "b=2", "a=1").Differences(want); rows != 0 {
		t.Errorf("the same rows in another order differ in %d", rows)
	}
	for _, rows := range [][]string{{"a=1", "b=2"}, {"a=1", "b=2", "c=", "d="}, {"a=2", "b=1", "c="}, {"a=1", "b2=", "c="}, {"a=1", "b=2", "c=\x00"}} {
		if of(rows...).Differences(want) == 0 {
			t.Errorf("%q has the same fingerprint", rows)
		}
	}
}

func TestAJournalYieldsEachKeyOnceInOrderWithItsLastValue(t *testing.T) {
	random, s, want := rand.New(rand.NewPCG(3, 3)), New(nil), map[string]byte{}
	for i := range 5000 {
		key := strings.Repeat("shared start", random.IntN(3))
		for range random.IntN(11) {
			key += []string{"\x00", "\x00", "\xff"}[random.IntN(3)]
		}
		if i%2 == 0 {
			blobs.Put(s, Key(key), []byte{byte(i)})
			want["blobs:"+key] = byte(i)
		} else {
			numbers.Put(s, Key(key), i%64)
			want["numbers:"+key] = byte(2 * (i % 64))
		}
		s.Pack()
	}
	var keys []string
	for key, value := range s.Drain().Rows {
		if keys = append(keys, string(key)); value[len(value)-1] != want[string(key)] {
			t.Fatalf("%q has the value %x, and not its last", key, value)
		}
	}
	if !slices.Equal(keys, slices.Sorted(maps.Keys(want))) {
		t.Errorf("%d keys came for %d, or out of order", len(keys), len(want))
	}
}

func TestTheFilterHidesNoRowThatWasFolded(t *testing.T) {
	base, s := mapBase{}, New(nil)
	for round := range uint64(2) {
		for i := range uint64(rowsWorthAFilter + 1) {
			numbers.Put(s, Num(2*i+round)+"x", 1)
		}
		numbers.Delete(s, Num(0)+"x")
		if base.apply(s.Drain()) > 0 {
			t.Errorf("a row that the base never had is deleted in round %d", round)
		}
		s.Shed(base)
	}
	for i := range uint64(2 * rowsWorthAFilter) {
		_, found := numbers.Get(s, Num(i)+"x")
		if found != (i > 0) || s.baseLacksAll(numbers.number, Num(i)) != (i == 0) {
			t.Fatalf("row %d: found %v", i, found)
		}
	}
	numbers.Delete(s, Num(1)+"x")
	if deleted := base.apply(s.Drain()); deleted != 1 {
		t.Errorf("%d rows of the base are deleted, want 1", deleted)
	}
}

type countingBase struct {
	mapBase
	scanned *int
}

func (b countingBase) Scan(from, to string, yield func(string, []byte) bool) error {
	return b.mapBase.Scan(from, to, func(key string, value []byte) bool {
		*b.scanned++
		return yield(key, value)
	})
}

func TestDrainingAListDoesNotPassItsDeletedRowsAgainAndAgain(t *testing.T) {
	const length = 300
	base, s := countingBase{mapBase{}, new(int)}, New(nil)
	for i := range length {
		numbers.Put(s, Num(uint64(i)), i)
	}
	base.apply(s.Drain())
	s.Rebase(base)
	front := func() int {
		for first := range numbers.Under(s, "") {
			return first
		}
		return -1
	}
	for i := range length {
		if got := front(); got != i {
			t.Fatalf("the front is %d, want %d", got, i)
		}
		numbers.Delete(s, Num(uint64(i)))
	}
	if *base.scanned > 2*length {
		t.Errorf("%d rows were scanned to drain %d", *base.scanned, length)
	}
	if s.Rollback(0); front() != 0 {
		t.Errorf("after a rollback the front is %d", front())
	}
}

var blobs = NewTable[[]byte]("blobs")

func TestPackedRowsOfAnySizeComeBack(t *testing.T) {
	s := New(nil)
	sizes := []int{0, 1, firstChunk, fullChunk - 40, 3, 2 * fullChunk, 5, fullChunk}
	blob := func(i int) []byte { return slices.Repeat([]byte{byte(i)}, sizes[i]) }
	for i := range sizes {
		blobs.Put(s, Num(uint64(i)), blob(i))
		s.Pack()
	}
	blobs.Delete(s, Num(1))
	blobs.Put(s, "passing", nil)
	blobs.Delete(s, "passing")
	s.Pack()
	for i := range sizes {
		if got, found := blobs.Get(s, Num(uint64(i))); found != (i != 1) || found && !slices.Equal(got, blob(i)) {
			t.Errorf("row %d: found %v, %d bytes", i, found, len(got))
		}
	}
	if _, kept := blobs.in(s).packed.get("passing", hashOf("passing")); kept || s.PackedRows() != len(sizes)-1 {
		t.Errorf("%d rows are packed; the one that came and went is kept: %v", s.PackedRows(), kept)
	}
}

type failingBase struct{ mapBase }

func (failingBase) Get(string, func([]byte)) error { return errors.ErrUnsupported }

func TestAFailedReadIsRemembered(t *testing.T) {
	s := New(failingBase{})
	if _, found := numbers.Get(s, "1"); found || !errors.Is(s.Err(), errors.ErrUnsupported) {
		t.Errorf("found %v, error %v", found, s.Err())
	}
}

func TestAPanicIsRecoveredOnlyAfterAFailedRead(t *testing.T) {
	relyOnRow := func(base Base) (escaped any, err error) {
		defer func() { escaped = recover() }()
		s := New(base)
		defer s.RecoverFailedRead(&err)
		numbers.Get(s, "1")
		panic("no row")
	}
	if escaped, err := relyOnRow(failingBase{}); escaped != nil || !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("after a failed read: panic %v, error %v", escaped, err)
	}
	if escaped, err := relyOnRow(mapBase{}); escaped != "no row" || err != nil {
		t.Errorf("after a sound read: panic %v, error %v", escaped, err)
	}
}

func TestOnlyAPlainIDHasASeq(t *testing.T) {
	for id, want := range map[string]uint64{"n12": 12, "a1": 1, "n012": 0, "N12": 0, "n+1": 0, "n": 0, "": 0, "n 1": 0, "n99999999999999999999": 0} {
		if got := Seq(id); got != want {
			t.Errorf("Seq(%q) = %d, want %d", id, got, want)
		}
	}
}

func TestTheKeyOfALongTextIsFrozen(t *testing.T) {
	// The start of the BLAKE3 of "abc".
	if got := fmt.Sprintf("%x", Long("abc")); got != "6437b3ac38465133ffb63b75273a8db5" {
		t.Errorf("got %s", got)
	}
}
