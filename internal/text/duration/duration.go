// Package duration reads lengths of time as people write them, in flags and in files alike.
package duration

import (
	"cmp"
	"errors"
	"math"
	"strings"
	"time"
)

var (
	errNoDuration = errors.New("give a time above zero with its unit, such as 90s, 15m, 2h or 7d")
	errCapitalM   = errors.New("a capital M can mean minutes or months; write minutes as in 1m, and months in days, as in 30d")
)

// Parse reads a time above zero in Go's units or in days, whatever its spacing. The case of a
// letter matters only where it can change the meaning.
func Parse(text string) (time.Duration, error) {
	text = strings.Join(strings.Fields(text), "")
	days, rest, found := strings.Cut(strings.ToLower(text), "d")
	if !found {
		days, rest = "0", days
	}
	// Go has no unit for days, so they are read as hours and then multiplied.
	d, daysErr := time.ParseDuration(days + "h")
	more, restErr := time.ParseDuration(cmp.Or(rest, "0"))
	if daysErr != nil || restErr != nil || strings.ContainsAny(days, "-hms") || more < 0 || d > (math.MaxInt64-more)/24 || 24*d+more == 0 {
		return 0, errNoDuration
	}
	if strings.Contains(strings.NewReplacer("MS", "", "Ms", "").Replace(text), "M") {
		return 0, errCapitalM
	}
	return 24*d + more, nil
}
