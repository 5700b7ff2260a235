// Package publish has the rule that puts a release on the record.
package publish

import (
	"cmp"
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

// The folders of a release that its event names.
const (
	FilesDir   = "files"
	ExcerptDir = "excerpt"
)

const maxNameBytes = 255

// A File is an artifact under its name in a release.
type File struct {
	Artifact string   `json:"artifact"`
	Name     string   `json:"name"`
	Marks    []string `json:"marks,omitempty"` // what stood against it, and was published all the same
	// Caveats are what the publisher found against it in a workspace. No rule can check them.
	Caveats []string `json:"caveats,omitempty" since:"2"`
}

// The caveats.
const (
	Modified     = "modified"
	Stale        = "stale"
	Inconsistent = "inconsistent"
)

// AllCaveats lists the caveats in the order in which a file states them.
var AllCaveats = []string{Modified, Stale, Inconsistent}

// Doubts returns a file's marks, and then its caveats.
func (f File) Doubts() []string { return slices.Concat(f.Marks, f.Caveats) }

// ReleasePublished lists a release's files in the order of its manifest, and says how their lineage
// stands. Long lists take several events of one change, and only the last has the other members.
type ReleasePublished struct {
	Manifest   artifact.Digest            `json:"manifest,omitzero"`    // the SHA-256 of SHA256SUMS
	Companions map[string]artifact.Digest `json:"companions,omitempty"` // the SHA-256 of the pages beside it
	Files      []File                     `json:"files"`
	Summary
	Chain bool `json:"chain,omitzero" since:"2"` // its folder holds the whole chain
}

// Then returns a release's earlier events joined with its next.
func (b ReleasePublished) Then(next ReleasePublished) ReleasePublished {
	b.Files, b.Artifacts, b.Needs = append(b.Files, next.Files...), append(b.Artifacts, next.Artifacts...), append(b.Needs, next.Needs...)
	next.Files, next.Summary = b.Files, b.Summary
	return next
}

// IDs lists the artifacts of the files.
func (b ReleasePublished) IDs() []string {
	ids := make([]string, len(b.Files))
	for i, f := range b.Files {
		ids[i] = f.Artifact
	}
	return ids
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

var (
	listings = state.NewTable[listing]("release")
	parts    = state.NewTable[ReleasePublished]("release-part") // the earlier events of the change, by seq
)

// Admit implements rules.Body.
func (b ReleasePublished) Admit(c *rules.Context) error {
	if len(b.Files)+len(b.Artifacts)+len(b.Needs) == 0 {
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
		return cmp.Or(b.checkEnd(c, artifact.Digest(manifest.Sum(nil))), b.checkSummary(c))
	}
	if len(b.Companions) > 0 || b.Chain {
		return rules.Invalid("only the event with a release's manifest names its companions")
	}
	parts.Put(c.State, state.Num(c.Seq), b)
	hashState, err := manifest.(encoding.BinaryMarshaler).MarshalBinary()
	listings.Put(c.State, "", listing{c.Seq, lastName, hashState})
	c.Expect(b)
	return err
}

func (b ReleasePublished) checkEnd(c *rules.Context, listed artifact.Digest) error {
	if b.Manifest != listed {
		return rules.Invalid("the manifest's digest is given as %.12s, but the files that the release lists make %.12s", b.Manifest, listed)
	}
	for name := range b.Companions {
		if c.Format() >= 2 {
			name = strings.TrimPrefix(name, ExcerptDir+"/")
		}
		if !plainName(name) || strings.Contains(name, "/") {
			return rules.Invalid("a release's companions must have plain names, with no folder")
		}
	}
	return nil
}

// checkSummary joins the events of the release, and holds what they say of its lineage against the state.
func (b ReleasePublished) checkSummary(c *rules.Context) error {
	all := []ReleasePublished{b}
	for seq := c.Seq - 1; ; seq-- {
		part, ok := parts.Get(c.State, state.Num(seq))
		if !ok {
			break
		}
		parts.Delete(c.State, state.Num(seq))
		all = append(all, part)
	}
	if c.Format() < 2 {
		return nil
	}
	var whole ReleasePublished
	for _, part := range slices.Backward(all) {
		whole = whole.Then(part)
	}
	if len(whole.Files) == 0 {
		return rules.Invalid("a release must list a file")
	}
	return whole.check(Summarize(&c.View, LineageOf(&c.View, whole.IDs())))
}

func (f File) admit(v *rules.View, lastName string) (work.Artifact, error) {
	if !plainName(f.Name) || !strings.HasPrefix(f.Name, FilesDir+"/") {
		return work.Artifact{}, rules.Invalid("%.80q is no name for a file in a release", f.Name)
	}
	if f.Name <= lastName {
		return work.Artifact{}, rules.Invalid("a release must list each name once and in order, and %.80q follows %.80q", f.Name, lastName)
	}
	if !slices.Equal(f.Caveats, slices.DeleteFunc(slices.Clone(AllCaveats), func(c string) bool { return !slices.Contains(f.Caveats, c) })) {
		return work.Artifact{}, rules.Invalid("a file's caveats must be some of %s, in that order", strings.Join(AllCaveats, ", "))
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
