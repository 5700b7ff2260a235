package promise_test

import (
	"fmt"
	"go/token"
	"reflect"
	"regexp"
	"strings"

	"github.com/record/record/ledger"
)

var importPath = regexp.MustCompile(`[\w.-]+/`)

// operations has the role, request and reply of each operation, whose name is also its route.
func operations() (lines []string) {
	for _, op := range ledger.Operations() {
		name := "operation " + op.Name
		lines = append(lines, fmt.Sprintf("%s role %s", name, op.Access))
		lines = append(lines, wire(name+" request", op.Request)...)
		lines = append(lines, wire(name+" reply", op.Reply)...)
	}
	return lines
}

// wire names an exported type, whose fields are listed already, and spells out any other in JSON names.
func wire(path string, t reflect.Type) (lines []string) {
	switch {
	case t.Kind() == reflect.Slice:
		return wire(path+"[]", t.Elem())
	case t.Kind() != reflect.Struct, token.IsExported(t.Name()) && !strings.Contains(t.PkgPath(), "/internal/"):
		return []string{path + " " + importPath.ReplaceAllString(t.String(), "")}
	}
	for f := range t.Fields() {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); f.IsExported() {
			lines = append(lines, wire(path+"."+name, f.Type)...)
		}
	}
	return lines
}
