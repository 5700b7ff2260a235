// Package amount is exact decimal arithmetic for budgets.
package amount

import (
	"cmp"
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"sync"
)

// Digits is the most digits that an amount may be written with, on each side of its point.
const Digits = 30

// An Amount is a decimal of at least zero in its one spelling: no sign, no exponent and no zero that
// could be left out. The empty Amount was never stated, and counts as zero.
type Amount string

// Zero is a stated zero.
const Zero Amount = "0"

// The bounds keep a short text from asking for a huge number.
var spelling = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\+?([0-9]{1,99}(\.[0-9]{0,99})?|\.[0-9]{1,99})([eE][+-]?[0-9]{1,2})?$`)
})

// Parse reads a decimal as people and programs write it, such as 12.50 or 1.5e-05. It never rounds.
func Parse(text string) (Amount, error) {
	text = strings.TrimSpace(text)
	if strings.Contains(text, ",") {
		return "", fmt.Errorf("%.40q has a comma, which could mark thousands or decimals; write it like 1500 or 1.5", text)
	}
	if !spelling().MatchString(text) {
		return "", fmt.Errorf("%.40q is no amount; write a number of at least zero, like 1500 or 1.5", text)
	}
	exact := Amount(text).rat()
	a := format(exact)
	if whole, _, _ := strings.Cut(string(a), "."); len(whole) > Digits || a.rat().Cmp(exact) != 0 {
		return "", fmt.Errorf("%.40q has more than %d digits on one side of its point", text, Digits)
	}
	return a, nil
}

// Valid reports whether a is empty, or is what Parse makes of it.
func (a Amount) Valid() bool {
	if a == "" {
		return true
	}
	parsed, err := Parse(string(a))
	return err == nil && parsed == a
}

// IsPositive reports whether a is above zero.
func (a Amount) IsPositive() bool { return a != "" && a != Zero }

// Plus returns a+b.
func (a Amount) Plus(b Amount) Amount { return format(new(big.Rat).Add(a.rat(), b.rat())) }

// Minus returns a-b, or zero if b is the larger.
func (a Amount) Minus(b Amount) Amount {
	if !a.Above(b) {
		return Zero
	}
	return format(new(big.Rat).Sub(a.rat(), b.rat()))
}

// Above reports whether a is more than b.
func (a Amount) Above(b Amount) bool { return a.rat().Cmp(b.rat()) > 0 }

// Max returns the larger of two amounts. It is unstated only if both are.
func Max(a, b Amount) Amount {
	if a == "" || b.Above(a) {
		return b
	}
	return a
}

func (a Amount) String() string { return string(cmp.Or(a, Zero)) }

func (a Amount) rat() *big.Rat {
	if r, ok := new(big.Rat).SetString(string(a)); ok {
		return r
	}
	return new(big.Rat)
}

func format(r *big.Rat) Amount {
	if r.IsInt() {
		return Amount(r.Num().String())
	}
	return Amount(strings.TrimSuffix(strings.TrimRight(r.FloatString(Digits), "0"), "."))
}
