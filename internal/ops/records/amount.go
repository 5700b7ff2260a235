package records

import (
	"bytes"

	"github.com/go-json-experiment/json"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/text/amount"
)

// An Amount is an exact decimal of at least zero, such as "12.5". The empty Amount is none. JSON
// carries it as a string, which no reader rounds; a request may give a number too.
type Amount string

// UnmarshalJSON takes a string, or the digits of a number as they are written.
func (a *Amount) UnmarshalJSON(data []byte) error {
	if len(data) > 0 && bytes.ContainsAny(data[:1], "-0123456789") {
		*a = Amount(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(a))
}

func (a Amount) Parse(what string) (amount.Amount, error) {
	if a == "" {
		return "", nil
	}
	parsed, err := amount.Parse(string(a))
	if err != nil {
		return "", rules.Invalid("the %s %v", what, err)
	}
	return parsed, nil
}
