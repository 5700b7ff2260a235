package dvc

import (
	"context"
	"crypto/md5"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/git-pkgs/gitignore"
	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/record/record/internal/importers/source"
	"github.com/record/record/internal/text/bounded"
	"github.com/record/record/internal/text/textfile"
	"github.com/record/record/internal/workspace"
)

const (
	ignoreFile     = ".dvcignore"
	largestListing = 512 << 20
)

// membersHere hashes the files of a folder that DVC would count, in the order of their names.
func (f *finder) membersHere(ctx context.Context, place string, legacy bool) ([]member, error) {
	dir := f.space.FileOf(place)
	ignored := gitignore.New("")
	ignored.AddPatterns([]byte(".git\n.hg/\n.dvc/\n"), "")
	fromRoot := func(file string) string {
		rel, _ := filepath.Rel(f.root, file) // both are absolute
		if rel == "." {
			return ""
		}
		return filepath.ToSlash(rel)
	}
	obey := func(dir string) {
		if text, err := textfile.Read(filepath.Join(dir, ignoreFile), 1<<20); err == nil {
			ignored.AddPatterns([]byte(strings.ReplaceAll(string(text), "\r\n", "\n")), fromRoot(dir))
		}
	}
	var above []string
	for at := dir; at != f.root && at != filepath.Dir(at); {
		at = filepath.Dir(at)
		above = append(above, at)
	}
	for _, at := range slices.Backward(above) {
		obey(at)
	}
	var members []member
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		file := filepath.Join(dir, filepath.FromSlash(name))
		switch {
		case err != nil:
			return source.Place{File: file}.Errorf("cannot be read: %v", err)
		case name != "." && ignored.MatchPath(fromRoot(file), entry.IsDir()):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.IsDir():
			obey(file)
		case len(members) == workspace.MaxFound:
			return source.Place{File: dir}.Errorf("it has more than %d files", workspace.MaxFound)
		default:
			members = append(members, member{Path: name})
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	err = inParallel(ctx, len(members), func(i int) error {
		c, err := f.read(ctx, filepath.Join(dir, filepath.FromSlash(members[i].Path)))
		if c != nil {
			if members[i].MD5 = c.md5; legacy {
				members[i].MD5 = c.unix
			}
		}
		return err
	})
	slices.SortFunc(members, func(a, b member) int { return strings.Compare(a.Path, b.Path) })
	return slices.DeleteFunc(members, func(m member) bool { return m.MD5 == "" }), err
}

func inParallel(ctx context.Context, n int, do func(i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < n && ctx.Err() == nil; i++ {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}

// folderSum is the MD5 of a folder's listing, as Python's json.dumps writes that.
func folderSum(members []member) string {
	rows := make([]string, len(members))
	for i, m := range members {
		rows[i] = `{"md5": "` + m.MD5 + `", "relpath": "` + asciiJSON(m.Path) + `"}`
	}
	return fmt.Sprintf("%x%s", md5.Sum([]byte("["+strings.Join(rows, ", ")+"]")), folderSuffix)
}

func asciiJSON(text string) string {
	var out strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		switch short := strings.IndexRune("\"\\\n\r\t\b\f", rune(unit)); {
		case short >= 0:
			out.WriteString(`\` + `"\nrtbf`[short:short+1])
		case unit < ' ' || unit > '~':
			fmt.Fprintf(&out, `\u%04x`, unit)
		default:
			out.WriteByte(byte(unit))
		}
	}
	return out.String()
}

// No more files than this fit the largest listing.
var listingLimits = bounded.JSON{Items: 10_000_000, Members: 30_000_000}

// membersLocked returns the files that a folder had when it was locked, if that can be told.
func (f *finder) membersLocked(e entry, here []member) ([]member, bool) {
	if e.Files != nil {
		return e.Files, true
	}
	if folderSum(here) == e.MD5 {
		return here, true
	}
	for _, file := range f.cached(e.MD5) {
		var members []member
		if text, err := textfile.Read(file, largestListing); err == nil && listingLimits.Check(text) == nil && json.Unmarshal(text, &members) == nil && folderSum(members) == e.MD5 {
			return members, true
		}
	}
	return nil, false
}

// below returns the path of a folder's member, which a listing must not lead out of the folder.
func below(folder string, m member) (string, bool) {
	return path.Join(folder, m.Path), fs.ValidPath(m.Path) && m.Path != "."
}
