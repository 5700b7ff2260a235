package server

import (
	"encoding/json"
	"path"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/text/apijson"
	"github.com/record/record/ledger"
	"github.com/record/record/manifest"
)

// ownJSON describes the types whose JSON is not that of their Go kind.
var ownJSON = sync.OnceValue(func() *jsonschema.ForOptions {
	return &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[time.Time]():       {Type: "string", Format: "date-time"},
		reflect.TypeFor[time.Duration]():   {Type: "string", Description: "A length of time.", Examples: []any{"90s", "15m", "2h", "7d"}},
		reflect.TypeFor[ledger.Amount]():   {Type: "string", Description: "An exact decimal.", Examples: []any{"12.5"}},
		reflect.TypeFor[ledger.Access]():   {Type: "string", Enum: []any{ledger.WorkerAccess, ledger.ReadAccess, ledger.WriteAccess, ledger.AdminAccess}},
		reflect.TypeFor[artifact.Digest](): {Type: "string"},
		reflect.TypeFor[manifest.Digest](): {Type: "string"},
		reflect.TypeFor[chain.Hash]():      {Type: "string"},
		reflect.TypeFor[jsontext.Value]():  {Description: "Any JSON value."},
		reflect.TypeFor[json.RawMessage](): {Description: "Any JSON value."},
	}}
})

var paging = map[string]string{
	"cursor": "The next of the page before. Nothing else in the request may change, except its limit.",
	"next":   "The cursor of the items that the limit left out.",
}

func schemaOf(t reflect.Type) *jsonschema.Schema {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	schema, err := jsonschema.ForType(t, ownJSON())
	if err != nil {
		panic(err) // the tests describe every operation
	}
	return schema
}

// components holds the schemas of named structs, so that a generated client has one type for each.
type components map[string]*jsonschema.Schema

func (c components) of(t reflect.Type) *jsonschema.Schema { return c.share(t, schemaOf(t)) }

// share moves each named struct out of the schema of t, and leaves a reference in its place.
func (c components) share(t reflect.Type, schema *jsonschema.Schema) *jsonschema.Schema {
	if schema.Types != nil {
		schema.Type, schema.Types = schema.Types[len(schema.Types)-1], nil // nil lists are sent as []
	}
	switch {
	case t.Kind() == reflect.Pointer:
		return c.share(t.Elem(), schema)
	case schema.Type == "integer":
		schema.Format = "int64"
	case schema.Items != nil:
		schema.Items = c.share(t.Elem(), schema.Items)
	case t.Kind() == reflect.Map:
		schema.AdditionalProperties = c.share(t.Elem(), schema.AdditionalProperties)
	case schema.Type == "object":
		schema.AdditionalProperties, schema.Required = nil, nil // a newer server may add members
		for _, m := range apijson.Members(t) {
			member := c.share(m.Type, schema.Properties[m.Key])
			if !m.Optional {
				if schema.Required = append(schema.Required, m.Key); m.Type.Kind() == reflect.Pointer {
					member = &jsonschema.Schema{AnyOf: []*jsonschema.Schema{member, {Type: "null"}}}
				}
			}
			if about, pages := paging[m.Key]; pages && (m.Key != "next" || strings.HasPrefix(t.Name(), "List[")) {
				member.Description = about
			}
			schema.Properties[m.Key] = member
		}
		if t.Name() != "" {
			name := componentName(t)
			if other := c[name]; other != nil && !reflect.DeepEqual(other, schema) {
				panic("two types of the API are called " + name)
			}
			c[name] = schema
			return &jsonschema.Schema{Ref: "#/components/schemas/" + name}
		}
	}
	return schema
}

// componentName calls List[Need] NeedList, and lineage.Graph LineageGraph.
func componentName(t reflect.Type) (name string) {
	own, argument, _ := strings.Cut(strings.TrimSuffix(t.Name(), "]"), "[")
	from := path.Base(t.PkgPath())
	if from == "ledger" || strings.Contains(t.PkgPath(), "/internal/") && !strings.Contains(t.PkgPath(), "/rules/") {
		from = ""
	}
	if t == reflect.TypeFor[steps.File]() {
		from = "step" // File is what a request carries
	}
	for word := range strings.FieldsSeq(from + " " + argument[strings.LastIndexByte(argument, '.')+1:] + " " + own) {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	return name
}
