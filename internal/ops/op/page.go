package op

import (
	"context"
	"encoding/base64"
	"errors"
	"hash/crc32"
	"iter"
	"reflect"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/text/apijson"
)

// A Window is the part of a list that a request asks for with its members Limit and Cursor.
//
// Each row of a list has a place, a key that rises along the list. A cursor is the place of the last
// row given, so rows that come or go before it shift nothing.
type Window struct {
	Limit int       // zero means all
	After state.Key // empty at the start of the list

	ctx       context.Context
	operation string
	request   any
	sink      Sink
	most      int // items, past which the read gives up with errLong
}

// A Sink takes the items of a list as they are read, so that the list is never whole in memory.
type Sink interface {
	// Start drops the items so far, as a read may be repeated.
	Start()
	Add(item any) error
}

type sinkKey struct{}

// WithSink returns a context for one operation. If that starts the sink, its reply has no items.
func WithSink(ctx context.Context, sink Sink) context.Context {
	return context.WithValue(ctx, sinkKey{}, sink)
}

// A list of more items than this goes to a sink from a snapshot of its own, where it holds up no writer.
const longList = 1000

var errLong = errors.New("the list is long")

// WindowOf reads the window of a request for a list.
func WindowOf(ctx context.Context, operation string, request any) (Window, error) {
	w, members := Window{ctx: ctx, operation: operation, request: request}, reflect.ValueOf(request)
	w.sink, _ = ctx.Value(sinkKey{}).(Sink)
	w.Limit = int(members.FieldByName("Limit").Int())
	if cursor := members.FieldByName("Cursor").String(); cursor != "" {
		decoded, _ := base64.RawURLEncoding.DecodeString(cursor)
		w.After = state.Key(decoded[:max(len(decoded)-crc32.Size, 0)])
		if w.After == "" || w.CursorAt(w.After) != cursor {
			return w, rules.Invalid("%.40q is no cursor of this list; give the next of the page before, and change nothing else in the request but its limit", cursor)
		}
	}
	return w, CheckLimit(w.Limit)
}

// CursorAt returns the cursor of the rows after a place. Its checksum covers the request, since in
// another list it would skip rows unnoticed.
func (w Window) CursorAt(place state.Key) string {
	question := reflect.New(reflect.TypeOf(w.request)).Elem()
	question.Set(reflect.ValueOf(w.request))
	question.FieldByName("Limit").SetZero()
	question.FieldByName("Cursor").SetZero()
	encoded, _ := apijson.Marshal([]any{w.operation, question.Interface(), []byte(place)}) // text that is not UTF-8 only weakens the check
	sum := crc32.NewIEEE()
	_, _ = sum.Write(encoded)
	return base64.RawURLEncoding.EncodeToString(sum.Sum([]byte(place)))
}

// Whole returns the window for a list that its operation still changes once it is read.
func (w Window) Whole() Window {
	w.sink = nil
	return w
}

// Page returns the rows in a window. It passes over those before it, so rows need not start there,
// though a long list should.
func Page[Row, T any](w Window, rows iter.Seq[Row], place func(Row) state.Key, view func(Row) T) (list List[T], err error) {
	if w.sink != nil {
		w.sink.Start()
	}
	var last Row
	count := 0
	for row := range rows {
		switch {
		case count == 0 && w.After != "" && place(row) <= w.After:
			continue
		case w.Limit > 0 && count == w.Limit:
			list.Cut, list.Next = true, w.CursorAt(place(last))
			return list, nil
		case w.sink == nil:
			list.Items = append(list.Items, view(row))
		case w.most > 0 && count == w.most:
			return list, errLong
		default:
			err = w.sink.Add(view(row))
		}
		if last, count = row, count+1; err == nil && count%longList == 0 {
			err = w.ctx.Err()
		}
		if err != nil {
			return list, err
		}
	}
	return list, nil
}

// OldestFirst is the place of an id in a list in the order of the chain.
func OldestFirst(id string) state.Key { return state.Num(state.Seq(id)) }

// NewestFirst is its place in the reverse order.
func NewestFirst(id string) state.Key { return state.Num(^state.Seq(id)) }

// Itself is the view of a row that is shown as it is.
func Itself[T any](row T) T { return row }
