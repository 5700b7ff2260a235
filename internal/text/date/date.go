// Package date reads moments as people and programs write them.
package date

import (
	"errors"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/relvacode/iso8601"
)

// days are the spellings that can mean only one day. Libraries that guess at more of them also read
// 30 February, an unknown zone or a slip of the hand as some other moment.
var days = []string{"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2 Jan 2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006"}

var isoZone = strings.NewReplacer(" UTC", "Z", " GMT", "Z", " Z", "Z", "-00:00", "Z", " +", "+", " -", "-")

// Java and RFC 9557 name the zone in brackets after an offset, which says enough.
var namedZone = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(.*:.*(?:[Zz]|[+-]\d\d(?::?\d\d)?))(?:\[[^\[\]]+\])+\s*$`)
})

// Parse reads a day, and the ISO 8601 time and zone that may follow it. Without a zone it is UTC.
func Parse(text string) (time.Time, error) {
	// Programs mostly write this form.
	if t, err := time.Parse("2006-01-02T15:04:05Z", text); err == nil {
		return t, nil
	}
	if strings.Contains(text, "[") {
		text = namedZone().ReplaceAllString(text, "$1")
	}
	day, clock := strings.ToUpper(strings.Join(strings.Fields(text), " ")), "00:00"
	if end := strings.LastIndexAny(day[:strings.IndexByte(day, ':')+1], "T "); end >= 0 {
		day, clock = day[:end], day[end+1:]
	}
	for _, layout := range days {
		if t, err := time.Parse(layout, day); err == nil {
			if t, err = iso8601.ParseString(t.Format("2006-01-02T") + isoZone.Replace(clock)); err != nil {
				return time.Time{}, errors.New("write the time of day and its zone as in 10:00:00Z or 10:00+01:00")
			}
			return t.UTC(), nil
		}
	}
	return time.Time{}, errors.New("write a day of the calendar with the year first, as in 2026-12-25 or 2026-12-25T10:00:00Z, so that day and month cannot be mixed up")
}
