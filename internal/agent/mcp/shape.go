package mcp

import (
	"encoding"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/record/record/internal/text/apijson"
)

// shape writes the JSON of a Go type as models know it from TypeScript, in far fewer
// tokens than a JSON Schema. A member with no type is a string.
func shape(t reflect.Type, within ...reflect.Type) string {
	switch {
	case t == reflect.TypeFor[time.Duration]():
		return "duration"
	case t == reflect.TypeFor[time.Time]():
		return "RFC3339"
	case t.Implements(reflect.TypeFor[encoding.TextMarshaler]()), t.Kind() == reflect.String:
		return "string"
	case slices.Contains(within, t):
		return "{…}"
	}
	switch t.Kind() {
	case reflect.Pointer:
		return shape(t.Elem(), within...)
	case reflect.Bool:
		return "bool"
	case reflect.Slice, reflect.Array:
		if t.Elem().Kind() == reflect.Uint8 {
			return "any"
		}
		return shape(t.Elem(), within...) + "[]"
	case reflect.Map, reflect.Interface:
		return "object"
	case reflect.Struct:
		return "{" + strings.Join(members(t, append(within, t)), ", ") + "}"
	}
	return "number"
}

func members(t reflect.Type, within []reflect.Type) (all []string) {
	for _, m := range apijson.Members(t) {
		name := m.Key
		if m.Optional {
			name += "?"
		}
		if kind := shape(m.Type, within...); kind != "string" {
			name += ":" + kind
		}
		all = append(all, name)
	}
	return all
}
