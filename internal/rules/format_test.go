package rules_test

import (
	"errors"
	"testing"

	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
)

type part struct {
	Name string `json:"name"`
	Path string `json:"path" since:"2"`
}

type extras struct {
	Mode int `json:"mode"`
}

type grown struct {
	Path   string          `json:"path"`
	Parts  []part          `json:"parts"`
	ByName map[string]part `json:"by_name"`
	extras `since:"2"`
}

func (grown) EventType() string          { return "thing.grown" }
func (grown) Admit(*rules.Context) error { return nil }

type added struct{ grown }

func (added) EventType() string { return "thing.added" }

func TestWhatAFormatAddsIsUnknownBeforeIt(t *testing.T) {
	admit := func(*rules.Context, rules.Body) error { return nil }
	book := rules.Book{Before: admit, After: admit, Types: rules.ByName(
		rules.Type[rules.LedgerCreated](1), rules.Type[rules.LedgerUpgraded](1), rules.Type[grown](1), rules.Type[added](2),
	)}
	s := state.New(nil)
	apply := func(e chain.Event) error {
		e.Seq, e.Actor = rules.Head(s).Seq+1, "ana"
		decoded, err := book.Decode(e)
		if err != nil {
			t.Fatal(err)
		}
		return book.Apply(s, decoded)
	}
	grownWith := func(body string) chain.Event { return chain.Event{Type: "thing.grown", Body: []byte(body)} }
	newer := []chain.Event{
		{Type: "thing.added", Body: []byte(`{}`)},
		grownWith(`{"mode":0}`),
		grownWith(`{"m\u006fde":null}`),
		grownWith(`{"parts":[{},{"path":""}]}`),
		grownWith(`{"by_name":{"a":{"path":"b"}}}`),
	}

	if err := errors.Join(apply(event(created)), apply(grownWith(`{"path":"mode","parts":[{"name":"path"}],"by_name":{"path":{}}}`))); err != nil {
		t.Fatal(err)
	}
	for _, e := range newer {
		if err := apply(e); !errors.Is(err, chain.ErrNewer) {
			t.Errorf("under format 1, %s %s gave %v", e.Type, e.Body, err)
		}
	}
	for _, e := range append([]chain.Event{event(rules.LedgerUpgraded{Format: 2})}, newer...) {
		if err := apply(e); err != nil {
			t.Errorf("under format 2, %s %s gave %v", e.Type, e.Body, err)
		}
	}
}
