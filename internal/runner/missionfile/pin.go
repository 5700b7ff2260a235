package missionfile

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/zeebo/blake3"

	"github.com/record/record/artifact"
)

// Pins holds the digests of the files that a verifier rests on, by their names in the mission file.
type Pins map[string]artifact.Digest

// unpinnedFolders hold what tools write for themselves, also while a verifier runs.
var unpinnedFolders = []string{".git", ".record", "__pycache__", ".pytest_cache"}

// HashPins reads every file in the command's arguments, and all that is listed in Pin. Its own
// program is left to HashProgram.
func (c Command) HashPins() (Pins, error) {
	pins := Pins{}
	for _, name := range c.wordsThatMayBeFiles() {
		if info, err := os.Stat(c.Resolve(name)); err == nil && info.Mode().IsRegular() {
			if pins[name], err = hashFile(c.Resolve(name)); err != nil {
				return nil, err
			}
		}
	}
	for _, name := range c.Pin {
		if err := pins.addTree(name, c.Resolve(name)); err != nil {
			return nil, fmt.Errorf("cannot pin %s: %w", name, err)
		}
	}
	return pins, nil
}

// wordsThatMayBeFiles also looks inside an argument, as --schema=s.json and the script of sh -c name files too.
func (c Command) wordsThatMayBeFiles() []string {
	words := slices.Clone(c.Args[1:])
	for _, arg := range c.Args[1:] {
		words = append(words, strings.FieldsFunc(arg, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("=,;&|<>()'\"`@", r) })...)
		if short, ok := strings.CutPrefix(arg, "-"); ok && len(short) > 1 {
			words = append(words, short[1:]) // as in -fpatterns.txt
		}
	}
	if filepath.IsAbs(c.Args[0]) {
		words = append(words, c.Args[0])
	}
	// What lies behind /dev/stdin and its like differs from one process to the next.
	return slices.DeleteFunc(words, func(word string) bool {
		return strings.HasPrefix(word, "/dev/std") || strings.HasPrefix(word, "/dev/fd/") || strings.HasPrefix(word, "/proc/")
	})
}

func (p Pins) addTree(name, root string) error {
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return err
	}
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			if path != root && slices.Contains(unpinnedFolders, entry.Name()) {
				return fs.SkipDir
			}
			return nil
		}
		p[filepath.ToSlash(filepath.Join(name, strings.TrimPrefix(path, root)))], err = hashFile(path)
		return err
	})
}

// Digest is what the mission records: the BLAKE3 of each name in order, after its length in bytes and a
// colon, and followed by its file's digest. It is zero for no files.
func (p Pins) Digest() artifact.Digest {
	if len(p) == 0 {
		return artifact.Digest{}
	}
	var all []byte
	for _, name := range slices.Sorted(maps.Keys(p)) {
		digest := p[name]
		all = append(fmt.Appendf(all, "%d:%s", len(name), name), digest[:]...)
	}
	return blake3.Sum256(all)
}

// ChangedSince names the files that are new, gone or other than they were.
func (p Pins) ChangedSince(earlier Pins) []string {
	names := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(p)), maps.Keys(earlier)))))
	return slices.DeleteFunc(names, func(name string) bool { return p[name] == earlier[name] })
}
