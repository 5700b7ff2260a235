package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/record/record/internal/text/textfile"
)

// The parts of a bag, as RFC 8493 names them.
const (
	bagDeclaration = "bagit.txt"
	bagInfo        = "bag-info.txt"
	bagFetch       = "fetch.txt"
	bagPayload     = "data/"

	largestTagFile = 16 << 20
)

// A bag is what a BagIt bag states beside the digests of its payload.
type bag struct {
	tags *Manifest
	// omitted gives, for a payload file that is not in every manifest, one that lacks it.
	omitted map[string]string
	oxum    string // the payload's bytes and files, as "BYTES.FILES"
	fetches bool
}

// BagOf returns the folder of the BagIt bag that a path stands for: the folder itself, its bagit.txt
// or one of its manifests.
func BagOf(name string) (dir string, ok bool) {
	if dir = name; isBagManifest(name) || filepath.Base(name) == bagDeclaration {
		if _, err := os.Stat(name); err != nil {
			return "", false
		}
		dir = filepath.Dir(name)
	}
	_, err := os.Lstat(filepath.Join(dir, bagDeclaration))
	return dir, err == nil
}

func isBagManifest(file string) bool {
	name := strings.TrimPrefix(filepath.Base(file), "tag")
	return strings.HasPrefix(name, "manifest-") && strings.HasSuffix(name, ".txt")
}

var percentEscapes = strings.NewReplacer("%25", "%", "%0A", "\n", "%0a", "\n", "%0D", "\r", "%0d", "\r")

// unescapePercent keeps the name as written too, since many tools leave a % as it is.
func unescapePercent(r row) row {
	if name := percentEscapes.Replace(r.name); name != r.name {
		r.name, r.literal = name, r.name
	}
	return r
}

// ReadBag reads every manifest of the BagIt bag in dir (RFC 8493). The entries are the payload's.
// Check then checks the bag whole: its tag files too, and that the payload holds nothing else.
// The weak algorithm that is asked for, if any, counts as in [ReadAs].
func ReadBag(dir string, asked Algorithm) (*Manifest, error) {
	f, err := openFolder(dir, false)
	if err != nil {
		return nil, err
	}
	r := bagReader{folder: f, dir: dir, encoding: encoding.Nop}
	version, err := r.readDeclaration()
	if err != nil {
		return nil, err
	}
	payload, manifests, err := r.readManifests("manifest-")
	if err != nil {
		return nil, err
	}
	tags, _, err := r.readManifests("tagmanifest-")
	if err != nil {
		return nil, err
	}
	if len(payload.entries) == 0 {
		return nil, &SyntaxError{File: dir, Reason: "the bag has no manifest-ALGORITHM.txt that lists a file"}
	}
	b := &bag{tags: &Manifest{Entries: tags.entries, literal: tags.literal}, omitted: map[string]string{}, fetches: f.has(bagFetch)}
	for _, e := range payload.entries {
		for _, name := range manifests {
			// Before version 1.0, a file had to be in only one of the manifests.
			if _, listed := find(e.All(), AlgorithmOf(name)); !listed && !strings.HasPrefix(version, "0.") {
				b.omitted[e.Name] = name
			}
		}
	}
	if err := payload.dropWeak(asked); err != nil {
		return nil, err
	}
	_ = tags.dropWeak(asked) // a tag file need not be listed at all, so a weak digest is better than none
	if f.has(bagInfo) {
		info, err := r.readLabels(bagInfo)
		if err != nil {
			return nil, err
		}
		b.oxum = info["payload-oxum"]
	}
	return &Manifest{Entries: payload.entries, literal: payload.literal, bag: b}, nil
}

type bagReader struct {
	folder   *folder
	dir      string
	encoding encoding.Encoding // of the tag files
}

func (r *bagReader) withText(name string, read func(text io.Reader, file string) error) error {
	file := filepath.Join(r.dir, name)
	opened, err := r.folder.open(name)
	if err != nil {
		return &SyntaxError{File: file, Reason: "cannot be read: " + cause(err).Error()}
	}
	defer opened.Close()
	return read(r.encoding.NewDecoder().Reader(opened), file)
}

// readLabels reads lines of "Label: value", and gives the labels in lower case.
func (r *bagReader) readLabels(name string) (map[string]string, error) {
	labels := map[string]string{}
	return labels, r.withText(name, func(text io.Reader, file string) error {
		all, err := textfile.ReadAll(text, file, largestTagFile)
		for line := range strings.FieldsFuncSeq(string(all), func(c rune) bool { return c == '\n' || c == '\r' }) {
			if label, value, ok := strings.Cut(line, ":"); ok {
				labels[strings.ToLower(strings.TrimRight(label, blanks))] = strings.TrimSpace(value)
			}
		}
		return err
	})
}

func (r *bagReader) readDeclaration() (version string, err error) {
	labels, err := r.readLabels(bagDeclaration)
	if err != nil {
		return "", err
	}
	fault := &SyntaxError{File: filepath.Join(r.dir, bagDeclaration)}
	if version = labels["bagit-version"]; version == "" {
		fault.Reason = `the line "BagIt-Version: M.N" is missing`
		return "", fault
	}
	switch name := labels["tag-file-character-encoding"]; punctuation.Replace(strings.ToLower(name)) {
	case "utf8", "usascii", "ascii":
	case "utf16", "utf16be":
		r.encoding = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case "utf16le":
		r.encoding = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case "iso88591", "latin1":
		r.encoding = charmap.ISO8859_1
	case "windows1252", "cp1252":
		r.encoding = charmap.Windows1252
	default:
		fault.Reason = fmt.Sprintf("Tag-File-Character-Encoding is %.40q, and must be UTF-8, UTF-16, ISO-8859-1 or windows-1252", name)
		return "", fault
	}
	return version, nil
}

// readManifests reads the manifests whose names have a prefix, and returns those names too.
func (r *bagReader) readManifests(prefix string) (s *sheet, names []string, err error) {
	files, err := os.ReadDir(r.folder.root)
	if err != nil {
		return nil, nil, err
	}
	s = newSheet()
	for _, entry := range files {
		if name := entry.Name(); strings.HasPrefix(name, prefix) && isBagManifest(name) {
			names = append(names, name)
			err := r.withText(name, func(text io.Reader, file string) error { return readBagManifest(text, file, s, prefix == "manifest-") })
			if err != nil {
				return nil, nil, err
			}
		}
	}
	return s, names, nil
}

func readBagManifest(text io.Reader, file string, s *sheet, ofPayload bool) error {
	p := newParser(file, "", s)
	if p.named == "" {
		return &SyntaxError{File: file, Reason: "it is named for no algorithm that is read, so the bag cannot be checked whole"}
	}
	p.form = func(line string) error {
		line = strings.TrimLeft(line, blanks)
		end := strings.IndexAny(line, blanks)
		if end < 0 {
			return errNotChecksum
		}
		name := strings.TrimPrefix(strings.TrimLeft(line[end:], blanks), "*")
		if inPayload := strings.HasPrefix(path.Clean(strings.ReplaceAll(name, `\`, "/")), bagPayload); inPayload != ofPayload {
			return fmt.Errorf("%q is in the wrong manifest: those of the payload list what is in %s, and tag manifests the rest", name, bagPayload)
		}
		return p.add(unescapePercent(row{name: name, digest: line[:end], tag: p.named}))
	}
	if err := p.read(text); err != nil {
		return err
	}
	return errors.Join(p.errs...)
}

// listBag lists the payload and, under Complete, the tag files that the RFC does not name.
func (f *folder) listBag(ctx context.Context, opt CheckOptions) (listing, error) {
	prefix := bagPayload
	if opt.Complete {
		prefix = ""
	} else if f.subfolder(prefix).err != nil {
		return listing{}, nil //nolint:nilerr // each file of the payload is reported
	}
	found, err := (&walker{ctx: ctx, folder: f, withGit: true}).list(prefix, opt.Exclude)
	found.files = slices.DeleteFunc(found.files, func(name string) bool {
		return strings.HasPrefix(name, ".git/") ||
			!strings.Contains(name, "/") && (isBagManifest(name) || name == bagDeclaration || name == bagInfo || name == bagFetch)
	})
	return found, err
}

// judge adds what only a bag can have wrong. The report starts with the results of the payload.
func (b *bag) judge(f *folder, payload []Entry, report *Report) {
	var size int64
	whole := true
	for i, e := range payload {
		r := &report.Results[i]
		switch lacking := b.omitted[e.Name]; {
		case r.Status == Missing && b.fetches && r.Detail == "":
			r.Detail = "the bag has a " + bagFetch + ", so the file may have to be fetched first"
		case r.Status == OK && lacking != "":
			r.Status, r.Detail = Unlisted, lacking+" does not list it"
		}
		if whole = whole && r.Status == OK; whole && b.oxum != "" {
			if info, err := os.Stat(f.path(cmp.Or(r.File, r.Name))); err == nil {
				size += info.Size()
			}
		}
	}
	// A file that left the payload and its manifests together shows only here.
	if oxum := fmt.Sprintf("%d.%d", size, len(payload)); whole && b.oxum != "" && b.oxum != oxum {
		report.Results = slices.DeleteFunc(report.Results, func(r Result) bool { return r.Name == bagInfo && r.Status == OK })
		report.Results = append(report.Results, Result{
			Entry: Entry{Name: bagInfo}, Status: Changed,
			Detail: fmt.Sprintf("its Payload-Oxum is %.40s, and the payload's bytes and files are %s", b.oxum, oxum),
		})
	}
}
