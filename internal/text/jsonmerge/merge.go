// Package jsonmerge merges two JSON objects by key, against the object that both came from.
package jsonmerge

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A Conflict is a key that both sides changed, each in its own way.
type Conflict struct {
	Key         jsontext.Pointer
	Left, Right *Value
}

// Merge returns base with the changes of both sides, or else the conflicts. Objects merge by key at
// every depth, and anything else, arrays too, changes as a whole. A nil base is an empty one.
func Merge(base, left, right *Value) (*Value, []Conflict) {
	var m merger
	if merged := m.merge(base, left, right); m.conflicts == nil {
		return merged, nil
	}
	return nil, m.conflicts
}

type merger struct {
	path      []string
	conflicts []Conflict
}

// MaxConflicts is the most conflicts that Merge reports.
const MaxConflicts = 20

func (m *merger) merge(base, left, right *Value) *Value {
	switch {
	case left.isObject() && right.isObject() && (base == nil || base.isObject()):
		return m.mergeMembers(base, left, right)
	case Equal(left, right), Equal(right, base):
		return left
	case Equal(left, base):
		return right
	case len(m.conflicts) < MaxConflicts:
		var key jsontext.Pointer
		for _, step := range m.path {
			key = key.AppendToken(step)
		}
		m.conflicts = append(m.conflicts, Conflict{key, left, right})
	}
	return nil
}

func (m *merger) mergeMembers(base, left, right *Value) *Value {
	merged := &Value{kind: '{'}
	onlyRight := slices.DeleteFunc(slices.Clone(right.keys), func(key string) bool { return left.members[key] != nil })
	for _, key := range slices.Concat(left.keys, onlyRight) {
		m.path = append(m.path, key)
		if member := m.merge(base.member(key), left.members[key], right.members[key]); member != nil {
			merged.set(key, member)
		}
		m.path = m.path[:len(m.path)-1]
	}
	return merged
}

func (v *Value) isObject() bool { return v != nil && v.kind == '{' }

func (v *Value) member(key string) *Value {
	if v == nil {
		return nil
	}
	return v.members[key]
}

// Equal compares values whatever their spelling and the order of their keys.
func Equal(x, y *Value) bool {
	switch {
	case x == nil || y == nil:
		return x == y
	case x.kind != y.kind:
		return false
	case x.kind == '0':
		return x.text == y.text || exact(x.text) == exact(y.text)
	}
	return x.text == y.text && slices.EqualFunc(x.items, y.items, Equal) && maps.EqualFunc(x.members, y.members, Equal)
}

// exact spells equal numbers alike. Floats would take two long ids for one, and big numbers would
// spend a gigabyte on 1e999999999.
func exact(number string) string {
	mantissa, exponent, scaled := strings.Cut(strings.ToLower(number), "e")
	power, err := strconv.ParseInt(exponent, 10, 60)
	if scaled && err != nil {
		return number
	}
	mantissa, negative := strings.CutPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimRight(whole+fraction, "0")
	if digits == "" {
		return "0"
	}
	power += int64(len(whole) - len(digits))
	return strconv.FormatBool(negative) + strings.TrimLeft(digits, "0") + "e" + strconv.FormatInt(power, 10)
}

// Format returns the value as an indented file.
func (v *Value) Format() (string, error) {
	encoded, err := json.Marshal(v, jsontext.WithIndent("  "))
	return string(encoded) + "\n", err
}

// String returns the value on one line, or "deleted" for an absent one.
func (v *Value) String() string {
	if v == nil {
		return "deleted"
	}
	encoded, _ := json.Marshal(v)
	return string(encoded)
}
