package apijson_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/record/record/internal/text/apijson"
)

func TestDurationsAreReadAsOnTheCommandLine(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"15m": 15 * time.Minute, "1d": 24 * time.Hour, "1d 12H": 36 * time.Hour, "0s": 0, "-1m0s": -time.Minute,
	} {
		got := time.Nanosecond
		if err := apijson.Unmarshal([]byte(strconv.Quote(text)), &got); err != nil || got != want {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
	if err := apijson.Unmarshal([]byte(`"1M"`), new(time.Duration)); err == nil || !strings.Contains(err.Error(), "minutes or months") {
		t.Errorf("1M gave %v", err)
	}
	for _, text := range []string{"", "15", "soon", "-1d", "999999999d"} {
		if err := apijson.Unmarshal([]byte(strconv.Quote(text)), new(time.Duration)); err == nil || !strings.Contains(err.Error(), "such as 90s") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
