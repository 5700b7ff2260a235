package duration

import (
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	const refused, day = 0, 24 * time.Hour
	for text, want := range map[string]time.Duration{
		"90s": 90 * time.Second, " 1H 30m": 90 * time.Minute, "7d": 7 * day, "1.5D": 36 * time.Hour, "1d 12h": 36 * time.Hour, "0d1s": time.Second,
		"": refused, "15": refused, "0": refused, "0d": refused, "d": refused, "-1m": refused, "-1d": refused, "1d-1h": refused,
		"1h1d": refused, "1d1d": refused, "1day": refused, "200000d": refused, "1M": refused, "1 M": refused, "1M2S": refused, "1H30M": refused, "500MS": time.Second / 2,
	} {
		if got, err := Parse(text); got != want || (err != nil) != (want == refused) {
			t.Errorf("%q gave %v, %v; want %v", text, got, err, want)
		}
	}
}
