package growth

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

// A site is a workspace whose ledger has one shape at one size.
type site struct {
	testing.TB
	size int
	dir  string
	// vars are what $NAME stands for in a command. See shape for those that every site starts with.
	vars   map[string]string
	rounds int
}

func newSite(b *testing.B, dir string, sh shape, size int) *site {
	s := &site{TB: b, size: size, dir: filepath.Join(dir, fmt.Sprint(size), "work"), vars: map[string]string{}}
	s.write("source.txt", "source\n")
	l, err := ledger.Init(b.Context(), filepath.Join(s.dir, ".record"), ledger.Settings{}, ledger.Options{Actor: "ana"})
	s.check(err)
	maker := &maker{site: s, ledger: l}
	s.vars["top"] = maker.add(ledger.File{Name: "source.txt", Text: "source\n", At: "source.txt"}).ID
	s.vars["path"] = "source.txt"
	sh.make(maker)
	s.check(l.Close())
	furnish(s)
	return s
}

// furnish adds what the commands take for granted, whatever the shape.
func furnish(s *site) {
	s.write(".gitignore", "*\n")
	s.write("plan.yaml", "text: Rename\nwindow: 2h\non_lease_expiry: recover\ncommitments: [{id: rename, owner: ana, text: Rename}]\n")
	s.vars["key"] = string(ledgertest.NewKey(s).Public)
	s.must("git init -qb main")
	s.must("git commit -qm start --allow-empty")
	s.must("record note $need here --as bo")
	s.must("record run --in $path --out last.txt -- cp $path last.txt")
	s.vars["tip"] = firstID(s.must("record show last.txt --json"))
}

func (s *site) check(err error) {
	s.Helper()
	ledgertest.Check(s, err)
}

func (s *site) write(path, text string) {
	path = filepath.Join(s.dir, path)
	s.check(os.MkdirAll(filepath.Dir(path), 0o777))
	s.check(os.WriteFile(path, []byte(text), 0o666))
}

// nextRound gives $i a new value, and writes the files that must differ from one round to the next.
func (s *site) nextRound() {
	s.rounds++
	s.vars["i"] = fmt.Sprint(s.rounds)
	s.write("new.txt", fmt.Sprintln("round", s.rounds))
	s.write("mission.yaml", fmt.Sprintf("name: survey%d\nbudget: {ceiling: 50, reserve: 10}\ndeadline: 2h\nverifiers: [{builtin: output}]\nneeds: [{kind: gated, subject: wells}]\n", s.rounds))
}

// run runs a line, whose words are split at spaces, and returns its output and the CPU time of its processes.
func (s *site) run(line, stdin string) (output []byte, exit int, cost time.Duration) {
	words := strings.Fields(os.Expand(line, func(name string) string {
		if s.vars[name] == "" {
			s.Fatalf("%s: $%s has no value", line, name)
		}
		return s.vars[name]
	}))
	if words[0] == "record" {
		words[0] = program()
	}
	var stdout, stderr bytes.Buffer
	command := exec.Command(words[0], words[1:]...)
	command.Dir, command.Stdin, command.Stdout, command.Stderr = s.dir, strings.NewReader(stdin), &stdout, &stderr
	command.Env = append(command.Environ(), "RECORD_LEDGER="+filepath.Join(s.dir, ".record"))
	if err := command.Run(); command.ProcessState == nil {
		s.Fatal(err)
	}
	ended := command.ProcessState
	return append(stdout.Bytes(), stderr.Bytes()...), ended.ExitCode(), ended.UserTime() + ended.SystemTime()
}

func (s *site) must(line string) []byte {
	output, exit, _ := s.run(line, "")
	if exit != 0 {
		s.Fatalf("%s: exit %d\n%.2000s", line, exit, output)
	}
	return output
}

var (
	idMember    = regexp.MustCompile(`"id": ?"([^"]+)"`)
	tokenMember = regexp.MustCompile(`"token": ?"([^"]+)"`)
)

func firstID(output []byte) string {
	if found := idMember.FindSubmatch(output); found != nil {
		return string(found[1])
	}
	return ""
}

// play runs a round of commands in turn, and returns the cost of each.
func (s *site) play(commands []command) (costs []time.Duration) {
	s.nextRound()
	for _, c := range commands {
		output, exit, cost := s.run(c.line, c.stdin)
		if exit != 0 && exit != c.mayExit {
			s.Errorf("at size %d, %s: exit %d\n%.600s", s.size, c.line, exit, output)
		}
		if c.names != "" {
			s.vars[c.names] = firstID(output)
		}
		if found := tokenMember.FindSubmatch(output); found != nil {
			s.vars["token"] = string(found[1])
		}
		costs = append(costs, cost)
	}
	return costs
}
