// Package termtext keeps users' text from acting on a terminal.
package termtext

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

func acts(r rune) bool {
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\u2028' || r == '\u2029'
}

// Line spells out control characters, line breaks among them, and bytes that are not UTF-8.
func Line(text string) string { return escape(text, "") }

// Block is Line that leaves line feeds and tabs as they are.
func Block(text string) string { return escape(text, "\n\t") }

func escape(text, keep string) string {
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if (r == utf8.RuneError && size == 1) || (acts(r) && !strings.ContainsRune(keep, r)) {
			out.WriteString(strings.Trim(strconv.QuoteToASCII(text[:size]), `"`))
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}

// JSON escapes the control characters that JSON lets stand raw in a string. The value is the same.
func JSON(encoded []byte) []byte {
	out := make([]byte, 0, len(encoded))
	for _, r := range string(encoded) {
		if r > '~' && acts(r) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}

// Width counts the columns that text takes.
func Width(text string) int { return uniseg.StringWidth(text) }

// Clip is Line cut to a number of columns, with an ellipsis if anything is left off.
func Clip(text string, columns int) string {
	text = Line(text)
	if Width(text) <= columns {
		return text
	}
	end, used := 0, 0
	for characters := uniseg.NewGraphemes(text); characters.Next(); {
		if used += characters.Width(); used >= columns {
			break
		}
		_, end = characters.Positions()
	}
	return text[:end] + "…"
}
