package audit

import (
	"errors"
	"strconv"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/text/date"
	"github.com/record/record/ledger"
	"github.com/record/record/lineage"
)

// stepsValue is a flag for a number of edges to follow.
type stepsValue struct{ steps **int }

func (stepsValue) Type() string { return "steps" }

func (stepsValue) String() string { return "" }

func (v stepsValue) Set(text string) error {
	n, err := strconv.Atoi(app.Squeeze(text))
	if app.Squeeze(text) == "all" {
		n = lineage.All
	} else if err != nil || n < 0 {
		return errors.New("give a whole number from 0, or all")
	}
	*v.steps = &n
	return nil
}

// atValue is a flag for a point in history.
type atValue struct{ req *ledger.LineageRequest }

func (atValue) Type() string { return "seq|time" }

func (atValue) String() string { return "" }

func (v atValue) Set(text string) error {
	seq, err := strconv.ParseUint(app.Squeeze(text), 10, 64)
	switch {
	case err == nil && seq == 0:
		return errors.New("events count from 1")
	case err == nil:
		v.req.AtSeq = seq
		return nil
	}
	if v.req.AtTime, err = date.Parse(text); err != nil || v.req.AtTime.IsZero() {
		return errors.New("give an event's number, or a time with the year first, as in 2026-12-25T10:00:00Z")
	}
	return nil
}

// widthValue is a flag for the width of a picture.
type widthValue struct{ width *lineage.Length }

func (widthValue) Type() string { return "length" }

func (widthValue) String() string { return "" }

func (v widthValue) Set(text string) (err error) {
	*v.width, err = lineage.ParseLength(text)
	return err
}
