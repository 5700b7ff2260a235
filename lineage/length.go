package lineage

import (
	"strconv"
	"strings"
)

// A Length is a number of mm, cm, in, pt or px. There are 96 px to the inch.
type Length struct {
	Value float64
	Unit  string
}

var pointsPer = map[string]float64{"mm": 72 / 25.4, "cm": 72 / 2.54, "in": 72, "pt": 1, "px": 0.75}

// The widths that a picture can be fitted to, in points. PDF readers open no larger page.
const (
	minWidth = 72
	maxPage  = 14_400
)

// ParseLength reads a width such as 180mm or 3.5 in.
func ParseLength(text string) (Length, error) {
	lower := strings.ToLower(strings.TrimSpace(text))
	number := strings.TrimRight(lower, "abcdefghijklmnopqrstuvwxyz")
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	l := Length{value, lower[len(number):]}
	if err != nil || pointsPer[l.Unit] == 0 {
		return Length{}, invalid("%q is not a width: give a number and one of mm, cm, in, pt or px, as in 180mm", text)
	}
	return l, l.check()
}

func (l Length) check() error {
	if !(l.points() >= minWidth && l.points() <= maxPage) {
		return invalid("a width must be from 1in (25.4mm, 96px) to 200in, and %s is not", l)
	}
	return nil
}

func (l Length) points() float64 { return l.Value * pointsPer[l.Unit] }

// String spells the length as CSS does.
func (l Length) String() string { return strconv.FormatFloat(l.Value, 'f', -1, 64) + l.Unit }
