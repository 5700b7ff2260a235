//go:build unix

package rerun

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/pipeline"
	"github.com/record/record/internal/runner/capture"
	"github.com/record/record/internal/workspace"
	"github.com/record/record/internal/workspace/recipe"
	"github.com/record/record/ledger"
)

// A tree is the text of each file in a workspace.
type tree map[string]string

type modelStep struct {
	in        []string // files, or a folder
	out, line string
	compute   func(tree) string
}

// The first step loses some of its input, so that a change can stop there. The third works in place.
var analysis = []modelStep{
	{[]string{"a"}, "x", `read -r first rest <a; printf %s "$first" >x`, func(t tree) string { return strings.Fields(t["a"])[0] }},
	{[]string{"x", "b"}, "y", `cat x b >y`, func(t tree) string { return t["x"] + t["b"] }},
	{[]string{"y", "c"}, "y", `cat c >>y`, func(t tree) string { return t["y"] + t["c"] }},
	{[]string{"d"}, "z", `cat d/* >z`, func(t tree) string { return t["d/0"] + t["d/1"] + t["d/2"] }},
	{[]string{"y", "z"}, "out", `cat y z >out`, func(t tree) string { return t["y"] + t["z"] }},
}

func (s modelStep) reads(t tree) tree {
	read := maps.Clone(t)
	maps.DeleteFunc(read, func(path, _ string) bool { return !slices.Contains(s.in, strings.Split(path, "/")[0]) })
	return read
}

// A pastRun is all that the model remembers of a run.
type pastRun struct {
	step  int
	read  tree
	wrote string
}

type model []pastRun

// fresh says whether some run wrote a text to a path from what is there now, which is fresh itself.
func (m model) fresh(now tree, path, text string) bool {
	made := false
	for _, r := range m {
		if analysis[r.step].out != path || r.wrote != text {
			continue
		}
		made = true
		seen := analysis[r.step].reads(now)
		if r.step == 2 {
			seen["y"] = r.read["y"]
		}
		if maps.Equal(seen, r.read) && !slices.ContainsFunc(slices.Collect(maps.Keys(r.read)), func(input string) bool { return !m.fresh(now, input, r.read[input]) }) {
			return true
		}
	}
	return !made
}

// build runs steps in the model, and returns the files afterwards.
func (m *model) build(now tree, steps ...int) tree {
	now = maps.Clone(now)
	for _, i := range steps {
		r := pastRun{i, analysis[i].reads(now), analysis[i].compute(now)}
		*m, now[analysis[i].out] = append(*m, r), r.wrote
	}
	return now
}

type world struct {
	*testing.T
	ledger *ledger.Ledger
	space  *workspace.Workspace
}

func (w world) read() tree {
	files, top := tree{}, os.DirFS(w.space.Top)
	ledgertest.Check(w, fs.WalkDir(top, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var text []byte
			text, err = fs.ReadFile(top, path)
			files[path] = string(text)
		}
		return err
	}))
	return files
}

func (w world) checkOut(files tree) {
	now := w.read()
	for path := range now {
		if _, kept := files[path]; !kept {
			ledgertest.Check(w, os.Remove(filepath.Join(w.space.Top, path)))
		}
	}
	for path, text := range files {
		if now[path] != text {
			ledgertest.Check(w, w.space.Put(path, strings.NewReader(text), false))
		}
	}
}

func (w world) run(steps ...int) {
	for _, i := range steps {
		action := recipe.Action{Command: []string{"sh", "-c", analysis[i].line}, Writes: []workspace.Pattern{workspace.Literal(analysis[i].out)}}
		for _, input := range analysis[i].in {
			action.Reads = append(action.Reads, workspace.Literal(input))
		}
		result, err := capture.Run(w.Context(), w.ledger, capture.Request{Action: action, Space: w.space, Replay: true, Streams: quiet, Warn: w.Errorf})
		if err != nil || result.Failure != "" {
			w.Fatalf("step %d: %v %s", i, err, result.Failure)
		}
	}
}

var quiet = capture.Streams{Out: os.Stderr, Err: os.Stderr}

func (w world) stale() (paths []string) {
	files, err := pipeline.New((*op.Handle)(w.ledger), w.space).Outputs(w.Context(), nil)
	ledgertest.Check(w, err)
	for _, f := range files {
		if f.State != pipeline.Current {
			paths = append(paths, f.Path+" "+f.State)
		}
	}
	return paths
}

// rerun returns the steps that ran, in order.
func (w world) rerun(jobs int) (ran []int) {
	outcomes, err := Run(w.Context(), w.ledger, Request{Space: w.space, Jobs: jobs, Streams: quiet, Warn: w.Errorf, Report: func(Outcome) {}})
	ledgertest.Check(w, err)
	for _, o := range outcomes {
		if o.Status == Ran {
			ran = append(ran, slices.IndexFunc(analysis, func(s modelStep) bool { return strings.Contains(o.Command, s.line) }))
		} else if o.Status != Unneeded {
			w.Fatalf("%+v", o)
		}
	}
	return ran
}

func TestStaleAndRerunAgreeWithANaiveModel(t *testing.T) {
	t.Setenv("RECORD_CONFIG", t.TempDir())
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			playHistory(t, rand.New(rand.NewPCG(seed, 14)))
		})
	}
}

func playHistory(t *testing.T, random *rand.Rand) {
	l := ledgertest.New(t)
	all := []int{0, 1, 2, 3, 4}
	worktrees := []world{{t, l.Ledger, workspace.At(t.TempDir())}, {t, l.Ledger, workspace.At(t.TempDir())}}
	var m model
	start := tree{"a": "a0 0\n", "b": "b0", "c": "c0", "d/0": "d0"}
	worktrees[0].checkOut(start)
	worktrees[0].run(all...)
	branches := []tree{m.build(start, all...)}
	worktrees[1].checkOut(branches[0])

	for turn := range 30 {
		w := worktrees[random.IntN(2)]
		now, pick := w.read(), random.IntN(2) // so few values that edits are often reverts
		switch move := random.IntN(11); move {
		case 0, 1:
			now["a"] = fmt.Sprintf("a%d %d\n", pick, random.IntN(2))
		case 2, 3:
			name := []string{"b", "c"}[move-2]
			now[name] = fmt.Sprint(name, pick)
		case 4:
			if name := fmt.Sprint("d/", 1+pick); now[name] == "" {
				now[name] = name
			} else {
				delete(now, name)
			}
		case 5:
			branches, now = append(branches, now), branches[random.IntN(len(branches))]
		case 6:
			steps := [][]int{{0}, {1, 2}, {3}, {4}}[random.IntN(4)]
			w.run(steps...)
			now = m.build(now, steps...)
		case 7: // a merge takes one output from another branch
			name := []string{"x", "y", "z", "out"}[random.IntN(4)]
			now = maps.Clone(now)
			now[name] = branches[random.IntN(len(branches))][name]
		default:
			stale := w.stale()
			ran := w.rerun(1 + pick)
			want := new(model).build(now, all...)
			if got := w.read(); !maps.Equal(got, want) {
				t.Fatalf("turn %d: after steps %v the files are\n%q, and a clean build of\n%q gives\n%q", turn, ran, got, now, want)
			}
			if (len(stale) == 0) != (len(ran) == 0) || len(slices.Compact(slices.Sorted(slices.Values(ran)))) < len(ran) {
				t.Fatalf("turn %d: %v were stale, and the steps %v ran", turn, stale, ran)
			}
			// Each step that ran has met what it meets in a clean build.
			var clean model
			clean.build(now, all...)
			for _, i := range ran {
				m = append(m, clean[i])
			}
			now = want
		}
		w.checkOut(now)
		var want []string
		for _, path := range []string{"out", "x", "y", "z"} {
			if !m.fresh(now, path, now[path]) {
				want = append(want, path+" stale")
			}
		}
		if got := w.stale(); !slices.Equal(got, want) {
			t.Fatalf("turn %d: with %q, got %q, want %q", turn, now, got, want)
		}
	}
	l.WantSound()
}
