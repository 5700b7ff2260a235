// Package retention says which objects a ledger can let go of, drops them, and counts the room that the rest take.
package retention

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/engine/views/paths"
	"github.com/record/record/internal/engine/views/released"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// A Policy says what to keep besides that which is always kept.
type Policy struct {
	// KeepLast is how many of each path's newest contents stay. The default is one.
	KeepLast int `json:"keep_last,omitzero"`
	// OlderThan keeps whatever was recorded more recently.
	OlderThan time.Duration `json:"older_than,omitzero"`
}

// The reasons to keep an object, of which the first that applies is given.
const (
	Source     = "sources"
	Released   = "released"
	Newest     = "newest"
	Result     = "results"
	Unfinished = "unfinished"
	Record     = "records"
	Recent     = "recent"
	Worktree   = "worktrees" // only a client can tell
	Droppable  = "droppable" // there is no reason
)

// Reasons lists them in that order.
var Reasons = []string{Source, Released, Newest, Result, Unfinished, Record, Recent, Worktree, Droppable}

// An Object is some stored bytes, and the records that have them.
type Object struct {
	Digest    artifact.Digest `json:"digest"`
	Size      int64           `json:"size"`
	Artifacts []string        `json:"artifacts"`
	Name      string          `json:"name"`            // of the newest record
	Paths     []string        `json:"paths,omitempty"` // at which they were recorded
	Time      time.Time       `json:"time"`            // of the newest record

	reason string
}

// A judge applies a policy to one state.
type judge struct {
	Policy
	v          *rules.View
	released   map[string]bool // artifacts
	unfinished map[string]bool // needs, and the artifacts that they are to work on
	newest     map[string]map[artifact.Digest]bool
}

func newJudge(v *rules.View, p Policy) (*judge, error) {
	if p.KeepLast < 0 || p.OlderThan < 0 {
		return nil, rules.Invalid("neither the number of versions to keep nor their age can be below zero")
	}
	p.KeepLast = max(p.KeepLast, 1)
	j := &judge{Policy: p, v: v, released: map[string]bool{}, unfinished: map[string]bool{}, newest: map[string]map[artifact.Digest]bool{}}
	for todo := slices.Collect(released.All(v)); len(todo) > 0; {
		id := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; id != "" && !j.released[id] {
			j.released[id] = true
			todo = append(append(todo, work.Above(v, id)...), contest.MarksOf(v, id).Original)
		}
	}
	for n := range work.WithStatus(v, "") {
		// A fulfilled need has a claim while someone contests its result. A run that failed leaves an open
		// need that nobody will claim.
		if n.Claim != "" || n.Status == work.Contested || (!n.Implicit && n.Status != work.Fulfilled && n.Status != work.Stopped) {
			j.noteUnfinished(n)
		}
	}
	return j, nil
}

func (j *judge) noteUnfinished(n work.Need) {
	j.unfinished[n.ID] = true
	inputs := work.DefaultParents(j.v, n)
	k, _ := work.Claims.Get(j.v.State, state.ID(n.LastClaim))
	lists := map[string]bool{}
	for _, a := range work.ArtifactsOf(j.v, k) {
		if inputs = append(inputs, a.Parents...); !lists[a.Inputs] {
			lists[a.Inputs], inputs = true, append(inputs, work.ListedIn(j.v, a.Inputs)...)
		}
	}
	for _, id := range inputs {
		j.unfinished[id] = true
	}
}

// objects yields the stored objects that have artifacts, in the order of their digests.
func (j *judge) objects(after artifact.Digest) iter.Seq[Object] {
	return func(yield func(Object) bool) {
		last := after
		for _, id := range work.ByDigest(j.v, after) {
			if a, _ := work.GetArtifact(j.v, id); a.Digest != last {
				last = a.Digest
				if o, stored := j.object(last); stored && !yield(o) {
					return
				}
			}
		}
	}
}

// object gives the first reason that any record of some bytes has to keep them.
func (j *judge) object(d artifact.Digest) (o Object, stored bool) {
	if !custody.Stored(j.v, d) {
		return o, false
	}
	o = Object{Digest: d, reason: Droppable}
	if custody.Held(j.v, d) {
		o.reason = Record
	}
	o.Artifacts = slices.SortedFunc(work.WithDigest(j.v, d[:]), state.ByAge)
	for _, id := range o.Artifacts {
		a, _ := work.GetArtifact(j.v, id)
		if o.Size, o.Name, o.Time = a.Size, cmp.Or(a.Path, a.Name), a.Time.Std(); a.Path != "" {
			o.Paths = append(o.Paths, a.Path)
		}
		if reason := j.reason(a); slices.Index(Reasons, reason) < slices.Index(Reasons, o.reason) {
			o.reason = reason
		}
	}
	slices.Sort(o.Paths)
	o.Paths = slices.Compact(o.Paths)
	return o, true
}

func (j *judge) reason(a work.Artifact) string {
	n, _ := work.GetNeed(j.v, a.Need)
	version, _ := paths.VersionOf(j.v, a)
	standing := a.Status == work.Accepted || a.Status == work.Pending
	switch {
	// Nothing can make a source again, nor an output that was edited by hand.
	case standing && n.Implicit && j.madeByHand(a), a.Type == steps.SourceType, version.EditOf != "":
		return Source
	case j.released[a.ID]:
		return Released
	case a.Path != "" && j.isNewest(a):
		return Newest
	// What has no path has no later version to replace it.
	case standing && (!n.Implicit || (a.Path == "" && a.Replicates == "")):
		return Result
	case j.unfinished[a.ID] || j.unfinished[a.Need]:
		return Unfinished
	case a.Type == steps.CommandType || (a.Origin != "" && !a.Pulled()) || (n.Implicit && a.Status == work.Partial && a.Path == ""):
		return Record
	case j.OlderThan > 0 && a.Time.Add(j.OlderThan) > j.v.Now:
		return Recent
	}
	return Droppable
}

// madeByHand is true of a file that was added, with parents or without.
func (j *judge) madeByHand(a work.Artifact) bool {
	if a.Origin != "" {
		return len(a.Parents) == 0 && a.Inputs == ""
	}
	list, _ := work.GetList(j.v, a.Inputs)
	return list.Command == ""
}

// isNewest counts contents and not records, so that running a step again with the same result pushes none out.
func (j *judge) isNewest(a work.Artifact) bool {
	kept := j.newest[a.Path]
	if kept == nil {
		kept = map[artifact.Digest]bool{}
		for _, earlier := range j.contenders(a.Path) {
			if len(kept) < j.KeepLast {
				kept[earlier.Digest] = true
			}
		}
		head, _ := paths.HeadOf(j.v, a.Path)
		kept[head.Newest.Digest], j.newest[a.Path] = true, kept
	}
	return kept[a.Digest]
}

// contenders returns, newest first, enough of the versions of a path that can replace others. Work under a posted
// need replaces no version but that need's. A failed run replaces none, and nor does a version with no bytes.
func (j *judge) contenders(path string) (all []work.Artifact) {
	own := map[artifact.Digest]bool{}
	for id := range paths.History(j.v, path) {
		a, _ := work.GetArtifact(j.v, id)
		if version, _ := paths.VersionOf(j.v, a); a.Status != work.Accepted || version.Posted != "" || !custody.Stored(j.v, a.Digest) {
			continue
		}
		if all = append(all, a); !a.Pulled() {
			own[a.Digest] = true
		}
		if len(own) == j.KeepLast {
			break
		}
	}
	// Pulled work may have come in any order.
	slices.SortStableFunc(all, func(a, b work.Artifact) int {
		switch {
		case a.Predates(b):
			return 1
		case b.Predates(a):
			return -1
		}
		return 0
	})
	return all
}
