package datasets

import (
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/foreign"
	"github.com/record/record/internal/rules/state"
)

// A Dataset is all the names that are known to mean one thing.
type Dataset string

type title struct {
	Name      foreign.Name
	Preferred bool // an alias event put it first
	Names     int
}

var (
	datasetOf = state.NewTable[Dataset]("dataset-of")
	titles    = state.NewTable[title]("dataset-title")
	names     = state.NewList[foreign.Name]("dataset-names")  // dataset, name
	called    = state.NewList[foreign.Name]("dataset-called") // what a person may type, name
	inUse     = state.NewTable[bool]("datasets")
	aliases   = state.NewTable[bool]("dataset-alias")
)

func nameKey(n foreign.Name) state.Key { return state.Long(n.Namespace + "\x00" + n.Name) }

// Any reports whether the ledger has a dataset or a run.
func Any(v *rules.View) bool {
	some, _ := inUse.Get(v.State, "")
	return some
}

// Of returns the dataset that a name means, whether or not the ledger knows of it.
func Of(v *rules.View, n foreign.Name) Dataset {
	key := nameKey(n)
	if d, known := datasetOf.Get(v.State, key); known {
		return d
	}
	return Dataset(key)
}

// Title returns the name that the dataset goes by.
func (d Dataset) Title(v *rules.View) foreign.Name {
	t, _ := titles.Get(v.State, state.Key(d))
	return t.Name
}

// Names lists all of the dataset's names, in order.
func (d Dataset) Names(v *rules.View) []foreign.Name {
	return slices.SortedFunc(names.Under(v.State, state.Key(d)), foreign.Name.Compare)
}

// Called lists the datasets with a name, or with a namespace and a name that / or : joins. One that
// has the text as its whole path stands alone.
func Called(v *rules.View, text string) (found []Dataset) {
	fitting := slices.SortedFunc(called.Under(v.State, state.Long(text)), foreign.Name.Compare)
	inFull := slices.ContainsFunc(fitting, func(n foreign.Name) bool { return n.Path() == text })
	seen := map[Dataset]bool{}
	for _, n := range fitting {
		if d := Of(v, n); !seen[d] && (!inFull || n.Path() == text) {
			found, seen[d] = append(found, d), true
		}
	}
	return found
}

// Aliased reports whether the ledger has been told of an alias.
func Aliased(v *rules.View, b foreign.DatasetAliased) bool {
	known, _ := aliases.Get(v.State, nameKey(b.Dataset)+nameKey(b.Alias))
	return known
}

func enrol(s *state.State, n foreign.Name) Dataset {
	key := nameKey(n)
	if d, known := datasetOf.Get(s, key); known {
		return d
	}
	inUse.Put(s, "", true)
	datasetOf.Put(s, key, Dataset(key))
	titles.Put(s, key, title{Name: n, Names: 1})
	names.Put(s, key+key, n)
	for _, text := range []string{n.Name, n.Path(), n.Namespace + ":" + n.Name} {
		called.Put(s, state.Long(text)+key, n)
	}
	return Dataset(key)
}

// join makes one dataset of two. The rows of the one with fewer names move, so each moves but rarely.
func join(s *state.State, b foreign.DatasetAliased) {
	aliases.Put(s, nameKey(b.Dataset)+nameKey(b.Alias), true)
	into, from := enrol(s, b.Dataset), enrol(s, b.Alias)
	kept, _ := titles.Get(s, state.Key(into))
	other, _ := titles.Get(s, state.Key(from))
	joined := title{Name: b.Dataset, Preferred: true, Names: kept.Names}
	for _, t := range []title{kept, other} {
		if t.Preferred && t.Name.Compare(joined.Name) < 0 {
			joined.Name = t.Name
		}
	}
	if into != from {
		if joined.Names += other.Names; other.Names > kept.Names {
			into, from = from, into
		}
		for _, n := range slices.Collect(names.Under(s, state.Key(from))) {
			datasetOf.Put(s, nameKey(n), into)
		}
		titles.Delete(s, state.Key(from))
		move(s, names, from, into)
		move(s, versions, from, into)
		move(s, declarations, from, into)
		move(s, timeline, from, into)
	}
	titles.Put(s, state.Key(into), joined)
}

func move[V any](s *state.State, list state.List[V], from, into Dataset) {
	var keys []state.Key
	var rows []V
	for key, row := range list.From(s, state.Key(from), "") {
		keys, rows = append(keys, key), append(rows, row)
	}
	for i, key := range keys {
		list.Delete(s, state.Key(from)+key)
		list.Put(s, state.Key(into)+key, rows[i])
	}
}
