package dvc

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/importers/source"
	"github.com/record/record/internal/text/textfile"
	"github.com/record/record/internal/workspace"
	"github.com/record/record/internal/workspace/git"
)

// A copyOf is some bytes, and where they can be read.
type copyOf struct {
	file       string // or else
	text       []byte
	content    artifact.Content
	md5, unix  string // as DVC 3 hashes them, and as earlier releases did
	executable bool
}

func (c *copyOf) has(sum string, legacy bool) bool {
	return c != nil && (c.md5 == sum || legacy && c.unix == sum)
}

// DVC hashes a file in chunks of this size, and before release 3 judged for each whether it is text.
const chunkSize = 1 << 20

var chunks = sync.Pool{New: func() any { return new([chunkSize]byte) }}

// md5Reader hashes what is read through it.
type md5Reader struct {
	ctx         context.Context
	r           io.Reader
	chunk       *[chunkSize]byte
	rest        []byte
	plain, unix hash.Hash // the latter only if asked for
}

func (m *md5Reader) Read(p []byte) (int, error) {
	if len(m.rest) == 0 {
		n, err := io.ReadFull(m.r, m.chunk[:])
		if err = cmp.Or(m.ctx.Err(), err); err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
			return 0, err
		}
		m.rest = m.chunk[:n]
		m.plain.Write(m.rest)
		if m.unix != nil && isText(m.rest) {
			m.unix.Write(bytes.ReplaceAll(m.rest, []byte("\r\n"), []byte("\n")))
		} else if m.unix != nil {
			m.unix.Write(m.rest)
		}
	}
	n := copy(p, m.rest)
	m.rest = m.rest[n:]
	return n, nil
}

// isText is DVC's guess: no NUL at the start, and at most three bytes in ten that are not printable ASCII.
func isText(chunk []byte) bool {
	start, odd := chunk[:min(len(chunk), 512)], 0
	for _, c := range start {
		if (c < ' ' || c > '~') && !strings.ContainsRune("\n\r\t\f\b", rune(c)) {
			odd++
		}
	}
	return bytes.IndexByte(start, 0) < 0 && 10*odd <= 3*len(start)
}

// A finder looks for the bytes that the lock means. It reads no file twice, and is safe for concurrent use.
type finder struct {
	space   *workspace.Workspace
	lock    string // its path
	root    string // the folder that holds .dvc, if any does
	cache   string
	legacy  bool // some entry is from before DVC 3
	files   sync.Map
	commits func() []string
}

func newFinder(ctx context.Context, space *workspace.Workspace, lock string, legacy bool) *finder {
	f := &finder{space: space, lock: lock, legacy: legacy}
	for dir := path.Dir(lock); f.root == ""; dir = path.Dir(dir) {
		if info, err := os.Stat(filepath.Join(space.FileOf(dir), ".dvc")); err == nil && info.IsDir() {
			f.root, f.cache = space.FileOf(dir), cacheOf(filepath.Join(space.FileOf(dir), ".dvc"))
		} else if dir == "." {
			f.root = space.FileOf(path.Dir(lock))
		}
	}
	f.commits = sync.OnceValue(func() []string {
		// Without git, or outside a repository, there is just one place fewer to look.
		locked, _ := git.Runner{Dir: space.Top}.Run(ctx, "--literal-pathspecs", "log", "-1", "--format=%H", "--", lock)
		if locked == "" {
			return []string{":0", "HEAD"}
		}
		return []string{":0", "HEAD", locked}
	})
	return f
}

// cacheOf reads cache.dir from DVC's settings.
func cacheOf(dvcDir string) string {
	cache := filepath.Join(dvcDir, "cache")
	for _, name := range []string{"config", "config.local"} {
		text, _ := textfile.Read(filepath.Join(dvcDir, name), 1<<20) // neither has to exist
		section := ""
		for line := range strings.Lines(string(text)) {
			key, value, _ := strings.Cut(line, "=")
			if key, value = strings.TrimSpace(key), strings.Trim(strings.TrimSpace(value), `"'`); strings.HasPrefix(key, "[") {
				section = key
			} else if section == "[cache]" && key == "dir" {
				if cache = value; !filepath.IsAbs(value) {
					cache = filepath.Join(dvcDir, value)
				}
			}
		}
	}
	return cache
}

func (f *finder) hash(ctx context.Context, r io.Reader) (*copyOf, error) {
	m := &md5Reader{ctx: ctx, r: r, chunk: chunks.Get().(*[chunkSize]byte), plain: md5.New()}
	defer chunks.Put(m.chunk)
	if f.legacy {
		m.unix = md5.New()
	}
	content, err := artifact.Sum(m)
	c := &copyOf{content: content, md5: hex.EncodeToString(m.plain.Sum(nil))}
	if f.legacy {
		c.unix = hex.EncodeToString(m.unix.Sum(nil))
	}
	return c, err
}

// read returns nil where there is no regular file.
func (f *finder) read(ctx context.Context, file string) (*copyOf, error) {
	if known, ok := f.files.Load(file); ok {
		return known.(*copyOf), nil
	}
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		return nil, nil // nothing is there to read
	}
	opened, err := os.Open(file)
	if err != nil {
		return nil, source.Unreadable(err)
	}
	defer opened.Close()
	c, err := f.hash(ctx, opened)
	if c.file, c.executable = file, info.Mode()&0o100 != 0; err == nil {
		f.files.Store(file, c)
	}
	return c, err
}

// cached lists where DVC 3, and releases before it, keep the bytes with an MD5.
func (f *finder) cached(sum string) []string {
	if f.cache == "" || !isMD5(sum) {
		return nil
	}
	return []string{filepath.Join(f.cache, "files", "md5", sum[:2], sum[2:]), filepath.Join(f.cache, sum[:2], sum[2:])}
}

// find returns the bytes that the lock gives a path, if they can be had, and how the workspace differs.
func (f *finder) find(ctx context.Context, place, sum string, legacy, askGit bool) (found *copyOf, state string, err error) {
	here, err := f.read(ctx, f.space.FileOf(place))
	if err != nil || here.has(sum, legacy) {
		return here, "", err
	}
	if state = Modified; here == nil {
		state = Missing
	}
	for _, file := range f.cached(sum) {
		if c, err := f.read(ctx, file); err != nil {
			return nil, state, err
		} else if c.has(sum, legacy) {
			found = c
		}
	}
	if found == nil && askGit {
		found = f.inGit(ctx, place, func(c *copyOf) bool { return c.has(sum, legacy) })
	}
	if found != nil {
		placed := *found
		placed.executable, found = here != nil && here.executable, &placed
	}
	return found, state, ctx.Err()
}

// largestInGit bounds what is read from git, which goes through memory.
const largestInGit = 64 << 20

// inGit looks at a path in the index, at HEAD, and in the commit that last changed the lock.
func (f *finder) inGit(ctx context.Context, place string, fits func(*copyOf) bool) *copyOf {
	runner := git.Runner{Dir: f.space.Top}
	for _, commit := range f.commits() {
		size, err := runner.Run(ctx, "cat-file", "-s", commit+":./"+place)
		if n, _ := strconv.Atoi(size); err != nil || n > largestInGit {
			continue
		}
		text, err := runner.Output(ctx, "cat-file", "blob", commit+":./"+place)
		if err != nil {
			continue
		}
		if c, err := f.hash(ctx, bytes.NewReader(text)); err == nil {
			if c.text = append([]byte{}, text...); fits(c) {
				return c
			}
		}
	}
	return nil
}
