package missionfile

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/blake3"
	"go.yaml.in/yaml/v3"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules/gate"
)

// DefaultTimeout is how long a verifier's command has for one result.
const DefaultTimeout = time.Minute

// A Command is a verifier that is a program. Its paths are as written, relative to Dir.
type Command struct {
	Name      string
	Args      []string
	Dir       string // the mission file's folder
	Timeout   time.Duration
	Good, Bad []string // samples that it must pass and fail
	Pin       []string // files and folders that it rests on, besides those in Args
	// Together runs it once for a whole result, which it reads from RECORD_TASK, and not once for each part.
	Together bool
}

func (f *File) readVerifier(r *reader, node *yaml.Node, dir string) gate.Verifier {
	entry := r.mapping(node, "a verifier", "builtin", "name", "actor", "command", "good", "bad", "timeout", "pin", "parts")
	v := gate.Verifier{Builtin: strings.ToLower(entry.text("builtin")), Name: entry.text("name"), Actor: entry.text("actor")}
	if !entry.has("command") {
		if slices.ContainsFunc([]string{"good", "bad", "timeout", "pin", "parts"}, entry.has) {
			r.fail(node, "good, bad, timeout, pin and parts belong to a verifier with a command")
		}
		return v
	}
	c := Command{
		Name: v.Name, Args: entry.texts("command"), Dir: dir, Timeout: cmp.Or(entry.duration("timeout"), DefaultTimeout),
		Good: entry.texts("good"), Bad: entry.texts("bad"), Pin: entry.texts("pin"), Together: strings.EqualFold(entry.text("parts"), "together"),
	}
	if entry.has("parts") && !c.Together && !strings.EqualFold(entry.text("parts"), "each") {
		r.fail(entry.values["parts"], "parts must be each or together, not %.40q", entry.text("parts"))
	}
	if len(c.Args) == 0 || c.Args[0] == "" || (entry.values["command"].Kind == yaml.ScalarNode && strings.Contains(c.Args[0], " ")) {
		r.fail(node, "no shell reads a command, so give it as a list of words, like [./check.sh, --strict]")
	}
	if r.err == nil && len(f.Commands) <= gate.MaxVerifiers && slices.ContainsFunc(f.Commands, c.repeats) {
		r.fail(node, "the command of %.80q is listed twice, and each verifier has one vote", c.Name)
	}
	f.Commands = append(f.Commands, c)
	v.Command = c.Digest()
	return v
}

// repeats sees through other spellings of a program's path, which the ledger cannot.
func (c Command) repeats(other Command) bool {
	program := func(c Command) string {
		if path, own := c.OwnProgram(); own {
			return path
		}
		return filepath.Clean(c.Args[0])
	}
	return program(c) == program(other) && slices.Equal(c.Args[1:], other.Args[1:])
}

// Digest is what the mission records of the command line: the BLAKE3 of its words, each after its
// length in bytes and a colon, and then "together" if it takes a result so.
func (c Command) Digest() artifact.Digest {
	var words []byte
	for _, word := range c.Args {
		words = fmt.Appendf(words, "%d:%s", len(word), word)
	}
	if c.Together {
		words = append(words, "together"...)
	}
	return blake3.Sum256(words)
}

// Resolve returns where a path in the mission file leads.
func (c Command) Resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.Dir, path)
}

// OwnProgram returns the program's file if it lies beside the mission, and is not the system's.
func (c Command) OwnProgram() (string, bool) {
	program := c.Args[0]
	return c.Resolve(program), !filepath.IsAbs(program) && filepath.Base(program) != program
}

// HashProgram returns the digest of OwnProgram, or zero if there is none.
func (c Command) HashProgram() (digest artifact.Digest, err error) {
	path, own := c.OwnProgram()
	if !own {
		return digest, nil
	}
	return hashFile(path)
}

func hashFile(path string) (digest artifact.Digest, err error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return digest, fmt.Errorf("%s is no file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return digest, err
	}
	defer file.Close()
	hash := blake3.New()
	if _, err := io.Copy(hash, file); err != nil {
		return digest, err
	}
	return artifact.Digest(hash.Sum(nil)), nil
}
