package canvas

import (
	"fmt"
	"strings"
)

// A Colour is an entry of the palette.
type Colour uint8

// The palette. Each hue has a strong tone for lines and text, and a pale one to go behind them.
const (
	_ Colour = iota
	Paper
	Black
	Muted
	Slate
	SlatePale
	Grey
	GreyPale
	Green
	GreenPale
	Red
	RedPale
	Amber
	AmberPale
	Blue
	BluePale
	Violet
	VioletPale
	Navy
)

var palette = [...]struct{ name, light, dark string }{
	Paper:      {"paper", "#ffffff", "#12161c"},
	Black:      {"black", "#1b222c", "#e8ecf1"},
	Muted:      {"muted", "#525d6b", "#a9b4c2"},
	Slate:      {"slate", "#8793a3", "#687587"},
	SlatePale:  {"slate-pale", "#f0f3f7", "#1e252f"},
	Grey:       {"grey", "#70757c", "#8c929b"},
	GreyPale:   {"grey-pale", "#ececec", "#23262a"},
	Green:      {"green", "#14735a", "#4fc9a2"},
	GreenPale:  {"green-pale", "#f2fbf7", "#13261f"},
	Red:        {"red", "#b5341c", "#ff8c73"},
	RedPale:    {"red-pale", "#fef2ee", "#2f1a16"},
	Amber:      {"amber", "#8f5f00", "#ecb94d"},
	AmberPale:  {"amber-pale", "#fff8e4", "#2a2311"},
	Blue:       {"blue", "#1a62ad", "#79b5f7"},
	BluePale:   {"blue-pale", "#eef5fe", "#142335"},
	Violet:     {"violet", "#7a3fa8", "#c9a0f0"},
	VioletPale: {"violet-pale", "#f8f2fd", "#251a31"},
	Navy:       {"navy", "#2d4460", "#b4c8e2"},
}

// Hex returns the colour as it is on white paper.
func (c Colour) Hex() string { return palette[c].light }

// Variables declares every colour as a CSS variable that follows the page's colour scheme.
func Variables() string {
	var b strings.Builder
	for _, c := range palette[1:] {
		fmt.Fprintf(&b, "--%s:light-dark(%s,%s);", c.name, c.light, c.dark)
	}
	return b.String()
}
