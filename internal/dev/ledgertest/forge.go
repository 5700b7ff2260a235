package ledgertest

import (
	"github.com/go-json-experiment/json"

	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/storage/folder"
)

// Forge appends one change past the rules, as an insider could: well hashed and well linked.
func (l *Ledger) Forge(bodies ...rules.Body) {
	l.t.Helper()
	events := make([]chain.Event, len(bodies))
	for i, body := range bodies {
		encoded, err := json.Marshal(body)
		Check(l.t, err)
		events[i] = chain.Event{Type: body.EventType(), Body: encoded}
	}
	l.ForgeEvents(events...)
}

// ForgeEvents is Forge for events that no body type can express. It fills in the link, the time,
// the marks of one change, and the actor if there is none.
func (l *Ledger) ForgeEvents(events ...chain.Event) {
	l.t.Helper()
	l.ForgeLines(chain.FormatLine, events...)
}

// ForgeLines is ForgeEvents with another way to make each line, such as one that signs it.
func (l *Ledger) ForgeLines(format func(*chain.Event) ([]byte, error), events ...chain.Event) {
	l.t.Helper()
	turn, err := folder.NewLog(l.Location(), folder.Options{}).Begin(l.t.Context())
	Check(l.t, err)
	defer func() { Check(l.t, turn.End()) }()
	head := turn.Head()
	var lines []byte
	for i, e := range events {
		if e.Actor == "" {
			e.Actor = l.Actor()
		}
		e.Seq, e.Prev, e.Time, e.More = head.Seq+1, head.Hash, l.Clock.Now(), i+1 < len(events)
		line, err := format(&e)
		Check(l.t, err)
		lines, head = append(lines, line...), e.Head
	}
	Check(l.t, turn.Append(l.t.Context(), lines))
}
