// Package pulled has the rules for work, vetoes and lifts that come from another ledger. Each is known by
// the hash of the event that first recorded it, and carries that event's line.
package pulled

import (
	"strings"
	"unicode/utf8"

	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// largestPiece keeps a piece under the limit of a text, however it is escaped.
const largestPiece = 16 << 10

// A Line is an event of another ledger as it was stored there, in pieces.
type Line []string

// Cut makes a Line.
func Cut(text []byte) (line Line) {
	for len(text) > 0 {
		end := min(len(text), largestPiece)
		for back := 1; back < utf8.UTFMax && end < len(text) && !utf8.RuneStart(text[end]); back++ {
			end--
		}
		line, text = append(line, string(text[:end])), text[end:]
	}
	return line
}

// Head returns the seq and the hash that the line states.
func (l Line) Head() chain.Head {
	if len(l) == 0 {
		return chain.Head{}
	}
	link, _ := chain.ParseLink([]byte(l[0]))
	return link.Head
}

var travelling = rules.Book{Types: rules.ByName(
	rules.Type[work.ArtifactSubmitted](1), rules.Type[contest.ArtifactVetoed](1), rules.Type[contest.VetoLifted](1), rules.Type[contest.NeedResolved](1),
	rules.Type[custody.ArtifactRedacted](1),
)}

// Read holds the line against its hash, and returns its event.
func (l Line) Read() (e rules.Event, err error) {
	text := []byte(strings.Join(l, ""))
	if _, err = chain.CheckLine(text); err == nil {
		e.Event, err = chain.ParseLine(text)
	}
	if err == nil {
		e, err = travelling.Decode(e.Event)
	}
	if err == nil {
		err = rules.CheckName("actor", e.Actor)
	}
	if err != nil {
		return e, rules.Invalid("the line from the other ledger is not sound: %v", err)
	}
	return e, nil
}

// A First is the event that first recorded something, and the ledger that holds it.
type First struct {
	Ledger string `json:"ledger"`
	Line   Line   `json:"line"`
	// Via is the ledger that it was pulled from, if that is another. The name in Ledger is that one's word.
	Via string `json:"via,omitzero"`
}

var (
	known  = state.NewTable[string]("pulled")         // by hash
	latest = state.NewTable[chain.Head]("pulled-tip") // by ledger
)

// Find returns the artifact or the veto that an event of another ledger is recorded as.
func Find(v *rules.View, first chain.Hash) (string, bool) {
	return known.Get(v.State, state.Key(first[:]))
}

// Latest returns the last of a ledger's events that was pulled from that ledger itself.
func Latest(v *rules.View, ledger string) chain.Head {
	head, _ := latest.Get(v.State, state.Long(ledger))
	return head
}

// accept returns the event, and notes how far its ledger has been pulled.
func (f First) accept(c *rules.Context) (rules.Event, error) {
	name, ok := strings.CutPrefix(f.Ledger, "record/")
	if !ok || rules.CheckName("ledger id", name) != nil {
		return rules.Event{}, rules.Invalid("%.80q names no ledger", f.Ledger)
	}
	e, err := f.Line.Read()
	if err == nil && f.Via == "" && e.Seq > Latest(&c.View, f.Ledger).Seq {
		latest.Put(c.State, state.Long(f.Ledger), e.Head)
	}
	return e, err
}

// admit notes that the event is recorded as id, and returns it.
func (f First) admit(c *rules.Context, id string) (rules.Event, error) {
	e, err := f.accept(c)
	if err != nil {
		return e, err
	}
	if earlier, held := Find(&c.View, e.Hash); held {
		return e, rules.Refuse("duplicate", "event %d of %s is recorded already, as %s", e.Seq, f.Ledger, earlier)
	}
	known.Put(c.State, state.Key(e.Hash[:]), id)
	return e, nil
}
