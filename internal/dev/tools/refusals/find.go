package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
)

// A refusal is a place where a rule says no: one that makes a refusal, or that calls a check.
type refusal struct {
	place, text string
	from, to    int
	// skippable is a return that the rule can go on past. Any other refusal becomes a nil error.
	skippable bool
}

type finder struct {
	positions *token.FileSet
	makers    map[string]bool // functions that do nothing but make a refusal
	checks    map[string]bool // functions named check… that return only an error
	packages  map[string]bool
}

func newFinder(positions *token.FileSet, sources []source) finder {
	f := finder{positions, map[string]bool{}, map[string]bool{}, map[string]bool{}}
	for _, name := range []string{"Invalid", "NotFound", "Busy", "Refuse", "newerFormat", "unknownType", "unknownMember"} {
		f.makers[name] = true
	}
	for _, s := range sources {
		f.packages[s.tree.Name.Name] = true
	}
	others := map[string]bool{}
	for _, s := range sources {
		for function := range functions(s) {
			name, results := function.Name.Name, function.Type.Results
			if function.Recv != nil {
				name = "." + name
			}
			switch only, _ := function.Body.List[0].(*ast.ReturnStmt); {
			case results.NumFields() != 1 || types.ExprString(results.List[0].Type) != "error":
				others[name] = true
			case only != nil && function.Recv == nil && f.makers[f.callee(only.Results[0])]:
				f.makers[name] = true
			case strings.HasPrefix(strings.ToLower(function.Name.Name), "check"):
				f.checks[name] = true
			}
		}
	}
	// Calls are matched by name alone.
	for name := range others {
		delete(f.checks, name)
	}
	return f
}

func functions(s source) func(func(*ast.FuncDecl) bool) {
	return func(yield func(*ast.FuncDecl) bool) {
		for _, declaration := range s.tree.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok && len(function.Body.List) > 0 && !yield(function) {
				return
			}
		}
	}
}

// callee returns the name of what a node calls, after a dot if that is a method.
func (f finder) callee(node ast.Node) string {
	call, ok := node.(*ast.CallExpr)
	if !ok {
		return ""
	}
	selector, ok := call.Fun.(*ast.SelectorExpr)
	switch {
	case !ok:
		return types.ExprString(call.Fun)
	case f.packages[types.ExprString(selector.X)]:
		return selector.Sel.Name
	}
	return "." + selector.Sel.Name
}

// find lists a file's refusals in order.
func (f finder) find(s source) (found []refusal) {
	for function := range functions(s) {
		if f.makers[function.Name.Name] {
			continue
		}
		ast.PreorderStack(function, nil, func(node ast.Node, around []ast.Node) bool {
			returned, _ := node.(*ast.ReturnStmt)
			skippable := returned != nil && len(returned.Results) > 0 && f.makers[f.callee(returned.Results[len(returned.Results)-1])] && canGoOn(around)
			if !skippable && !f.makers[f.callee(node)] && !f.checks[f.callee(node)] {
				return true
			}
			from, to := f.positions.Position(node.Pos()), f.positions.Position(node.End())
			found = append(found, refusal{
				place: fmt.Sprintf("%s:%d", filepath.ToSlash(s.path), from.Line), text: strings.Join(strings.Fields(string(s.text[from.Offset:to.Offset])), " "),
				from: from.Offset, to: to.Offset, skippable: skippable,
			})
			return false
		})
	}
	return found
}

// canGoOn reports whether the function still compiles if a return with these ancestors is passed
// over: some if or switch around it has more statements after it, or is in a loop.
func canGoOn(around []ast.Node) bool {
	for i, node := range slices.Backward(around) {
		switch node := node.(type) {
		case *ast.FuncLit, *ast.FuncDecl:
			return false
		case *ast.RangeStmt, *ast.ForStmt:
			return true
		case *ast.IfStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt:
			if block, ok := around[i-1].(*ast.BlockStmt); ok && ast.Node(block.List[len(block.List)-1]) != node {
				return true
			}
		}
	}
	return false
}
