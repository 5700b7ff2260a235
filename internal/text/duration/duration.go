// Package duration reads lengths of time as people write them, in flags and in files alike.
package duration

import (
	"cmp"
	"errors"
	"math"
	"strings"
	"time"
)

var errNoDuration = errors.New("give a time above zero, such as 90s, 15m, 2h or 7d")

// Parse reads a time above zero in Go's units or in days, whatever its spacing and letter case.
func Parse(text string) (time.Duration, error) {
	days, rest, found := strings.Cut(strings.ToLower(strings.Join(strings.Fields(text), "")), "d")
	if !found {
		days, rest = "0", days
	}
	// Go has no unit for days, so they are read as hours and then multiplied.
	d, daysErr := time.ParseDuration(days + "h")
	more, restErr := time.ParseDuration(cmp.Or(rest, "0"))
	if daysErr != nil || restErr != nil || strings.ContainsAny(days, "-hms") || more < 0 || d > (math.MaxInt64-more)/24 || 24*d+more == 0 {
		return 0, errNoDuration
	}
	return 24*d + more, nil
}
