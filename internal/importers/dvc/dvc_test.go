package dvc

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/internal/importers/plan"
	"github.com/record/record/internal/importers/source"
	"github.com/record/record/internal/workspace"
)

func folderWith(t testing.TB, namesAndTexts ...string) string {
	dir := t.TempDir()
	for i := 0; i < len(namesAndTexts); i += 2 {
		if err := os.WriteFile(filepath.Join(dir, namesAndTexts[i]), []byte(namesAndTexts[i+1]), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

const templated = `
vars: [more.yaml]
stages:
  plain: {wdir: "${places.all[1]}/${extra}"}
  lost: {wdir: "${nowhere}"}
  list: {foreach: [a, 2], do: {wdir: "${item}"}}
  named: {foreach: "${models}", do: {wdir: "${key}/${item.dir}"}}
  indexed: {foreach: [{dir: x}, {dir: y}], do: {wdir: "${item.dir}"}}
  grid: {matrix: {size: [big, big-2], config: [{dir: x}, {dir: y}]}, wdir: "${item.size}/${item.config.dir}"}
`

func TestWhereAStageRuns(t *testing.T) {
	p, err := readPipeline(folderWith(t, pipelineFile, templated, "more.yaml", "extra: e", paramsFile, "places: {all: [p, q]}\nmodels: {svm: {dir: s}}"))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"plain": "q/e", "list@a": "a", "list@2": "2", "named@svm": "svm/s", "indexed@1": "y", "grid@big-2-config1": "big-2/y",
		"lost": "", "gone": "", "list": "", "list@c": "", "plain@a": "", "named@tree": "", "grid@small-config0": "",
	} {
		if d, err := p.define(name); (err != nil) != (want == "") || err == nil && d.WorkDir != want {
			t.Errorf("%s: got %q, %v; want %q", name, d.WorkDir, err, want)
		}
	}
}

func TestEachOfSeveralCommandsHasAShellOfItsOwn(t *testing.T) {
	dir := folderWith(t, "here", "")
	script := commands{"cd /", "A=1", "echo one # a comment", "false || echo two", `ls; echo "$A"`, "false", "echo never"}.script()
	shell := exec.Command(testenv.Program(t, "sh"), "-c", script)
	shell.Dir, shell.Env = dir, []string{"PATH=" + os.Getenv("PATH")}
	if out, err := shell.Output(); err == nil || string(out) != "one\ntwo\nhere\n\n" {
		t.Errorf("%s\nprinted %q, %v", script, out, err)
	}
}

const alpha = "md5: 9f9f90dbe3e5ee1218c86b8839db1995"

var refusedLocks = []string{
	"a: {cmd: x, deps: [{path: f, " + alpha + "}], outs: [{path: g, " + alpha + "}]}\nb: {cmd: x, deps: [{path: g, " + alpha + "}], outs: [{path: f, " + alpha + "}]}",
	"a: {cmd: x, outs: [{path: d, md5: 9f9f90dbe3e5ee1218c86b8839db1995.dir, files: [{relpath: ../f, " + alpha + "}]}]}",
	"a: {cmd: x, outs: 3}", "a: {outs: []}", "[]", "",
}

func readText(t testing.TB, lock, defined string) error {
	dir := folderWith(t, LockFile, lock, "f", "alpha\n", "g", "alpha\n")
	if defined != "" {
		if err := os.WriteFile(filepath.Join(dir, pipelineFile), []byte(defined), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	_, err := Read(t.Context(), &plan.Plan{}, workspace.At(dir), filepath.Join(dir, LockFile))
	return err
}

func TestLocksThatAreRefused(t *testing.T) {
	for _, lock := range refusedLocks {
		if _, refused := errors.AsType[*source.Error](readText(t, lock, "")); !refused {
			t.Errorf("%s was not refused", lock)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, lock := range refusedLocks {
		f.Add(lock, "")
	}
	f.Add("grid@big-config0: {cmd: x}\nnamed@a: {cmd: x}", templated)
	f.Fuzz(func(t *testing.T, lock, defined string) {
		err := readText(t, lock, defined)
		if _, refused := errors.AsType[*source.Error](err); err != nil && !refused {
			t.Fatal(err)
		}
	})
}
