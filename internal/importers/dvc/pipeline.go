package dvc

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

const (
	pipelineFile = "dvc.yaml"
	paramsFile   = "params.yaml"
)

// A pipeline is a dvc.yaml. The lock does not say where a stage runs, so that comes from here.
type pipeline struct {
	dir    string
	stages *yaml.Node
	vars   scope
}

// A scope holds what ${…} may name.
type scope map[string]any

// readPipeline returns nil if the lock has no dvc.yaml beside it.
func readPipeline(dir string) (*pipeline, error) {
	file := filepath.Join(dir, pipelineFile)
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	top, err := readYAML(file)
	if err != nil {
		return nil, err
	}
	p := &pipeline{dir: dir, stages: child(top, "stages"), vars: scope{}}
	p.load(paramsFile)
	var vars []any
	if node := child(top, "vars"); node != nil && node.Decode(&vars) == nil {
		for _, v := range vars {
			switch v := v.(type) {
			case string:
				name, _, _ := strings.Cut(v, ":")
				p.load(name)
			case map[string]any:
				maps.Copy(p.vars, v)
			}
		}
	}
	return p, nil
}

// load passes over a file that it cannot read. That matters only if a working folder needs it, and shows then.
func (p *pipeline) load(name string) {
	var values map[string]any
	if top, err := readYAML(filepath.Join(p.dir, filepath.FromSlash(name))); err == nil && top.Decode(&values) == nil {
		maps.Copy(p.vars, values)
	}
}

// A definition is what dvc.yaml says of a stage now.
type definition struct {
	WorkDir string   `yaml:"wdir"`
	Command commands `yaml:"cmd"`
}

var errGone = errors.New(pipelineFile + " no longer has it")

// define looks a stage up by the name that the lock gives it, such as train@small.
func (p *pipeline) define(name string) (d definition, err error) {
	base, key, generated := strings.Cut(name, "@")
	node := child(p.stages, base)
	foreach, matrix := child(node, "foreach"), child(node, "matrix")
	if node == nil || generated != (foreach != nil || matrix != nil) {
		return d, errGone
	}
	vars, resolved := maps.Clone(p.vars), true
	switch {
	case foreach != nil:
		node = child(node, "do")
		vars["item"], resolved, err = p.vars.itemOf(foreach, key)
	case matrix != nil:
		vars["item"], resolved, err = p.vars.combinationOf(matrix, key)
	}
	if vars["key"] = key; err != nil || node == nil {
		return d, errGone
	}
	if err := node.Decode(&d); err != nil {
		return d, fmt.Errorf("its part of %s cannot be read", pipelineFile)
	}
	written := d.WorkDir
	d.WorkDir = placeholder().ReplaceAllStringFunc(written, func(match string) string {
		value, found := vars.lookUp(match[2 : len(match)-1])
		if !found || !resolved && strings.Contains(match, "item") || isComposite(value) {
			err = fmt.Errorf("its wdir, %s, names a value that was not found", written)
		}
		return fmt.Sprint(value)
	})
	return d, err
}

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{[^}]*\}`) })

// lookUp follows a key such as train.layers[0].size.
func (s scope) lookUp(key string) (value any, found bool) {
	value = map[string]any(s)
	for _, part := range strings.FieldsFunc(key, func(c rune) bool { return strings.ContainsRune(".[] ", c) }) {
		switch within := value.(type) {
		case map[string]any:
			value, found = within[part]
		case []any:
			i, err := strconv.Atoi(part)
			if found = err == nil && i >= 0 && i < len(within); found {
				value = within[i]
			}
		default:
			found = false
		}
		if !found {
			return nil, false
		}
	}
	return value, found
}

func isComposite(value any) bool {
	switch value.(type) {
	case map[string]any, map[any]any, []any:
		return true
	}
	return false
}

// valueOf decodes a node, which may be nothing but a placeholder.
func (s scope) valueOf(node *yaml.Node) (value any, found bool) {
	if node.Kind == yaml.ScalarNode && node.Value != "" && placeholder().FindString(node.Value) == node.Value {
		return s.lookUp(node.Value[2 : len(node.Value)-1])
	}
	err := node.Decode(&value)
	return value, err == nil
}

// spelled reports whether DVC may have made a stage's key from a value. Python spells some numbers otherwise.
func spelled(key string, value any) bool {
	number, err := strconv.ParseFloat(key, 64)
	return fmt.Sprint(value) == key || err == nil && value == any(number)
}

// itemOf returns the item of a foreach that has a key. It fails only where there surely is none.
func (s scope) itemOf(foreach *yaml.Node, key string) (item any, resolved bool, err error) {
	value, _ := s.valueOf(foreach)
	switch items := value.(type) {
	case map[string]any:
		if item, resolved = items[key]; !resolved {
			return nil, false, errGone
		}
		return item, true, nil
	case []any:
		byIndex, templated := false, false
		for _, item := range items {
			text, _ := item.(string)
			byIndex, templated = byIndex || isComposite(item), templated || placeholder().MatchString(text)
		}
		for i, item := range items {
			if byIndex && strconv.Itoa(i) == key || !byIndex && spelled(key, item) {
				return item, true, nil
			}
		}
		if templated {
			return key, !byIndex, nil
		}
		return nil, false, errGone
	}
	return nil, false, nil
}

// combinationOf returns the item of a matrix that has a key, which joins a fragment for each axis with dashes.
func (s scope) combinationOf(matrix *yaml.Node, key string) (item any, resolved bool, err error) {
	chosen, rest := map[string]any{}, key+"-"
	for i := 0; i+1 < len(matrix.Content); i += 2 {
		axis := matrix.Content[i].Value
		value, _ := s.valueOf(matrix.Content[i+1])
		values, _ := value.([]any)
		longest := ""
		for at, value := range values {
			fragment := fmt.Sprint(value, "-")
			if isComposite(value) {
				fragment = fmt.Sprint(axis, at, "-")
			}
			if strings.HasPrefix(rest, fragment) && len(fragment) > len(longest) {
				chosen[axis], longest = value, fragment
			}
		}
		rest = rest[len(longest):]
	}
	return chosen, rest == "", nil
}
