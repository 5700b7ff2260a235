package server

import (
	"net/url"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/text/apijson"
)

// queryAsJSON turns a URL's parameters into a request. A list is a parameter given several times.
func queryAsJSON(query string, request reflect.Type) ([]byte, error) {
	parameters, err := url.ParseQuery(query)
	if err != nil {
		return nil, apierr.Invalid("the URL's parameters are malformed: %v", err)
	}
	known, object := apijson.Members(request), map[string]any{}
	for name, texts := range parameters {
		at := slices.IndexFunc(known, func(m apijson.Member) bool { return m.Key == name })
		switch {
		case at < 0:
			return nil, apierr.Invalid("there is no parameter %.40q here; see %s", name, openAPIPath)
		case schemaOf(known[at].Type).Items != nil:
			var list []any
			for _, text := range texts {
				list = append(list, parameter(text, known[at].Type.Elem()))
			}
			object[name] = list
		case len(texts) > 1:
			return nil, apierr.Invalid("the parameter %s is given %d times", name, len(texts))
		default:
			object[name] = parameter(texts[0], known[at].Type)
		}
	}
	encoded, err := json.Marshal(object)
	if err != nil {
		return nil, apierr.Invalid("the URL's parameters are not UTF-8")
	}
	return encoded, nil
}

// parameter leaves a text that does not fit its type for the operation to refuse.
func parameter(text string, t reflect.Type) any {
	if value := jsontext.Value(text); schemaOf(t).Type != "string" && value.IsValid() {
		return value
	}
	return text
}
