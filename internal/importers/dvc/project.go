package dvc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/record/record/internal/importers/plan"
	"github.com/record/record/internal/importers/source"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/text/credentials"
	"github.com/record/record/internal/text/textfile"
	"github.com/record/record/internal/workspace"
	"github.com/record/record/internal/workspace/recipe"
)

// How a path can differ from the lock.
const (
	Modified = "modified"
	Missing  = "missing"
	Added    = "added" // to a folder
)

// A Difference is a path at which the workspace is not as the lock says.
type Difference struct {
	Path   string   `json:"path"`
	State  string   `json:"state"`
	Stages []string `json:"stages"` // those that name it
}

// A Project is a lock's stages, with the bytes of their files found.
type Project struct {
	*finder
	plan    *plan.Plan
	steps   []*step
	differs map[string]*Difference
}

// A step is a stage that is ready to record.
type step struct {
	*stage
	recipe.Action
	inputs, outputs []file
	// unknown lists the inputs that have changed, and whose locked bytes are nowhere to be found.
	unknown []string
}

type file struct {
	path string
	*copyOf
}

// Read reads a dvc.lock, and checks the workspace against it. Warnings go to p.
func Read(ctx context.Context, p *plan.Plan, space *workspace.Workspace, lockFile string) (*Project, error) {
	stages, err := readLock(lockFile)
	if err != nil {
		return nil, err
	}
	lock, inside := space.PathOf(lockFile)
	if !inside {
		return nil, source.Place{File: lockFile}.Errorf("it is outside the workspace, so its files have no paths; import it from within its project")
	}
	defined, err := readPipeline(filepath.Dir(lockFile))
	if err != nil {
		return nil, err
	}
	legacy := slices.ContainsFunc(stages, func(s *stage) bool {
		return slices.ContainsFunc(slices.Concat(s.Deps, s.Outs), func(e entry) bool { return e.Hash == "" })
	})
	project := &Project{finder: newFinder(ctx, space, lock, legacy), plan: p, differs: map[string]*Difference{}}
	if defined == nil {
		p.Warn(source.Place{File: lockFile}, "there is no %s beside it, so each stage is taken to run in this folder", pipelineFile)
	}
	for _, s := range stages {
		var d definition
		if defined != nil {
			if d, err = defined.define(s.name); err != nil {
				p.Warn(s.at, "stage %s is not imported: %v", s.name, err)
				continue
			}
		}
		if err := project.add(ctx, s, d); err != nil {
			return nil, err
		}
	}
	return project, project.order()
}

// Differences lists in order where the workspace is not as the lock says.
func (p *Project) Differences() []Difference {
	all := []Difference{}
	for _, path := range slices.Sorted(maps.Keys(p.differs)) {
		all = append(all, *p.differs[path])
	}
	return all
}

func (p *Project) note(s *step, place, state string) {
	if state == "" {
		return
	}
	if p.differs[place] == nil {
		p.differs[place] = &Difference{Path: place, State: state}
	}
	if d := p.differs[place]; !slices.Contains(d.Stages, s.name) {
		d.Stages = append(d.Stages, s.name)
	}
}

// placeOf returns the path of something that a stage names, if it has one.
func (p *Project) placeOf(folder, name string) (string, bool) {
	if name == "" || strings.Contains(name, "://") {
		return "", false
	}
	if name = filepath.FromSlash(name); !filepath.IsAbs(name) {
		name = filepath.Join(p.space.FileOf(folder), name)
	}
	return p.space.PathOf(name)
}

func (p *Project) add(ctx context.Context, locked *stage, d definition) error {
	folder, inside := p.placeOf(path.Dir(p.lock), cmp.Or(d.WorkDir, "."))
	if !inside {
		p.plan.Warn(locked.at, "stage %s is not imported: it runs outside the workspace", locked.name)
		return nil
	}
	script := locked.Command.script()
	if now := d.Command.script(); now != "" && now != script && !strings.Contains(now, "${") {
		p.plan.Warn(locked.at, "stage %s has another command in %s by now; the step has the one that ran", locked.name, pipelineFile)
	}
	s := &step{stage: locked, Action: recipe.Action{Command: []string{"sh", "-c", script}, Folder: folder}}
	for _, e := range locked.Deps {
		if err := p.addEntry(ctx, s, e, true); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(locked.Params)) {
		if err := p.addParams(ctx, s, name); err != nil {
			return err
		}
	}
	for _, e := range locked.Outs {
		if err := p.addEntry(ctx, s, e, false); err != nil {
			return err
		}
	}
	switch {
	case len(locked.Outs) == 0:
		p.plan.Warn(locked.at, "stage %s is not imported: it has no outputs", locked.name)
	case len(s.outputs) == 0:
		p.plan.Warn(locked.at, "stage %s is not imported: none of its outputs was found as it was locked; run dvc pull, and import again", locked.name)
	case len(s.outputs) >= op.MaxFiles:
		return locked.at.Errorf("stage %s has %d output files, and one step may have %d", locked.name, len(s.outputs), op.MaxFiles-1)
	default:
		p.steps = append(p.steps, s)
	}
	return nil
}

func (p *Project) addEntry(ctx context.Context, s *step, e entry, isInput bool) error {
	place, inside := p.placeOf(s.Folder, e.Path)
	if !inside || !isMD5(e.MD5) && e.Files == nil {
		p.plan.Warn(s.at, "stage %s: %s is left out, since it is no file of the workspace with an MD5", s.name, cmp.Or(credentials.Drop(e.Path), "an entry"))
		return nil
	}
	var found []file
	var unknown []string
	var err error
	if e.isFolder() {
		found, unknown, err = p.findFolder(ctx, s, place, e, isInput)
	} else {
		found, unknown, err = p.findFiles(ctx, s, []member{{place, e.MD5}}, e.Hash == "")
	}
	if isInput {
		s.Reads, s.inputs, s.unknown = append(s.Reads, workspace.Literal(place)), append(s.inputs, found...), append(s.unknown, unknown...)
	} else {
		s.Writes, s.outputs = append(s.Writes, workspace.Literal(place)), append(s.outputs, found...)
	}
	return err
}

// Git is asked about only so many files of one folder, as each takes a few processes.
const mostAskedOfGit = 100

// findFiles returns those of some paths whose locked bytes can be had, and those that hold other bytes instead.
func (p *Project) findFiles(ctx context.Context, s *step, locked []member, legacy bool) (found []file, unknown []string, err error) {
	copies, states := make([]*copyOf, len(locked)), make([]string, len(locked))
	err = inParallel(ctx, len(locked), func(i int) (err error) {
		copies[i], states[i], err = p.find(ctx, locked[i].Path, locked[i].MD5, legacy, len(locked) <= mostAskedOfGit)
		return err
	})
	for i, m := range locked {
		if p.note(s, m.Path, states[i]); copies[i] != nil {
			found = append(found, file{m.Path, copies[i]})
		} else if states[i] == Modified {
			unknown = append(unknown, m.Path)
		}
	}
	return found, unknown, err
}

func (p *Project) findFolder(ctx context.Context, s *step, place string, e entry, isInput bool) (found []file, unknown []string, err error) {
	var here []member
	info, absent := os.Stat(p.space.FileOf(place))
	isHere := absent == nil && info.IsDir()
	if isHere {
		if here, err = p.membersHere(ctx, place, e.Hash == ""); err != nil {
			return nil, nil, err
		}
	}
	members, known := p.membersLocked(e, here)
	switch {
	case !known && isHere:
		p.note(s, place, Modified)
		return nil, []string{place}, nil
	case !known:
		p.note(s, place, Missing)
		return nil, nil, nil
	case len(members) == 0 && !isInput:
		return []file{{place + "/", &copyOf{text: []byte{}, content: workspace.Nothing()}}}, nil, nil
	}
	var locked []member
	listed := map[string]bool{}
	for _, m := range members {
		at, valid := below(place, m)
		if !valid {
			return nil, nil, s.at.Errorf("the listing of %s names %.200q, which cannot be a file in it", place, m.Path)
		}
		// What a folder leaves out by default, such as a key, is no input of a step.
		if ignored, err := p.space.Ignores(at); err != nil {
			return nil, nil, err
		} else if listed[at] = true; !ignored && p.space.FileOf(at) != "" {
			locked = append(locked, member{at, m.MD5})
		}
	}
	for _, m := range here {
		if at, _ := below(place, m); !listed[at] {
			listed[at] = true
			p.note(s, at, Added)
		}
	}
	if found, unknown, err = p.findFiles(ctx, s, locked, e.Hash == ""); err != nil || !isInput {
		return found, unknown, err
	}
	more, err := p.ignoredByDVC(ctx, s, place, listed)
	return append(found, more...), unknown, err
}

// ignoredByDVC returns the files of an input folder that DVC passes over and record does not. A step that
// lacked them would be stale from the start.
func (p *Project) ignoredByDVC(ctx context.Context, s *step, place string, listed map[string]bool) (files []file, err error) {
	all, err := p.space.Expand(ctx, workspace.Literal(place))
	for _, at := range all.Places {
		if listed[at] || !workspace.IsPath(at) {
			continue
		}
		c, err := p.read(ctx, p.space.FileOf(at))
		if err != nil {
			return nil, err
		}
		if c != nil {
			unstored := *c
			unstored.file = ""
			files = append(files, file{at, &unstored})
		}
	}
	if len(files) > 0 {
		p.plan.Warn(s.at, "stage %s: %s counts as an input, though DVC ignores it (%d in all); to leave such files out, copy the lines of %s to %s",
			s.name, files[0].path, len(files), ignoreFile, workspace.IgnoreFile)
	}
	return files, err
}

// addParams makes a file of parameters an input, in a version that has the values of the lock.
func (p *Project) addParams(ctx context.Context, s *step, name string) error {
	place, inside := p.placeOf(s.Folder, name)
	if !inside {
		p.plan.Warn(s.at, "stage %s: %s is left out, since it is no file of the workspace", s.name, name)
		return nil
	}
	s.Reads = append(s.Reads, workspace.Literal(place))
	here, err := p.read(ctx, p.space.FileOf(place))
	if err != nil {
		return err
	}
	fits := func(c *copyOf) bool { return hasValues(c, s.Params[name]) }
	if kind := path.Ext(place); here != nil && (kind == ".py" || kind == ".toml") {
		p.plan.Warn(s.at, "stage %s: the values in %s were not compared with the lock", s.name, place)
	} else if here == nil || !fits(here) {
		state := map[bool]string{false: Modified, true: Missing}[here == nil]
		p.note(s, place, state)
		if here = p.inGit(ctx, place, fits); here == nil && state == Modified {
			s.unknown = append(s.unknown, place)
		}
	}
	if here != nil {
		s.inputs = append(s.inputs, file{place, here})
	}
	return nil
}

// hasValues reports whether a YAML or JSON file gives some keys the values that the lock does.
func hasValues(c *copyOf, locked map[string]any) bool {
	text, err := c.text, error(nil)
	if text == nil {
		text, err = textfile.Read(c.file, source.MaxRecord)
	}
	var values map[string]any
	if top, malformed := parseYAML(source.Place{}, text); errors.Join(err, malformed) != nil || top.Decode(&values) != nil {
		return false
	}
	for key, want := range locked {
		got, found := values[key]
		if !found {
			got, found = scope(values).lookUp(key)
		}
		if !found || !reflect.DeepEqual(got, want) && (isComposite(got) || fmt.Sprint(got) != fmt.Sprint(want)) {
			return false
		}
	}
	return true
}

// order puts each step behind those that made its inputs. The lock lists stages as they first ran.
func (p *Project) order() error {
	maker := map[string]*step{}
	for _, s := range p.steps {
		for _, f := range s.outputs {
			maker[f.path] = s
		}
	}
	var ordered []*step
	placed := map[*step]bool{}
	var place func(s *step) error
	place = func(s *step) error {
		if done, begun := placed[s]; done {
			return nil
		} else if begun {
			return s.at.Errorf("stage %s depends on its own outputs, and lineage cannot have a cycle", s.name)
		}
		placed[s] = false
		for _, f := range s.inputs {
			if earlier := maker[f.path]; earlier != nil && earlier != s {
				if err := place(earlier); err != nil {
					return err
				}
			}
		}
		placed[s], ordered = true, append(ordered, s)
		return nil
	}
	for _, s := range p.steps {
		if err := place(s); err != nil {
			return err
		}
	}
	p.steps = ordered
	return nil
}
