package manifest

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// CreateOptions adjust Create. The zero value lists every file.
type CreateOptions struct {
	Options
	// Output stands in for Self where the manifest goes to an open file whose path is unknown, such
	// as redirected standard output.
	Output fs.FileInfo
}

// Create hashes the files in dir, on every core. It also returns what it had to skip. A file or
// folder that cannot be read is an error. A folder with no files gives a manifest with no entries,
// which neither Read nor sha256sum accepts.
func Create(ctx context.Context, dir string, opt CreateOptions) (*Manifest, []Skipped, error) {
	f, err := openFolder(dir, opt.AllowOutside)
	if err != nil {
		return nil, nil, err
	}
	found, err := f.list(ctx, opt.Options)
	if err != nil {
		return nil, nil, err
	}
	entries := make([]Entry, len(found.files))
	isOutput := make([]bool, len(entries))
	err = onEveryCore(ctx, f, len(entries), opt.Progress, func(h *hasher, i int) error {
		name := found.files[i]
		digest, size, err := h.digest(name)
		if err != nil {
			return &fs.PathError{Op: "read", Path: filepath.Join(dir, name), Err: cause(err)}
		}
		entries[i] = Entry{Name: name, Digest: digest}
		if opt.Output != nil && size == opt.Output.Size() {
			info, err := os.Stat(f.path(name))
			isOutput[i] = err == nil && os.SameFile(info, opt.Output)
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	var own []string
	for i, name := range found.files {
		if isOutput[i] {
			own = append(own, f.withSignatures(name)...)
		}
	}
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return slices.Contains(own, e.Name) })
	return &Manifest{Entries: entries}, found.skipped, nil
}
