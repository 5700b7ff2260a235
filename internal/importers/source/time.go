package source

import (
	"strings"
	"time"
)

// Time reads an ISO 8601 time. One with no zone is taken as UTC.
func (p Place) Time(field, text string) (time.Time, error) {
	iso := strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1)
	for _, clock := range []string{"15:04:05", "15:04"} { // Java leaves out zero seconds
		for _, zone := range []string{"Z07:00", "Z0700", "Z07", ""} {
			if t, err := time.Parse("2006-01-02T"+clock+zone, iso); err == nil {
				return t.UTC(), nil
			}
		}
	}
	return time.Time{}, p.Errorf("%q is %.60q, which is not a time like 2026-05-29T10:00:00Z", field, text)
}
