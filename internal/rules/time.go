package rules

import (
	"time"

	"github.com/record/record/chain"
	"github.com/record/record/internal/rules/state"
)

// A Time is milliseconds since 1970, written as the chain writes times. Zero means none.
type Time int64

// At converts a time. The zero time.Time gives zero.
func At(t time.Time) Time {
	if t.IsZero() {
		return 0
	}
	return Time(t.UnixMilli())
}

// Std is the reverse of At.
func (t Time) Std() time.Time {
	if t == 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(t)).UTC()
}

// Add returns t+d.
func (t Time) Add(d time.Duration) Time { return t + Time(d.Milliseconds()) }

// Sub returns t-earlier.
func (t Time) Sub(earlier Time) time.Duration { return t.Std().Sub(earlier.Std()) }

// Key sorts as the time does.
func (t Time) Key() state.Key { return state.Num(uint64(t) + 1<<63) }

// TimeOfKey reads the time that a key starts with.
func TimeOfKey(k state.Key) Time { return Time(k.Num(0) - 1<<63) }

func (t Time) String() string { return time.UnixMilli(int64(t)).UTC().Format(chain.TimeLayout) }

// MarshalText implements encoding.TextMarshaler.
func (t Time) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *Time) UnmarshalText(text []byte) error {
	parsed, err := chain.ParseTime(string(text))
	*t = Time(parsed.UnixMilli())
	return err
}
