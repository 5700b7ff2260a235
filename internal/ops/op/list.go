package op

import (
	"iter"
	"reflect"

	"github.com/record/record/internal/rules"
)

// A List is the part of a list that a request's limit allowed.
type List[T any] struct {
	Items []T  `json:"items"`
	Cut   bool `json:"cut"` // there are more
	// Next, as the cursor of the same request, gives the items that the limit left out.
	Next string `json:"next,omitzero"`
}

func (List[T]) isList() {}

type anyList interface{ isList() }

// Lists reports whether the reply is a [List], and so whether the request has a Limit and a Cursor.
func (o Operation) Lists() bool { return o.Reply.Implements(reflect.TypeFor[anyList]()) }

// CheckLimit refuses a limit below zero.
func CheckLimit(limit int) error {
	if limit < 0 {
		return rules.Invalid("a limit cannot be below zero")
	}
	return nil
}

// Collect returns the start of a list, for a reply that holds it among other things. An operation whose
// whole reply is a list uses [Page].
func Collect[Row, T any](rows iter.Seq[Row], limit int, view func(Row) T) List[T] {
	var list List[T]
	for row := range rows {
		if list.Cut = limit > 0 && len(list.Items) == limit; list.Cut {
			break
		}
		list.Items = append(list.Items, view(row))
	}
	return list
}

// An ID is a request about one thing.
type ID struct {
	ID string `json:"id"`
}
