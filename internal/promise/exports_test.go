package promise_test

import (
	"fmt"
	"go/types"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// exports has a line for each exported name, field and method. An interface is one line, since a
// new method breaks its implementations.
func exports(t *testing.T, names ...string) (lines []string) {
	for i, name := range names {
		names[i] = "github.com/record/record/" + name
	}
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, names...)
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("the packages did not load: %v", err)
	}
	for _, p := range loaded {
		for _, name := range p.Types.Scope().Names() {
			if o := p.Types.Scope().Lookup(name); o.Exported() {
				lines = append(lines, describe(p.Name+"."+name, o)...)
			}
		}
	}
	return lines
}

func describe(name string, o types.Object) []string {
	switch o := o.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("%s const %s = %s", name, spell(o.Type()), o.Val().ExactString())}
	case *types.Var:
		return []string{name + " var " + spell(o.Type())}
	case *types.TypeName:
		return describeType(name, o.Type())
	}
	return []string{name + " " + spell(o.Type())}
}

func describeType(name string, t types.Type) (lines []string) {
	declared := name + " type" + strings.TrimPrefix(spell(t), name) // keeps type parameters
	if s, ok := t.Underlying().(*types.Struct); ok {
		lines = append(lines, declared+" struct")
		for i := range s.NumFields() {
			if f := s.Field(i); f.Exported() {
				lines = append(lines, field(name, f, s.Tag(i)))
			}
		}
	} else {
		lines = append(lines, declared+" "+spell(t.Underlying()))
	}
	if named, ok := t.(*types.Named); ok {
		for m := range named.Methods() {
			kind := "method"
			if _, ok := m.Signature().Recv().Type().(*types.Pointer); ok {
				kind = "pointer method"
			}
			if m.Exported() {
				lines = append(lines, fmt.Sprintf("%s.%s %s %s", name, m.Name(), kind, spell(m.Type())))
			}
		}
	}
	return lines
}

func field(owner string, f *types.Var, tag string) string {
	kind := "field"
	if f.Embedded() {
		kind = "embedded"
	}
	return strings.TrimSpace(fmt.Sprintf("%s.%s %s %s %s", owner, f.Name(), kind, spell(f.Type()), tag))
}

func spell(t types.Type) string { return types.TypeString(unnamed(t), (*types.Package).Name) }

// unnamed drops the names of parameters, on which no caller can depend.
func unnamed(t types.Type) types.Type {
	tuple := func(named *types.Tuple) *types.Tuple {
		var vars []*types.Var
		for v := range named.Variables() {
			vars = append(vars, types.NewParam(0, nil, "", unnamed(v.Type())))
		}
		return types.NewTuple(vars...)
	}
	switch t := t.(type) {
	case *types.Signature:
		return types.NewSignatureType(nil, nil, nil, tuple(t.Params()), tuple(t.Results()), t.Variadic())
	case *types.Interface:
		var methods []*types.Func
		for m := range t.Methods() {
			methods = append(methods, types.NewFunc(0, m.Pkg(), m.Name(), unnamed(m.Type()).(*types.Signature)))
		}
		return types.NewInterfaceType(methods, nil)
	}
	return t
}
