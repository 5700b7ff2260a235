package param

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/text/amount"
	"github.com/record/record/internal/text/date"
	"github.com/record/record/internal/text/duration"
	"github.com/record/record/ledger"
)

// Duration is a flag for a time above zero. To the ledger, zero asks for the default.
func Duration(d *time.Duration) pflag.Value { return durationValue{d} }

type durationValue struct{ d *time.Duration }

func (durationValue) Type() string { return "duration" }
func (v durationValue) String() string {
	if *v.d == 0 {
		return ""
	}
	text := v.d.String()
	for _, zero := range []string{"m0s", "h0m"} {
		if strings.HasSuffix(text, zero) {
			text = text[:len(text)-2]
		}
	}
	return text
}

func (v durationValue) Set(text string) (err error) {
	*v.d, err = duration.Parse(text)
	return err
}

// Backoff is a flag for a range of times, such as 10s..1h, or for one time.
func Backoff(b **ledger.Backoff) pflag.Value { return backoffValue{b} }

type backoffValue struct{ b **ledger.Backoff }

func (backoffValue) Type() string { return "range" }
func (v backoffValue) String() string {
	if *v.b == nil {
		return ""
	}
	return Duration(&(*v.b).First).String() + ".." + Duration(&(*v.b).Longest).String()
}

func (v backoffValue) Set(text string) error {
	first, longest, isRange := strings.Cut(text, "..")
	if !isRange {
		longest = first
	}
	b := new(ledger.Backoff)
	// In 10s...1h, the third dot would be read as a decimal point.
	if Duration(&b.First).Set(first) != nil || Duration(&b.Longest).Set(longest) != nil || strings.HasPrefix(longest, ".") || b.Longest < b.First {
		return errors.New("give the first rest and the longest, as in 10s..1h, or one time for a rest that does not grow")
	}
	*v.b = b
	return nil
}

// Count is a flag for a whole number above zero.
func Count(n *int) pflag.Value { return countValue{n} }

type countValue struct{ n *int }

func (countValue) Type() string     { return "int" }
func (v countValue) String() string { return strconv.Itoa(*v.n) }

func (v countValue) Set(text string) (err error) {
	if *v.n, err = strconv.Atoi(strings.TrimSpace(text)); err != nil || *v.n < 1 {
		return errors.New("give a whole number above zero")
	}
	return nil
}

// Text is a flag whose presence means something, so that an empty shell variable cannot pass
// for its absence.
func Text(s *string) pflag.Value { return textValue{s} }

type textValue struct{ s *string }

func (textValue) Type() string     { return "string" }
func (v textValue) String() string { return *v.s }

func (v textValue) Set(text string) error {
	if *v.s = text; strings.TrimSpace(text) == "" {
		return errors.New("it is empty")
	}
	return nil
}

// Choice is a flag for one of a few words, in any letter case.
func Choice(s *string, choices []string) pflag.Value { return choiceValue{s, choices} }

type choiceValue struct {
	s       *string
	choices []string
}

func (choiceValue) Type() string     { return "string" }
func (v choiceValue) String() string { return *v.s }

func (v choiceValue) Set(text string) error {
	if *v.s = app.Squeeze(text); *v.s == "md" {
		*v.s = "markdown"
	}
	if !slices.Contains(v.choices, *v.s) {
		return fmt.Errorf("choose from %s", app.Listed(v.choices))
	}
	return nil
}

// Time is a flag for a moment.
func Time(t *time.Time) pflag.Value { return timeValue{t} }

type timeValue struct{ t *time.Time }

func (timeValue) Type() string     { return "time" }
func (v timeValue) String() string { return app.Moment(*v.t) }

func (v timeValue) Set(text string) (err error) {
	*v.t, err = date.Parse(text)
	return err
}

// Amount is a flag for an exact decimal.
func Amount(a *ledger.Amount) pflag.Value { return amountValue{a} }

type amountValue struct{ a *ledger.Amount }

func (amountValue) Type() string     { return "amount" }
func (v amountValue) String() string { return string(*v.a) }

func (v amountValue) Set(text string) error {
	parsed, err := amount.Parse(text)
	*v.a = ledger.Amount(parsed)
	return err
}
