package server_test

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/record/record/internal/server"
	"github.com/record/record/internal/text/apijson"
	"github.com/record/record/ledger"
)

// fill gives every field a value, so that JSON leaves none out.
func fill(v reflect.Value, depth int) {
	if !v.CanSet() && v.Kind() != reflect.Struct || depth > 12 {
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			fill(field, depth+1)
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), depth+1)
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			v.SetBytes([]byte("{}"))
			return
		}
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), depth+1)
	case reflect.Array:
		fill(v.Index(0), depth+1)
	case reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(key, depth+1)
		fill(value, depth+1)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	case reflect.String:
		v.SetString("read")
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Interface:
	default:
		v.Set(reflect.ValueOf(1).Convert(v.Type()))
	}
}

// closeObjects makes a schema refuse members that it does not name.
func closeObjects(node any) {
	if object, ok := node.(map[string]any); ok {
		if object["type"] == "object" && object["properties"] != nil {
			object["additionalProperties"] = false
		}
		for _, inner := range object {
			closeObjects(inner)
		}
	}
}

func TestTheDocumentDescribesEveryRequestAndReply(t *testing.T) {
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(newSite(t, server.Config{}).get("/openapi.json").ok().body))
	check(t, err)
	closeObjects(document)
	compiler := jsonschema.NewCompiler()
	check(t, compiler.AddResource("openapi.json", document))
	for _, op := range ledger.Operations() {
		for place, kind := range map[string]reflect.Type{"requestBody": op.Request, "responses/200": op.Reply} {
			schema, err := compiler.Compile("openapi.json#/paths/~1v1~1" + op.Name + "/post/" + place + "/content/application~1json/schema")
			check(t, err)
			value := reflect.New(kind)
			fill(value.Elem(), 0)
			encoded, err := apijson.Marshal(value.Interface())
			check(t, err)
			instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(encoded))
			check(t, err)
			if err := schema.Validate(instance); err != nil {
				t.Errorf("%s %s: %v", op.Name, place, err)
			}
			if schema.Validate("text") == nil {
				t.Errorf("%s %s takes anything", op.Name, place)
			}
		}
	}
}

// What JSON drops would work on a folder and be lost on a server. Only a request's one member for
// files travels in another way.
func TestRequestsAndRepliesSurviveJSON(t *testing.T) {
	for _, op := range ledger.Operations() {
		for i, kind := range []reflect.Type{op.Request, op.Reply} {
			sent, received := reflect.New(kind), reflect.New(kind)
			fill(sent.Elem(), 0)
			if i == 0 && kind.Kind() == reflect.Struct {
				for _, visible := range reflect.VisibleFields(kind) {
					if field := sent.Elem().FieldByIndex(visible.Index); field.Type() == reflect.TypeFor[[]ledger.File]() || field.Type() == reflect.TypeFor[*ledger.File]() {
						field.SetZero()
						break
					}
				}
			}
			encoded, err := apijson.Marshal(sent.Interface())
			check(t, err)
			check(t, apijson.Unmarshal(encoded, received.Interface()))
			if diff := cmp.Diff(sent.Interface(), received.Interface(), cmpopts.EquateEmpty(), cmp.Exporter(func(reflect.Type) bool { return true })); diff != "" {
				t.Errorf("%s loses something of %s:\n%s", op.Name, kind, diff)
			}
		}
	}
}
