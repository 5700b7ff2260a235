package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"sync"

	"github.com/record/record/internal/workspace/gitattr"
)

// CheckOptions adjust Check. The zero value checks each listed file and looks at nothing else.
type CheckOptions struct {
	Options
	// Complete reports the files that Create would list and the manifest does not.
	Complete bool
	// IgnoreMissing makes a missing file no fault, as long as some other file matches.
	IgnoreMissing bool
	// Strict makes it a fault that a name matches only in another Unicode form or separator, and
	// keeps IgnoreMissing from passing over a name that nearly matches a file.
	Strict bool
}

// Check compares the files in dir with the manifest, on every core. What is wrong with a file is in
// the report; an error means that the check itself could not be made.
func (m *Manifest) Check(ctx context.Context, dir string, opt CheckOptions) (*Report, error) {
	f, err := openFolder(dir, opt.AllowOutside)
	if err != nil {
		return nil, err
	}
	var present listing
	if opt.Complete {
		if present, err = f.list(ctx, opt.Options); err != nil {
			return nil, err
		}
	}
	results := make([]Result, len(m.Entries))
	err = onEveryCore(ctx, f, len(results), opt.Progress, func(h *hasher, i int) error {
		results[i].Entry = m.Entries[i]
		h.compare(&results[i])
		return nil
	})
	if err != nil {
		return nil, err
	}
	respelled := f.respell(results, opt.Strict)
	err = onEveryCore(ctx, f, len(respelled), opt.Progress, func(h *hasher, i int) error {
		h.compare(respelled[i])
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i := range results {
		switch r := &results[i]; {
		case r.Status != Missing:
		case holdsChecksum().MatchString(r.Name):
			r.Detail = fmt.Sprintf("line %d runs on into another checksum; put each on a line of its own", r.Line)
		case opt.IgnoreMissing && (!opt.Strict || r.Detail == ""):
			r.Status = Ignored
		}
	}
	return &Report{Results: append(results, f.unlisted(present.files, results)...), Skipped: present.skipped}, nil
}

// holdsChecksum matches the name that results from lines joined by a lone CR, or by cat where a file
// lacks its last line ending. A real file may have such a name, so only a missing one is suspect.
var holdsChecksum = sync.OnceValue(func() *regexp.Regexp {
	const digest = `([[:xdigit:]]{64}|[[:alnum:]+/]{43}=)`
	return regexp.MustCompile(digest + `[ \t]|\) ?= ?` + digest)
})

func (h *hasher) compare(r *Result) {
	name := cmp.Or(r.File, r.Name)
	actual, _, err := h.digest(name)
	switch {
	case errors.Is(err, errOutside):
		r.Status, r.Detail = Outside, err.Error()
	case isAbsent(err):
		r.Status = Missing
	case err != nil:
		r.Status, r.Detail = Unreadable, cause(err).Error()
	case actual == r.Digest:
		r.Status, r.Actual = OK, actual
	default:
		r.Status, r.Actual = Changed, actual
		if listed := h.listedLineEnding(name, r.Digest); listed != "" {
			r.Status = LineEndings
			r.Detail = fmt.Sprintf("it was listed with %s; this line in .gitattributes stops git from converting it: %s", listed, gitattr.Line(name))
		}
	}
}

// unlisted returns a result for each file that no entry led to.
func (f *folder) unlisted(files []string, results []Result) []Result {
	if len(files) == 0 {
		return nil
	}
	listed := make(map[string]bool, len(results))
	for i := range results {
		listed[cmp.Or(results[i].File, results[i].Name)] = true
	}
	if files = slices.DeleteFunc(files, func(name string) bool { return listed[name] }); len(files) == 0 {
		return nil
	}
	// On Windows and macOS an entry opens a file whose name has another case or Unicode form.
	alike := make(map[string]string, len(listed))
	for name := range listed {
		if rel, inside := f.nameOf(f.path(name)); inside {
			alike[looseKey(rel)] = name
		}
	}
	var extra []Result
	for _, name := range files {
		if other, ok := alike[looseKey(name)]; !ok || !sameFile(f.path(name), f.path(other)) {
			extra = append(extra, Result{Entry: Entry{Name: name}, Status: Unlisted})
		}
	}
	return extra
}

func sameFile(a, b string) bool {
	infoA, errA := os.Lstat(a)
	infoB, errB := os.Lstat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
