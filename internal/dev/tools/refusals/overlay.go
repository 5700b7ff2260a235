package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const overlayFile = "overlay.json"

// switchSource is added to each package of rules.
const switchSource = `package %s

import ("fmt"; "os"; "sync")

var refusalOff = sync.OnceValue(func() string { id, _ := os.ReadFile(%q); return string(id) })
var refusalsMet sync.Map

func refusalOn(id string) bool {
	if _, met := refusalsMet.LoadOrStore(id, true); !met {
		if f, err := os.OpenFile(%q, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666); err == nil {
			fmt.Fprintln(f, id)
			f.Close()
		}
	}
	return id != refusalOff()
}

func refusalIfOn(id string, err error) error {
	if err == nil || !refusalOn(id) {
		return nil
	}
	return err
}
`

type source struct {
	path string
	text []byte
	tree *ast.File
}

// writeOverlay gives every refusal below root a switch. A refusal's id is its index.
func (b bench) writeOverlay(root string) (refusals []refusal, err error) {
	positions := token.NewFileSet()
	var sources []source
	err = filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		s := source{path: path}
		if s.text, err = os.ReadFile(path); err == nil {
			s.tree, err = parser.ParseFile(positions, path, s.text, parser.SkipObjectResolution)
		}
		sources = append(sources, s)
		return err
	})
	if err != nil {
		return nil, err
	}
	replace := map[string]string{}
	add := func(path string, text []byte) {
		absolute, absErr := filepath.Abs(path)
		replace[absolute] = b.path(fmt.Sprint(len(refusals), "-", strings.NewReplacer("/", "-", `\`, "-").Replace(path)))
		err = errors.Join(err, absErr, os.WriteFile(replace[absolute], text, 0o666))
	}
	f := newFinder(positions, sources)
	for _, s := range sources {
		found := f.find(s)
		add(s.path, addSwitches(s.text, found, len(refusals)))
		add(filepath.Join(filepath.Dir(s.path), "refusal_switch.go"), fmt.Appendf(nil, switchSource, s.tree.Name.Name, b.path(switchFile), b.path(metFile)))
		refusals = append(refusals, found...)
	}
	overlay, _ := json.Marshal(map[string]any{"Replace": replace})
	return refusals, errors.Join(err, os.WriteFile(b.path(overlayFile), overlay, 0o666))
}

func addSwitches(text []byte, refusals []refusal, firstID int) (changed []byte) {
	done := 0
	for i, r := range refusals {
		form := `refusalIfOn("%d", %s)`
		if r.skippable {
			form = `if refusalOn("%d") { %s }`
		}
		changed = fmt.Appendf(append(changed, text[done:r.from]...), form, firstID+i, text[r.from:r.to])
		done = r.to
	}
	return append(changed, text[done:]...)
}
