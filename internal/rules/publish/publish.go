// Package publish has the rule that puts a release on the record.
package publish

import (
	"crypto/sha256"
	"encoding"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// FilesDir is the folder of a release that holds the files.
const FilesDir = "files"

const maxNameBytes = 255

// A File is an artifact under its name in a release.
type File struct {
	Artifact string   `json:"artifact"`
	Name     string   `json:"name"`
	Marks    []string `json:"marks,omitempty"` // what stood against it, and was published all the same
}

// ReleasePublished lists a release's files in the order of its manifest. A long list takes several
// events of one change, and only the last has Manifest and Companions.
type ReleasePublished struct {
	Manifest   artifact.Digest            `json:"manifest,omitzero"`    // the SHA-256 of SHA256SUMS
	Companions map[string]artifact.Digest `json:"companions,omitempty"` // the SHA-256 of the pages beside it
	Files      []File                     `json:"files"`
}

// EventType implements rules.Body.
func (ReleasePublished) EventType() string { return "release.published" }

// Ends reports whether this is the last event of its release.
func (b ReleasePublished) Ends() bool { return b.Manifest != artifact.Digest{} }

// listing is how far the earlier events of a change have come. It never outlives the change.
type listing struct {
	Seq      uint64
	LastName string
	SHA256   []byte // the hash's state
}

var listings = state.NewTable[listing]("release")

// Admit implements rules.Body.
func (b ReleasePublished) Admit(c *rules.Context) error {
	if len(b.Files) == 0 {
		return rules.Invalid("a release must list a file")
	}
	manifest, lastName := sha256.New(), ""
	if earlier, ok := listings.Get(c.State, ""); ok && earlier.Seq+1 == c.Seq {
		if err := manifest.(encoding.BinaryUnmarshaler).UnmarshalBinary(earlier.SHA256); err != nil {
			return err
		}
		lastName = earlier.LastName
		listings.Delete(c.State, "")
	}
	for _, f := range b.Files {
		a, err := f.admit(&c.View, lastName)
		if err != nil {
			return err
		}
		fmt.Fprintf(manifest, "%s  %s\n", a.SHA256, f.Name)
		lastName = f.Name
	}
	if b.Ends() {
		return b.checkEnd(artifact.Digest(manifest.Sum(nil)))
	}
	if len(b.Companions) > 0 {
		return rules.Invalid("only the event with a release's manifest names its companions")
	}
	hashState, err := manifest.(encoding.BinaryMarshaler).MarshalBinary()
	listings.Put(c.State, "", listing{c.Seq, lastName, hashState})
	c.Expect(b)
	return err
}

func (b ReleasePublished) checkEnd(listed artifact.Digest) error {
	if b.Manifest != listed {
		return rules.Invalid("the manifest's digest is given as %.12s, but the files that the release lists make %.12s", b.Manifest, listed)
	}
	for name := range b.Companions {
		if !plainName(name) || strings.Contains(name, "/") {
			return rules.Invalid("a release's companions must have plain names, with no folder")
		}
	}
	return nil
}

func (f File) admit(v *rules.View, lastName string) (work.Artifact, error) {
	if !plainName(f.Name) || !strings.HasPrefix(f.Name, FilesDir+"/") {
		return work.Artifact{}, rules.Invalid("%.80q is no name for a file in a release", f.Name)
	}
	if f.Name <= lastName {
		return work.Artifact{}, rules.Invalid("a release must list each name once and in order, and %.80q follows %.80q", f.Name, lastName)
	}
	a, err := work.GetArtifact(v, f.Artifact)
	if err == nil {
		err = CheckFit(v, a)
	}
	if err != nil {
		return a, err
	}
	marks := Marks(v, a)
	for _, mark := range marks {
		if !slices.Contains(f.Marks, mark) {
			return a, rules.Refuse(mark, "%s is %s, and the release does not say so; see: record show %[1]s", a.ID, mark)
		}
	}
	if !slices.Equal(marks, f.Marks) {
		return a, rules.Invalid("the release marks %s as %.80q, but its marks are now %q; release it again", a.ID, f.Marks, marks)
	}
	return a, nil
}

// plainName asks for less than a writer gives. It rests on no Unicode table, since a newer one must
// not fail an old chain. Such a name needs no escape in a manifest.
func plainName(name string) bool {
	return fs.ValidPath(name) && name != "." && len(name) <= maxNameBytes &&
		!strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || strings.ContainsRune(`<>:"\|?*`, r) })
}
