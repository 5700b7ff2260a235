package state

import (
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

func TestAStateBehavesAsAPlainMap(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	base := mapBase{}
	s := New(base)
	model, kept := map[Key]int{}, map[Key]int{}
	for step := range 5000 {
		key := Key(fmt.Sprint(random.IntN(60)))
		switch choice := random.IntN(20); {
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
			if step%3 == 0 {
				s.Learn()
			}
		default:
			_ = s.NetChanges(func(key string, value []byte) error {
				if base[key] = value; value == nil {
					delete(base, key)
				}
				return nil
			})
			s.Folded(base)
			kept = maps.Clone(model)
		}

		var want []int
		for _, k := range slices.Sorted(maps.Keys(model)) {
			if strings.HasPrefix(string(k), string(key[:1])) {
				want = append(want, model[k])
			}
		}
		got, found := numbers.Get(s, key)
		if value, ok := model[key]; got != value || found != ok || !slices.Equal(slices.Collect(numbers.Under(s, key[:1])), want) {
			t.Fatalf("step %d: the state and the map differ at %s", step, key)
		}
	}
}

func TestTheFilterHidesNoRowThatWasFolded(t *testing.T) {
	base, s := mapBase{}, New(nil)
	for round := range uint64(2) {
		for i := range uint64(rowsWorthAFilter) {
			numbers.Put(s, Num(2*i+round)+"x", 1)
		}
		numbers.Delete(s, Num(0)+"x")
		_ = s.NetChanges(func(key string, value []byte) error {
			if base[key] = value; value == nil {
				t.Errorf("a row that the base never had is deleted in round %d", round)
			}
			return nil
		})
		s.Folded(base)
	}
	for i := range uint64(2 * rowsWorthAFilter) {
		_, found := numbers.Get(s, Num(i)+"x")
		if found != (i > 0) || s.baseLacksAll(numbers.prefix+string(Num(i))) != (i == 0) {
			t.Fatalf("row %d: found %v", i, found)
		}
	}
	numbers.Delete(s, Num(1)+"x")
	deleted := 0
	_ = s.NetChanges(func(string, []byte) error { deleted++; return nil })
	if deleted != 1 {
		t.Errorf("%d rows of the base are deleted, want 1", deleted)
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

func TestOnlyAPlainIDHasASeq(t *testing.T) {
	for id, want := range map[string]uint64{"n12": 12, "a1": 1, "n012": 0, "N12": 0, "n+1": 0, "n": 0, "": 0, "n1 ": 0, "n99999999999999999999": 0} {
		if got := Seq(id); got != want {
			t.Errorf("Seq(%q) = %d, want %d", id, got, want)
		}
	}
}
