package cli

import (
	"cmp"
	"errors"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/duration"
)

const rowsOnScreen = 50

// tokenFlag adds --token. The function that it returns falls back on RECORD_TOKEN, which as the
// flag's default would show in the help.
func tokenFlag(command *cobra.Command) func() string {
	token := command.Flags().String("token", "", "the claim's token (default: RECORD_TOKEN)")
	return func() string { return cmp.Or(*token, os.Getenv("RECORD_TOKEN")) }
}

// needFlag adds --need, which falls back on RECORD_NEED.
func needFlag(command *cobra.Command) func() string {
	need := command.Flags().String("need", "", "the need's id (default: RECORD_NEED)")
	return func() string { return cmp.Or(*need, os.Getenv("RECORD_NEED")) }
}

// limitFlag adds --limit. A program gets the whole list unless it asks for less, since it would
// not see the hint that the list was cut.
func (a *app) limitFlag(command *cobra.Command) func() int {
	limit := command.Flags().Int("limit", 0, "the most rows to show, or 0 for all (default 50; all with --json)")
	return func() int {
		if a.json || command.Flags().Changed("limit") {
			return *limit
		}
		return rowsOnScreen
	}
}

func squeeze(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), "")) }

// durationValue is a flag for a time above zero. To the ledger, zero asks for the default.
type durationValue struct{ d *time.Duration }

func (durationValue) Type() string { return "duration" }
func (v durationValue) String() string {
	if *v.d == 0 {
		return ""
	}
	return v.d.String()
}

func (v durationValue) Set(text string) (err error) {
	*v.d, err = duration.Parse(text)
	return err
}

// countValue is a flag for a whole number above zero.
type countValue struct{ n *int }

func (countValue) Type() string     { return "int" }
func (v countValue) String() string { return strconv.Itoa(*v.n) }

func (v countValue) Set(text string) (err error) {
	if *v.n, err = strconv.Atoi(strings.TrimSpace(text)); err != nil || *v.n < 1 {
		return errors.New("give a whole number above zero")
	}
	return nil
}

// textValue is a flag whose presence means something, so that an empty shell variable cannot pass
// for its absence.
type textValue struct{ s *string }

func (textValue) Type() string     { return "string" }
func (v textValue) String() string { return *v.s }

func (v textValue) Set(text string) error {
	if *v.s = text; strings.TrimSpace(text) == "" {
		return errors.New("it is empty")
	}
	return nil
}

// timeValue is a flag for a moment.
type timeValue struct{ t *time.Time }

func (timeValue) Type() string     { return "time" }
func (v timeValue) String() string { return moment(*v.t) }

func (v timeValue) Set(text string) (err error) {
	*v.t, err = parseTime(text)
	return err
}

// parseTime reads the spellings of a time that can mean only one thing. Without a zone it is UTC.
func parseTime(text string) (time.Time, error) {
	text = strings.ToUpper(strings.Join(strings.Fields(text), " "))
	for _, date := range []string{"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2 Jan 2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006"} {
		for _, clock := range []string{"", "T15:04:05", " 15:04:05", "T15:04", " 15:04"} {
			for _, zone := range []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " UTC", " GMT"} {
				if t, err := time.Parse(date+clock+zone, text); err == nil {
					return t, nil
				}
			}
		}
	}
	return time.Time{}, errors.New("write the year first, as in 2026-12-25 or 2026-12-25T10:00:00Z, so that day and month cannot be mixed up")
}
