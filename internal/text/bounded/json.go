// Package bounded refuses text that would take far more memory once it is decoded than its size
// suggests. An empty object is three bytes of a list, and may become a hundred times that.
package bounded

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/dustin/go-humanize"
)

// JSONDepth is how deep any JSON may nest.
const JSONDepth = 1000

// JSON is the most that all the lists, and all the objects, of a text may hold together.
type JSON struct {
	Items, Members int
	// Objects, unless zero, is how many of the items may be objects, which take the most memory.
	Objects int
}

// Check decodes nothing, and leaves it to a decoder to say whether the text is JSON. It passes over comments.
func (most JSON) Check(text []byte) error {
	most.Objects = cmp.Or(most.Objects, most.Items)
	opened := bytes.Count(text, []byte("[")) + bytes.Count(text, []byte("{"))
	if opened <= JSONDepth && opened+bytes.Count(text, []byte(",")) <= min(most.Items, most.Members, most.Objects) {
		return nil
	}
	var within []byte
	items, members, objects, entryNext := 0, 0, 0, false
	for at := 0; at < len(text); at++ {
		c := text[at]
		switch {
		case c <= ' ':
			continue
		case c == '/':
			at = endOfComment(text, at)
			continue
		case !entryNext || c == ']' || c == '}':
		case within[len(within)-1] == '[':
			if items++; c == '{' {
				objects++
			}
		default:
			members++
		}
		switch entryNext = false; c {
		case '"':
			at = endOfString(text, at)
		case '[', '{':
			within, entryNext = append(within, c), true
		case ']', '}':
			within = within[:max(len(within)-1, 0)]
		case ',':
			entryNext = len(within) > 0
		}
		switch {
		case len(within) > JSONDepth:
			return tooDeep(JSONDepth)
		case items > most.Items:
			return over(most.Items, "items in its lists")
		case objects > most.Objects:
			return over(most.Objects, "objects in its lists")
		case members > most.Members:
			return over(most.Members, "members in its objects")
		}
	}
	return nil
}

func endOfString(text []byte, at int) int {
	for at++; at < len(text) && text[at] != '"'; at++ {
		if text[at] == '\\' {
			at++
		}
	}
	return at
}

func endOfComment(text []byte, at int) int {
	var closer string
	switch {
	case bytes.HasPrefix(text[at:], []byte("//")):
		closer = "\n"
	case bytes.HasPrefix(text[at:], []byte("/*")):
		closer = "*/"
	default:
		return at
	}
	if length := bytes.Index(text[at+2:], []byte(closer)); length >= 0 {
		return at + 1 + length + len(closer)
	}
	return len(text)
}

// An Error says which limit a text is over. Its words follow the text's name.
type Error struct{ excess string }

func (e *Error) Error() string { return e.excess }

func tooDeep(limit int) error {
	return &Error{"nests deeper than the limit of " + humanize.Comma(int64(limit))}
}

func over(limit int, what string) error {
	return &Error{fmt.Sprintf("is over the limit of %s %s", humanize.Comma(int64(limit)), what)}
}
