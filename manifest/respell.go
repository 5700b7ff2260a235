package manifest

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// respell looks for the files of missing entries under other spellings of their names, and returns
// the results that now have a File to read.
func (f *folder) respell(results []Result, strict bool) []*Result {
	if !slices.ContainsFunc(results, func(r Result) bool { return r.Status == Missing }) {
		return nil
	}
	s := speller{folder: f, folders: map[string]map[string][]string{}, listed: make(map[string]bool, len(results))}
	for i := range results {
		s.listed[results[i].Name] = true
	}
	var respelled []*Result
	for i := range results {
		if r := &results[i]; r.Status == Missing && s.respell(r, strict) {
			respelled = append(respelled, r)
		}
	}
	return respelled
}

type speller struct {
	folder  *folder
	folders map[string]map[string][]string // folder → looseKey → the names in it
	listed  map[string]bool                // the files that an entry has taken
}

func (s *speller) respell(r *Result, strict bool) bool {
	slashed := path.Clean(strings.ReplaceAll(r.Name, `\`, "/"))
	if leavesFolder(slashed) && !s.folder.allowOutside {
		r.Status, r.Detail = Outside, errOutside.Error()
		return false
	}
	similar := s.similar(r.Name)
	if slashed != r.Name {
		similar = append(similar, s.similar(slashed)...)
	}
	var fits []string
	for _, name := range similar {
		form := norm.NFC.String(name)
		if name != r.Name && !s.listed[name] && (form == norm.NFC.String(r.Name) || form == norm.NFC.String(slashed)) {
			fits = append(fits, name)
		}
	}
	switch {
	case len(fits) == 0:
		r.Detail = s.hint(r.Name, similar)
	case len(fits) > 1:
		r.Status, r.Detail = Inexact, fmt.Sprintf("no file has exactly this name, and it fits several: %+q", fits)
	case strict:
		s.listed[fits[0]] = true
		r.Status, r.File, r.Detail = Inexact, fits[0], difference(r.Name, slashed, fits[0])
	default:
		s.listed[fits[0]] = true
		r.File, r.Detail = fits[0], difference(r.Name, slashed, fits[0])
		return true
	}
	return false
}

// similar returns the existing names that equal name part by part under looseKey.
func (s *speller) similar(name string) []string {
	found := []string{""}
	if path.IsAbs(name) {
		found, name = []string{"/"}, name[1:]
	}
	for part := range strings.SplitSeq(name, "/") {
		var next []string
		for _, dir := range found {
			if part == ".." {
				next = append(next, path.Join(dir, part))
			}
			for _, child := range s.children(dir)[looseKey(part)] {
				next = append(next, path.Join(dir, child))
			}
		}
		found = next
	}
	return found
}

func (s *speller) children(dir string) map[string][]string {
	children, ok := s.folders[dir]
	if ok {
		return children
	}
	children = map[string][]string{}
	s.folders[dir] = children
	if sub := s.folder.subfolder(dir); sub.err == nil {
		// A folder that cannot be listed offers no other spelling.
		entries, _ := os.ReadDir(sub.prefix)
		for _, entry := range entries {
			key := looseKey(entry.Name())
			children[key] = append(children[key], entry.Name())
		}
	}
	return children
}

// hint says why a file may seem to be missing.
func (s *speller) hint(name string, similar []string) string {
	if slices.Contains(similar, name) {
		return "it is a link that leads nowhere"
	}
	for _, other := range similar {
		if !s.listed[other] {
			return fmt.Sprintf("there is a %q, which differs in letter case or in spaces at an end", other)
		}
	}
	if !utf8.ValidString(name) {
		return "the name is not UTF-8; if the manifest was saved in a Windows code page, save it as UTF-8"
	}
	return ""
}

func difference(name, slashed, file string) string {
	const form, separator = "another Unicode form", `/ as the separator in place of \`
	switch {
	case file == slashed:
		return "the name matches only with " + separator
	case norm.NFC.String(file) == norm.NFC.String(name):
		return "the name matches only in " + form
	}
	return "the name matches only in " + form + " and with " + separator
}

// looseKey is equal for names that differ in Unicode form, letter case or spaces at either end.
func looseKey(name string) string {
	return strings.ToLower(norm.NFC.String(strings.TrimSpace(name)))
}

// leavesFolder judges a clean name as any system would, so that "C:/x" is absolute everywhere.
func leavesFolder(name string) bool {
	return path.IsAbs(name) || name == ".." || strings.HasPrefix(name, "../") || len(name) > 2 && name[1:3] == ":/"
}
