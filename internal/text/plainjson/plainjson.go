// Package plainjson reads the JSON that record itself writes, several times faster than a general reader.
//
// It takes an object with no spaces and no escapes, whose members are in the order of the Go type. At
// anything else it gives up, and its caller asks the general reader, which alone may refuse a text.
package plainjson

import (
	"bytes"
	"encoding"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
)

// For returns a reader of T. If that reports false, it may have filled a part of v.
func For[T any]() func(data []byte, v *T) bool {
	compiled := sync.OnceValue(func() reader { return readerOf(reflect.TypeFor[T](), nil) })
	return func(data []byte, v *T) bool {
		rest, ok := compiled()(data, reflect.ValueOf(v).Elem())
		return ok && len(rest) == 0
	}
}

// A reader fills v from the start of data, and returns what follows.
type reader func(data []byte, v reflect.Value) (rest []byte, ok bool)

func giveUp([]byte, reflect.Value) ([]byte, bool) { return nil, false }

func implements[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}

func readerOf(t reflect.Type, within []reflect.Type) reader {
	switch {
	case slices.Contains(within, t), implements[json.Unmarshaler](t), implements[json.UnmarshalerFrom](t), t == reflect.TypeFor[time.Duration]():
		return giveUp
	case implements[encoding.TextUnmarshaler](t):
		return readText
	}
	within = append(slices.Clip(within), t)
	switch t.Kind() {
	case reflect.String:
		return readString
	case reflect.Bool:
		return readBool
	case reflect.Int, reflect.Int64, reflect.Uint64:
		return readNumber
	case reflect.Struct:
		return objectReader(t, within)
	case reflect.Slice:
		return listReader(readerOf(t.Elem(), within))
	case reflect.Map:
		if t == reflect.TypeFor[map[string]string]() {
			return readStringMap
		}
	}
	return giveUp
}

// cutText returns the content of a string that needs no decoding.
func cutText(data []byte) (text, rest []byte, ok bool) {
	if len(data) < 2 || data[0] != '"' {
		return nil, nil, false
	}
	end := bytes.IndexByte(data[1:], '"')
	if end < 0 {
		return nil, nil, false
	}
	text = data[1 : 1+end]
	return text, data[end+2:], Printable(text) || !slices.ContainsFunc(text, isSpecial) && utf8.Valid(text)
}

func isSpecial(c byte) bool { return c < ' ' || c == '\\' }

func readString(data []byte, v reflect.Value) ([]byte, bool) {
	text, rest, ok := cutText(data)
	v.SetString(string(text))
	return rest, ok
}

func readText(data []byte, v reflect.Value) ([]byte, bool) {
	text, rest, ok := cutText(data)
	return rest, ok && v.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText(text) == nil
}

func readBool(data []byte, v reflect.Value) ([]byte, bool) {
	if rest, ok := bytes.CutPrefix(data, []byte("true")); ok {
		v.SetBool(true)
		return rest, true
	}
	return bytes.CutPrefix(data, []byte("false"))
}

// No number of this many digits overflows an int.
const mostDigits = 9 * (1 + ^uint(0)>>63)

func readNumber(data []byte, v reflect.Value) ([]byte, bool) {
	var n uint64
	digits := 0
	for ; digits < min(len(data), int(mostDigits)) && data[digits]-'0' <= 9; digits++ {
		n = 10*n + uint64(data[digits]-'0')
	}
	if v.CanInt() {
		v.SetInt(int64(n))
	} else {
		v.SetUint(n)
	}
	return data[digits:], digits == 1 || digits > 1 && data[0] != '0'
}

// eachItem reads a list or an object that is not empty.
func eachItem(data []byte, open, end byte, item func([]byte) ([]byte, bool)) (rest []byte, ok bool) {
	for before := open; len(data) > 0 && data[0] == before; before = ',' {
		if data, ok = item(data[1:]); !ok || len(data) == 0 {
			break
		}
		if data[0] == end {
			return data[1:], true
		}
	}
	return nil, false
}

func listReader(element reader) reader {
	return func(data []byte, v reflect.Value) ([]byte, bool) {
		return eachItem(data, '[', ']', func(data []byte) ([]byte, bool) {
			n := v.Len()
			v.Grow(1)
			v.SetLen(n + 1)
			return element(data, v.Index(n))
		})
	}
}

func readStringMap(data []byte, v reflect.Value) ([]byte, bool) {
	m := map[string]string{}
	v.Set(reflect.ValueOf(m))
	return eachItem(data, '{', '}', func(data []byte) ([]byte, bool) {
		key, data, keyOK := cutText(data)
		data, colon := bytes.CutPrefix(data, []byte(":"))
		value, data, valueOK := cutText(data)
		_, repeated := m[string(key)]
		m[string(key)] = string(value)
		return data, keyOK && colon && valueOK && !repeated
	})
}

type member struct {
	start string // its name in quotes, and the colon
	path  []int
	read  reader
}

func objectReader(t reflect.Type, within []reflect.Type) reader {
	members, ok := membersOf(t, nil, within)
	starts := map[string]bool{}
	for _, m := range members {
		starts[m.start] = true
	}
	if !ok || len(starts) < len(members) {
		return giveUp
	}
	return func(data []byte, v reflect.Value) ([]byte, bool) {
		next := 0 // it only rises, so no member can come twice
		return eachItem(data, '{', '}', func(data []byte) ([]byte, bool) {
			for next < len(members) {
				m := &members[next]
				if next++; len(data) > len(m.start) && data[1] == m.start[1] && string(data[:len(m.start)]) == m.start {
					return m.read(data[len(m.start):], v.FieldByIndex(m.path))
				}
			}
			return nil, false
		})
	}
}

func membersOf(t reflect.Type, path []int, within []reflect.Type) (members []member, ok bool) {
	for field := range t.Fields() {
		at := append(slices.Clip(path), field.Index[0])
		tag := field.Tag.Get("json")
		name, option, _ := strings.Cut(tag, ",")
		switch {
		case tag == "-":
		case field.Anonymous && tag == "" && field.IsExported() && field.Type.Kind() == reflect.Struct:
			inner, ok := membersOf(field.Type, at, within)
			if members = append(members, inner...); !ok {
				return nil, false
			}
		case name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") != "", option != "" && option != "omitzero" && option != "omitempty":
			return nil, false
		default:
			members = append(members, member{`"` + name + `":`, at, readerOf(field.Type, within)})
		}
	}
	return members, true
}
