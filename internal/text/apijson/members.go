package apijson

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
)

// A Member is a field that JSON shows.
type Member struct {
	reflect.StructField
	Key      string
	Optional bool
}

// Members lists a struct's members, with those of the structs that it embeds.
func Members(t reflect.Type) (all []Member) {
	var embedded []Member
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		inner := field.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		switch {
		case name == "-":
		case field.Anonymous && name == "" && inner.Kind() == reflect.Struct:
			for _, m := range Members(inner) {
				m.Optional = m.Optional || inner != field.Type
				embedded = append(embedded, m)
			}
		case field.IsExported():
			all = append(all, Member{field, cmp.Or(name, field.Name), strings.Contains(options, "omit")})
		}
	}
	for _, m := range embedded {
		if !slices.ContainsFunc(all, func(outer Member) bool { return outer.Key == m.Key }) {
			all = append(all, m)
		}
	}
	return all
}
