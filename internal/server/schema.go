package server

import (
	"encoding"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/record/record/internal/text/apijson"
	"github.com/record/record/ledger"
)

type tree = map[string]any

// jsonType returns the JSON Schema type of t, or "" for any value.
func jsonType(t reflect.Type) string {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return jsonType(t.Elem())
	case kind == reflect.String || t == reflect.TypeFor[time.Duration]() || t.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return "string"
	case kind == reflect.Interface || t.Implements(reflect.TypeFor[json.Marshaler]()):
		return ""
	case kind == reflect.Bool:
		return "boolean"
	case kind == reflect.Float32 || kind == reflect.Float64:
		return "number"
	case (kind == reflect.Slice || kind == reflect.Array) && t.Elem().Kind() == reflect.Uint8:
		return "string"
	case kind == reflect.Slice || kind == reflect.Array:
		return "array"
	case kind == reflect.Struct || kind == reflect.Map:
		return "object"
	}
	return "integer"
}

// schemas collects the named structs, so that a generated client has one type for each.
type schemas tree

func (s schemas) of(t reflect.Type) tree {
	if t.Kind() == reflect.Pointer {
		return s.of(t.Elem())
	}
	switch t {
	case reflect.TypeFor[time.Time]():
		return tree{"type": "string", "format": "date-time"}
	case reflect.TypeFor[time.Duration]():
		return tree{"type": "string", "description": "A length of time.", "examples": []string{"90s", "15m", "2h", "7d"}}
	case reflect.TypeFor[ledger.Amount]():
		return tree{"type": "string", "description": "An exact decimal.", "examples": []string{"12.5"}}
	case reflect.TypeFor[ledger.Access]():
		return tree{"type": "string", "enum": []ledger.Access{ledger.ReadAccess, ledger.WriteAccess, ledger.AdminAccess}}
	}
	switch kind := jsonType(t); {
	case kind == "":
		return tree{}
	case kind == "array":
		return tree{"type": kind, "items": s.of(t.Elem())}
	case kind == "integer":
		return tree{"type": kind, "format": "int64"}
	case kind != "object":
		return tree{"type": kind}
	case t.Kind() == reflect.Map:
		return tree{"type": kind, "additionalProperties": s.of(t.Elem())}
	case t.Name() == "":
		return s.ofStruct(t)
	}
	name := schemaName(t)
	if s[name] == nil {
		s[name] = tree{} // it may refer to itself
		s[name] = s.ofStruct(t)
	}
	return tree{"$ref": "#/components/schemas/" + name}
}

func (s schemas) ofStruct(t reflect.Type) tree {
	properties, required := tree{}, []string{}
	for _, m := range apijson.Members(t) {
		properties[m.Key] = s.of(m.Type)
		if m.Type.Kind() == reflect.Pointer && !m.Optional {
			properties[m.Key] = tree{"anyOf": []any{properties[m.Key], tree{"type": "null"}}}
		}
		if !m.Optional {
			required = append(required, m.Key)
		}
	}
	return tree{"type": "object", "properties": properties, "required": required}
}

// schemaName calls ledger.List[ledger.Need] NeedList, and lineage.Graph LineageGraph.
func schemaName(t reflect.Type) string {
	name, argument, _ := strings.Cut(strings.TrimSuffix(t.Name(), "]"), "[")
	from := path.Base(t.PkgPath())
	if slices.Contains([]string{"ledger", "server", "wire"}, from) {
		from = ""
	}
	return capital(from) + capital(argument[strings.LastIndexByte(argument, '.')+1:]) + capital(name)
}

func capital(word string) string {
	if word == "" {
		return ""
	}
	return strings.ToUpper(word[:1]) + word[1:]
}
