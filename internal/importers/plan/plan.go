// Package plan is what an importer produces: needs and attempts in an order in which a ledger
// can take them, which refer to each other by origin. An origin is a key that stays the same each
// time a source is read, so a ledger can tell what it already holds.
package plan

import (
	"fmt"
	"time"

	"github.com/record/record/internal/importers/source"
)

// Attribute names that mean the same in every source.
const (
	AttrSource      = "source"
	AttrID          = "source_id"
	AttrAgent       = "source_agent"
	AttrTime        = "source_time"
	AttrMadeBy      = "made_by"
	AttrContentHash = "content_hash"
)

// One change is about this large, so that other writers get their turn during a long import.
const (
	ChangeEventBytes = 1 << 20
	ChangeFileBytes  = 16 << 20
)

// Attrs holds what the source said that the ledger has no field for.
type Attrs map[string]string

// With sets the given name and value pairs, but for those with no value, and returns a.
func (a Attrs) With(pairs ...string) Attrs {
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			a[pairs[i]] = pairs[i+1]
		}
	}
	return a
}

// Made marks a need or claim that the source does not have, and returns a.
func (a Attrs) Made() Attrs { return a.With(AttrMadeBy, "import") }

// Ref points at a need or artifact of this import or of an earlier one.
type Ref struct {
	Origin string
	// Name is what the source calls it, for the note that is kept if it is not found.
	Name string
}

// Need is a need to post.
type Need struct {
	Origin        string
	Kind, Subject string
	Attempts      int // failures after which it is parked; zero for the default
	Parent        Ref // zero for none
	Attrs         Attrs
}

// Attempt is a claim on a need and how it ended. With no artifacts it had not ended.
type Attempt struct {
	Origin    string
	Need      string // the need's origin
	Failed    string // the reason, if it failed
	Artifacts []Artifact
	Attrs     Attrs
}

// Artifact is one result of an attempt.
type Artifact struct {
	Origin     string
	Type, Name string
	Parents    []Ref
	Attrs      Attrs
	Bytes      Blob
}

// Step is a need, an attempt, or a need and then an attempt at it.
type Step struct {
	Need    *Need
	Attempt *Attempt
	At      source.Place
	Time    time.Time
}

// Plan is everything to import.
type Plan struct {
	Format   string
	Steps    []Step
	Warnings []string
	Spool
}

// Warn notes something about the source that does not stop the import.
func (p *Plan) Warn(at source.Place, format string, args ...any) {
	p.Warnings = append(p.Warnings, at.String()+": "+fmt.Sprintf(format, args...))
}
