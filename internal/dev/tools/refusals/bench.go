package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// The switch is a file, since test scripts give their processes an environment of their own.
const (
	switchFile = "off"
	metFile    = "met"
	none       = -1
)

// A bench is a temporary folder with the overlay, the test programs and the switch.
type bench struct{ dir string }

func (b bench) path(name string) string { return filepath.Join(b.dir, name) }

type test struct {
	program, dir, name string
	took               time.Duration // with every refusal on
}

func output(dir, program string, args ...string) (string, error) {
	command := exec.Command(program, args...)
	command.Dir, command.Stderr = dir, os.Stderr
	text, err := command.Output()
	return strings.TrimSpace(string(text)), err
}

func (b bench) compile(packages []string) (tests []test, err error) {
	dirs, err := output(".", "go", append([]string{"list", "-f", "{{if or .TestGoFiles .XTestGoFiles}}{{.Dir}}{{end}}"}, packages...)...)
	if err != nil {
		return nil, err
	}
	for i, dir := range strings.Split(dirs, "\n") {
		program := b.path(fmt.Sprint(i, ".test.exe"))
		if _, err := output(dir, "go", "test", "-c", "-vet=off", "-overlay", b.path(overlayFile), "-o", program); err != nil {
			return nil, err
		}
		names, err := output(dir, program, "-test.list", "^Test")
		if err != nil {
			return nil, err
		}
		for name := range strings.FieldsSeq(names) {
			if name == "TestScriptsElsewhere" {
				continue // the same scripts on other back ends, which meet the same rules
			}
			scripts, _ := filepath.Glob(filepath.Join(dir, "testdata", "script", "*.txtar"))
			if name != "TestScripts" || len(scripts) == 0 {
				tests = append(tests, test{program: program, dir: dir, name: name})
				continue
			}
			for _, script := range scripts {
				tests = append(tests, test{program: program, dir: dir, name: name + "/" + strings.TrimSuffix(filepath.Base(script), ".txtar")})
			}
		}
	}
	return tests, nil
}

// passes runs a test with one refusal off. A test that then hangs has failed.
func (b bench) passes(t *test, off int) bool {
	if err := os.WriteFile(b.path(switchFile), []byte(strconv.Itoa(off)), 0o666); err != nil {
		panic(err)
	}
	limit := 5 * time.Minute
	if off != none {
		limit = 30*time.Second + 10*t.took
	}
	command := exec.Command(t.program, "-test.failfast", "-test.timeout", limit.String(), "-test.run", "^"+strings.ReplaceAll(t.name, "/", "$/^")+"$")
	command.Dir = t.dir
	began := time.Now()
	err := command.Run()
	if off == none {
		t.took = time.Since(began)
	}
	return err == nil
}
