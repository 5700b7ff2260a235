package state

import (
	"math/rand"
	"reflect"
	"testing"
	"testing/quick"
	"time"
	"unsafe"
)

type Inner struct {
	Digest [32]byte
	Words  []string
}

type sample struct {
	Inner
	Flag    bool
	Count   int
	Seq     uint64
	Score   float64
	Text    string
	Bytes   []byte
	Maybe   *Inner
	Many    []Inner
	Lookups map[string]Inner
}

var sampleLayout = layoutOf(reflect.TypeFor[sample](), 0)

func encode(row sample) []byte {
	flat := sampleLayout.appendRow(nil, unsafe.Pointer(&row))
	if string(flat) != string(appendRow(nil, reflect.ValueOf(&row).Elem())) {
		panic("a row has other bytes within a list than by itself")
	}
	return flat
}

func decode(data []byte) (row sample, err error) {
	err = sampleLayout.decodeRow(data, unsafe.Pointer(&row))
	return row, err
}

func TestARowComesBackExactlyAndAlwaysHasTheSameBytes(t *testing.T) {
	survives := func(row sample) bool {
		back, err := decode(encode(row))
		return err == nil && reflect.DeepEqual(back, row) && string(encode(back)) == string(encode(row))
	}
	if err := quick.Check(survives, &quick.Config{MaxCount: 50, Rand: rand.New(rand.NewSource(1))}); err != nil {
		t.Error(err)
	}
	for _, row := range []sample{{}, {Bytes: []byte{}, Many: []Inner{}, Lookups: map[string]Inner{}, Maybe: &Inner{}}} {
		if !survives(row) {
			t.Errorf("%#v changed", row)
		}
	}
}

func TestARowThatIsCutOrPaddedIsRefused(t *testing.T) {
	whole := encode(sample{Text: "text", Many: []Inner{{Words: []string{"word"}}}, Lookups: map[string]Inner{"key": {}}})
	for size := range len(whole) {
		if _, err := decode(whole[:size]); err == nil {
			t.Errorf("%d of %d bytes were read as a row", size, len(whole))
		}
	}
	if _, err := decode(append(whole, 0)); err == nil {
		t.Error("a byte too many went unnoticed")
	}
}

func FuzzDecodeRow(f *testing.F) {
	f.Add(encode(sample{Text: "text", Maybe: &Inner{}, Lookups: map[string]Inner{"key": {Words: []string{"word"}}}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		row, err := decode(data)
		if err != nil {
			return
		}
		if again, err := decode(encode(row)); err != nil || string(encode(again)) != string(encode(row)) {
			t.Errorf("%+v does not come back: %v", row, err)
		}
	})
}

func TestAChangedRowTypeHasAnotherShape(t *testing.T) {
	seen := map[string]bool{}
	for _, row := range []any{struct{ A, B int }{}, struct{ B, A int }{}, struct{ A int }{}, struct{ A uint }{}, struct{ A []int }{}, [16]byte{}, [32]byte{}} {
		shape := string(appendShape(nil, reflect.TypeOf(row)))
		if seen[shape] {
			t.Errorf("%T has the shape of another type", row)
		}
		seen[shape] = true
	}
}

func TestARowTypeThatWouldLoseDataIsRefused(t *testing.T) {
	for _, row := range []any{time.Time{}, []any{}, map[int]int{}, []struct{}{}} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("%T was taken", row)
				}
			}()
			appendShape(nil, reflect.TypeOf(row))
		}()
	}
}
