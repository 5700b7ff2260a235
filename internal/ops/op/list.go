package op

import (
	"iter"
	"math"

	"github.com/record/record/internal/rules"
)

// A List is the part of a list that a request's limit allowed.
type List[T any] struct {
	Items []T  `json:"items"`
	Cut   bool `json:"cut"` // there are more
}

func CheckLimit(limit int) error {
	if limit < 0 {
		return rules.Invalid("a limit cannot be below zero")
	}
	return nil
}

// LookAhead returns the number of items to look for: one more than is wanted, to know if the list
// is cut. A limit of zero means all.
func LookAhead(limit int) int {
	if limit == 0 || limit == math.MaxInt {
		return math.MaxInt
	}
	return limit + 1
}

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
