package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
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
	entries := m.settled(f.has)
	if m.bag != nil {
		entries = slices.Concat(entries, m.bag.tags.settled(f.has))
		present, err = f.listBag(ctx, opt)
	} else if opt.Complete {
		present, err = f.list(ctx, opt.Options)
	}
	if err != nil {
		return nil, err
	}
	results := make([]Result, len(entries))
	err = onEveryCore(ctx, f, len(results), opt.Progress, func(h *hasher, i int) error {
		results[i].Entry = entries[i]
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
		case m.literal[r.Name] != "" && r.Detail == "":
			r.Detail = fmt.Sprintf("the line may also mean %q, which is not there either", m.literal[r.Name])
		}
	}
	report := &Report{Results: append(results, f.unlisted(present.files, results)...), Skipped: present.skipped}
	if m.bag != nil {
		m.bag.judge(f, m.Entries, report)
	}
	if m.guessed {
		err = f.suggestAlgorithm(ctx, report)
	}
	return report, err
}

// suggestAlgorithm tries one file in other algorithms, if all that were read have changed.
func (f *folder) suggestAlgorithm(ctx context.Context, report *Report) error {
	first := slices.IndexFunc(report.Results, func(r Result) bool { return r.Status == Changed })
	if first < 0 || report.Count(OK)+report.Count(LineEndings) > 0 {
		return nil
	}
	r := report.Results[first]
	listed := r.All()[0]
	var others []Checksum
	for _, a := range ofSize(len(listed.Bytes)) {
		if a != listed.Algorithm {
			report.Others, others = append(report.Others, a), append(others, Checksum{a, listed.Bytes})
		}
	}
	return onEveryCore(ctx, f, min(len(others), 1), nil, func(h *hasher, _ int) error {
		found, _ := h.checksums(cmp.Or(r.File, r.Name), others, asIs) // a file that cannot be read now fits none
		for i := range found {
			if found[i] == others[i] {
				report.Others, report.OtherFits = []Algorithm{found[i].Algorithm}, true
			}
		}
		return nil
	})
}

// holdsChecksum matches the name that results from lines joined by a lone CR, or by cat where a file
// lacks its last line ending. A real file may have such a name, so only a missing one is suspect.
var holdsChecksum = sync.OnceValue(func() *regexp.Regexp {
	const digest = `([[:xdigit:]]{64}|[[:alnum:]+/]{43}=)`
	return regexp.MustCompile(digest + `[ \t]|\) ?= ?` + digest)
})

func (h *hasher) compare(r *Result) {
	name := cmp.Or(r.File, r.Name)
	same, err := h.matches(name, r)
	switch {
	case errors.Is(err, errOutside):
		r.Status, r.Detail = Outside, err.Error()
	case isAbsent(err):
		r.Status = Missing
	case err != nil:
		r.Status, r.Detail = Unreadable, cause(err).Error()
	case same:
		r.Status = OK
	default:
		r.Status = Changed
		if listed := h.listedLineEnding(name, r.All()); listed != "" {
			r.Status = LineEndings
			r.Detail = fmt.Sprintf("it was listed with %s; this line in .gitattributes stops git from converting it: %s", listed, gitattr.Line(name))
		}
	}
}

// matches reads a file, and notes its digests in r.
func (h *hasher) matches(name string, r *Result) (same bool, err error) {
	if r.Checksums == nil && !r.Universal {
		actual, _, err := h.digest(name)
		if err == nil {
			r.Actual = actual
		}
		return actual == r.Digest, err
	}
	found, err := h.checksums(name, r.All(), asIs)
	if err == nil && r.Universal && !slices.Equal(found, r.All()) {
		found, err = h.checksums(name, r.All(), func(w io.Writer) io.Writer { return &universalText{out: w} })
	}
	if sum, ok := find(found, SHA256); ok {
		copy(r.Actual[:], sum.Bytes)
	}
	if r.Checksums != nil {
		r.Found = found
	}
	return slices.Equal(found, r.All()), err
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
