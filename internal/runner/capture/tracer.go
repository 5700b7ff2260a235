package capture

import (
	"cmp"
	"context"
	"maps"
	"math"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/record/record/internal/runner/trace"
	"github.com/record/record/internal/workspace"
)

// A tracer sorts the files that a command opens into inputs and outputs. The command waits while a call is noted.
type tracer struct {
	*run
	first   workspace.Stamps // how each file was when the command first touched it
	read    workspace.Stamps // the files that it read as they were before the run
	written map[string]bool  // the files and folders that it wrote, moved or removed
	err     error
}

func newTracer(r *run) *tracer {
	return &tracer{run: r, first: workspace.Stamps{}, read: workspace.Stamps{}, written: map[string]bool{}}
}

func (t *tracer) note(ctx context.Context, access trace.Access) {
	// Most calls are for the system's own files.
	if !strings.HasPrefix(access.File, t.Space.Top) && !t.mayBeHanded(access.File) {
		return
	}
	place := t.Space.PlaceOf(access.File)
	if source, compiled := pythonSource(place); compiled {
		if !access.Reads || access.Writes {
			return
		}
		place = source
	}
	if !t.matters(place) {
		return
	}
	if info, err := os.Lstat(access.File); access.Moves && err == nil && info.IsDir() {
		found, _ := t.Space.Expand(ctx, workspace.Literal(place)) // what cannot be listed cannot be recorded
		for _, file := range found.Places {
			t.touch(file, access)
		}
		t.written[place] = true
		t.linkBeforeChange(ctx, found.Places)
		return
	}
	if t.touch(place, access); t.written[place] {
		t.linkBeforeChange(ctx, []string{place})
	}
}

func (t *tracer) mayBeHanded(file string) bool {
	folder := os.Getenv("RECORD_INPUTS")
	return folder != "" && strings.HasPrefix(file, folder)
}

// pythonSource returns the file that a compiled one stands for, since Python may open only the latter.
func pythonSource(place string) (string, bool) {
	dir, name := path.Split(place)
	module, _, _ := strings.Cut(name, ".")
	return path.Join(path.Dir(path.Dir(dir)), module+".py"), path.Base(dir) == "__pycache__"
}

func (t *tracer) matters(place string) bool {
	if _, handed := t.handedID(place); handed {
		return true
	}
	if _, seen := t.first[place]; seen || !workspace.IsPath(place) || place == "." {
		return seen
	}
	ignored, err := t.Space.Ignores(place)
	t.err = cmp.Or(t.err, err)
	return !ignored && !t.Space.Installed(place)
}

func (t *tracer) touch(place string, access trace.Access) {
	now, _ := t.Space.StampOf(place)
	if _, seen := t.first[place]; !seen {
		if t.first[place] = now; t.inWrittenFolder(place) {
			t.first[place] = workspace.Stamp{}
		}
	}
	if access.Reads && now.Exists() && now == t.first[place] {
		t.read[place] = now
	}
	if access.Writes && !t.written[place] {
		if t.written[place] = true; t.BeforeWrite != nil && now.Exists() && now == t.first[place] {
			t.BeforeWrite(place)
		}
		now.Settle()
	}
}

func (t *tracer) inWrittenFolder(place string) bool {
	for dir := path.Dir(place); workspace.IsPath(dir) && dir != "."; dir = path.Dir(dir) {
		if t.written[dir] {
			return true
		}
	}
	return false
}

// linkBeforeChange records inputs while they still have the bytes that were read. They are stored
// whatever their size, since nothing else will have them.
func (t *tracer) linkBeforeChange(ctx context.Context, places []string) {
	places = slices.DeleteFunc(slices.Clone(places), func(place string) bool { return !t.read[place].Exists() || t.linked[place] })
	if len(places) > 0 {
		t.err = cmp.Or(t.err, t.linkFound(ctx, places, math.MaxInt64))
	}
}

func (t *tracer) linkInputs(ctx context.Context) error {
	places := slices.DeleteFunc(slices.Sorted(maps.Keys(t.read)), func(place string) bool {
		now, _ := t.Space.StampOf(place)
		return !now.Exists()
	})
	return cmp.Or(t.err, t.linkUndeclared(ctx, places))
}

func (t *tracer) outputs(ctx context.Context) (places []string, err error) {
	for _, place := range slices.Sorted(maps.Keys(t.written)) {
		info, err := os.Stat(t.Space.FileOf(place))
		if err != nil || !workspace.IsPath(place) || !info.IsDir() && !info.Mode().IsRegular() {
			continue
		}
		found, err := t.Space.Expand(ctx, workspace.Literal(place))
		if err != nil {
			return nil, withoutLocation(err)
		}
		for _, file := range found.Places {
			if now, _ := t.Space.StampOf(file); now != cmp.Or(t.first[file], t.snapshot[file]) && !t.isStream(file, t.Err) {
				places = append(places, file)
			}
		}
	}
	return places, nil
}
