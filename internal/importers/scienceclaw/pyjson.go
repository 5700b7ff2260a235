package scienceclaw

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// A dialect is one way of calling Python's json.dumps with sort_keys=True. A content_hash is the
// SHA-256 of what it writes for the payload.
type dialect struct {
	comma, colon string
	ascii        bool
	// Python sorts a dict with integer keys by number, then writes the keys as strings.
	integerKeys bool
}

var (
	runDialect   = dialect{comma: ",", colon: ":", ascii: true}
	storeDialect = dialect{comma: ", ", colon: ": "}
)

// check returns the payload's hash, and whether want is its hash.
func (d dialect) check(payload []byte, want string) (got string, ok bool, err error) {
	tree, err := parse(jsontext.NewDecoder(bytes.NewBuffer(payload), jsontext.AllowInvalidUTF8(true)))
	if err != nil {
		return "", false, err
	}
	if got = d.hash(tree); strings.EqualFold(got, want) {
		return got, true, nil
	}
	d.integerKeys = true
	return got, strings.EqualFold(d.hash(tree), want), nil
}

func (d dialect) hash(tree node) string {
	sum := sha256.Sum256(d.dump(nil, tree))
	return hex.EncodeToString(sum[:])
}

// node is a JSON value whose numbers are still text.
type node struct {
	kind     jsontext.Kind
	key      string // in the enclosing object
	text     string
	children []node
}

func parse(decoder *jsontext.Decoder) (node, error) {
	n := node{kind: decoder.PeekKind()}
	if n.kind != '{' && n.kind != '[' {
		raw, err := decoder.ReadValue()
		if n.text = string(raw); n.kind == '"' {
			// Half of a surrogate pair has no UTF-8 form, so such a string stays as Python wrote it.
			if text, invalid := jsontext.AppendUnquote(nil, raw); invalid == nil {
				n.text = string(text)
			} else {
				n.kind = 0
			}
		}
		return n, err
	}
	if _, err := decoder.ReadToken(); err != nil {
		return n, err
	}
	for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		var key string
		if n.kind == '{' {
			token, err := decoder.ReadToken()
			if err != nil {
				return n, err
			}
			key = token.String()
		}
		child, err := parse(decoder)
		if err != nil {
			return n, err
		}
		child.key = key
		n.children = append(n.children, child)
	}
	_, err := decoder.ReadToken()
	return n, err
}

func (d dialect) dump(out []byte, n node) []byte {
	closer := byte(']')
	switch n.kind {
	case '"':
		return d.quote(out, n.text)
	case '{':
		closer = '}'
		d.sort(n.children)
	case '[':
	default:
		return append(out, restoreNonFinite(n.text)...)
	}
	out = append(out, byte(n.kind))
	for i, child := range n.children {
		if i > 0 {
			out = append(out, d.comma...)
		}
		if n.kind == '{' {
			out = append(d.quote(out, child.key), d.colon...)
		}
		out = d.dump(out, child)
	}
	return append(out, closer)
}

func (d dialect) sort(members []node) {
	number := func(n node) (int64, error) { return strconv.ParseInt(n.key, 10, 64) }
	if d.integerKeys && !slices.ContainsFunc(members, func(n node) bool { _, err := number(n); return err != nil }) {
		slices.SortFunc(members, func(a, b node) int {
			x, _ := number(a)
			y, _ := number(b)
			return cmp.Compare(x, y)
		})
		return
	}
	// Python compares code points, and UTF-8 bytes sort the same way.
	slices.SortFunc(members, func(a, b node) int { return strings.Compare(a.key, b.key) })
}

func (d dialect) quote(out []byte, text string) []byte {
	const escaped, letters = "\"\\\b\f\n\r\t", `"\bfnrt`
	out = append(out, '"')
	for _, r := range text {
		switch {
		case r >= ' ' && r != '"' && r != '\\' && (r <= '~' || !d.ascii):
			out = utf8.AppendRune(out, r)
		case strings.ContainsRune(escaped, r):
			out = append(out, '\\', letters[strings.IndexRune(escaped, r)])
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04x`, unit)
			}
		}
	}
	return append(out, '"')
}
