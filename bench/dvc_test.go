package bench

import (
	"crypto/rand"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

var dvc = flag.String("dvc", "dvc", "the DVC program to measure beside record")

// A project is a folder with a ledger or a DVC repository of its own.
type project struct {
	testing.TB
	dir string
}

func newProject(b *testing.B, files, size int) project {
	p := project{b, b.TempDir()}
	content := make([]byte, size)
	for i := range files {
		name := filepath.Join(p.dir, "work", "data", fmt.Sprint(i/200), fmt.Sprint(i, ".bin"))
		check(b, os.MkdirAll(filepath.Dir(name), 0o777))
		_, _ = rand.Read(content)
		check(b, os.WriteFile(name, content, 0o666))
	}
	return p
}

func (p project) run(name string, args ...string) time.Duration {
	if name == *program {
		name, _ = filepath.Abs(name)
	}
	command := exec.Command(name, args...)
	command.Dir = filepath.Join(p.dir, "work")
	own := filepath.Join(p.dir, "own")
	command.Env = append(os.Environ(), "RECORD_LEDGER=", "RECORD_CONFIG="+own, "RECORD_CACHE="+own, "DVC_SITE_CACHE_DIR="+own, "DVC_NO_ANALYTICS=1")
	return timed(func() {
		if out, err := command.CombinedOutput(); err != nil {
			p.Fatalf("%s %v: %v\n%s", name, args, err, out)
		}
	})
}

// forget removes all that either tool knows, and lets the disk come to rest.
func (p project) forget() {
	p.run("rm", "-rf", ".record", ".dvc", ".dvcignore", "data.dvc", "../own")
	p.run("sync")
}

func BenchmarkBesideDVC(b *testing.B) {
	if _, err := exec.LookPath(*dvc); err != nil {
		b.Skip("DVC is missing; install it, or name it with -dvc")
	}
	files := scaled(20_000)
	p := newProject(b, files, 100_000)
	var statuses [2][]time.Duration
	status := func(side int, name string, args ...string) {
		for range 5 {
			statuses[side] = append(statuses[side], p.run(name, args...))
		}
	}
	took := race(func() time.Duration {
		p.forget()
		p.run(*program, "init")
		defer status(0, *program, "stale")
		return p.run(*program, "run", "--in", "data", "--out", "done", "--", "touch", "done")
	}, func() time.Duration {
		p.forget()
		p.run(*dvc, "init", "--no-scm")
		p.run(*dvc, "config", "core.check_update", "false")
		defer status(1, *dvc, "status")
		return p.run(*dvc, "add", "data")
	})
	compare(fmt.Sprintf("A first capture of %d files of 100 kB", files), per(files, took[0]), "dvc add", per(files, took[1]), 2)
	compare("stale, with nothing changed", per(files, statuses[0]), "dvc status", per(files, statuses[1]), 8)
}

// BenchmarkTrace runs a Python script that imports some of the standard library and hashes 200 files.
func BenchmarkTrace(b *testing.B) {
	p := newProject(b, 200, 100_000)
	check(b, os.WriteFile(filepath.Join(p.dir, "work", "sum.py"), []byte(`import argparse, asyncio, csv, decimal, glob, hashlib, json, logging, statistics
sums = [hashlib.sha256(open(name, "rb").read()).hexdigest() for name in sorted(glob.glob("data/*/*"))]
json.dump(sums, open("sums.json", "w"))
`), 0o666))
	p.run(*program, "init")
	tenRuns := func(flags ...string) side {
		return func() (took time.Duration) {
			for range 10 {
				took += p.run(*program, append(append([]string{"run"}, flags...), "--", "python3", "sum.py")...)
			}
			return took
		}
	}
	took := race(tenRuns("--trace"), tenRuns("--in", "data", "--out", "sums.json"))
	bound("A traced step, against the same step declared", float64(percentile(took[0], 50))/float64(percentile(took[1], 50)), 1.3, "×")
}
