package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/record/record/internal/text/amount"
	"github.com/record/record/internal/text/duration"
	"github.com/record/record/ledger"
	"github.com/record/record/lineage"
)

// durationValue is a flag for a time above zero. To the ledger, zero asks for the default.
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

// choiceValue is a flag for one of a few words, in any letter case.
type choiceValue struct {
	s       *string
	choices []string
}

func (choiceValue) Type() string     { return "string" }
func (v choiceValue) String() string { return *v.s }

func (v choiceValue) Set(text string) error {
	if *v.s = squeeze(text); *v.s == "md" {
		*v.s = "markdown"
	}
	if !slices.Contains(v.choices, *v.s) {
		return fmt.Errorf("choose from %s", listed(v.choices))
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

// amountValue is a flag for an exact decimal.
type amountValue struct{ a *ledger.Amount }

func (amountValue) Type() string     { return "amount" }
func (v amountValue) String() string { return string(*v.a) }

func (v amountValue) Set(text string) error {
	parsed, err := amount.Parse(text)
	*v.a = ledger.Amount(parsed)
	return err
}

// findingsValue is a flag for TEXT=EVIDENCE.
type findingsValue struct{ findings *[]ledger.Finding }

func (findingsValue) Type() string   { return "text=evidence" }
func (findingsValue) String() string { return "" }

// Set splits at the last = that is not inside a URL, so that both "n=5=a12" and a URL with a query
// read as they were meant. A finding without evidence is for the gate to judge.
func (v findingsValue) Set(text string) error {
	f := ledger.Finding{Text: text}
	at := strings.LastIndex(text, "=")
	word := strings.LastIndexAny(text[:max(at, 0)], " \t") + 1
	if url := strings.Index(text[word:], "://"); url >= 0 && strings.Contains(text[:word+url], "=") {
		at = strings.LastIndex(text[:word+url], "=")
	}
	if at >= 0 {
		f = ledger.Finding{Text: text[:at], Evidence: strings.TrimSpace(text[at+1:])}
	}
	if f.Text = strings.TrimSpace(f.Text); f.Text == "" {
		return errors.New("the finding says nothing; write TEXT=EVIDENCE")
	}
	*v.findings = append(*v.findings, f)
	return nil
}

// stepsValue is a flag for a number of edges to follow.
type stepsValue struct{ steps **int }

func (stepsValue) Type() string   { return "steps" }
func (stepsValue) String() string { return "" }

func (v stepsValue) Set(text string) error {
	n, err := strconv.Atoi(squeeze(text))
	if squeeze(text) == "all" {
		n = lineage.All
	} else if err != nil || n < 0 {
		return errors.New("give a whole number from 0, or all")
	}
	*v.steps = &n
	return nil
}

// atValue is a flag for a point in history.
type atValue struct{ req *ledger.LineageRequest }

func (atValue) Type() string   { return "seq|time" }
func (atValue) String() string { return "" }

func (v atValue) Set(text string) error {
	seq, err := strconv.ParseUint(squeeze(text), 10, 64)
	switch {
	case err == nil && seq == 0:
		return errors.New("events count from 1")
	case err == nil:
		v.req.AtSeq = seq
		return nil
	}
	if v.req.AtTime, err = parseTime(text); err != nil || v.req.AtTime.IsZero() {
		return errors.New("give an event's number, or a time with the year first, as in 2026-12-25T10:00:00Z")
	}
	return nil
}
