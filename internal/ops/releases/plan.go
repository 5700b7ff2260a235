// Package releases has the operations that choose a release and put it on the record.
package releases

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/publish"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/text/portable"
)

// ReleaseRequest chooses what a release publishes.
type ReleaseRequest struct {
	// IDs are artifacts, or needs, which stand for their results. With none, every accepted
	// artifact that is neither pruned nor redacted is chosen.
	IDs []string `json:"ids,omitempty"`
	// Allow names those of vetoed, tainted, disputed and contested to publish all the same. The
	// release then says so. Work with any other of these marks is refused, under that code.
	Allow []string `json:"allow,omitempty"`
	// SkipMarked leaves such work out instead.
	SkipMarked bool `json:"skip_marked,omitzero"`
}

// A ReleasedFile is an artifact under its name in a release.
type ReleasedFile struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	artifact.Content
	Marks []string `json:"marks,omitempty"`
}

// An Omission is accepted work that a release leaves out.
type Omission struct {
	ID     string `json:"id"`
	Reason string `json:"reason"` // pruned, redacted, or its marks
}

type Planned struct {
	At      uint64             `json:"at"`
	Files   []ReleasedFile     `json:"files"`
	Omitted []Omission         `json:"omitted"`
	Objects []artifact.Content `json:"objects"`  // of the files and their ancestors
	Erased  []artifact.Digest  `json:"redacted"` // ancestors' objects that are gone
}

var Plan = op.Def[ReleaseRequest, Planned]{
	Name: "release.plan", Summary: "List the files and objects that a release would publish.", Access: op.ReadAccess, Slow: true,
	Read: func(r op.Reading, req ReleaseRequest) (plan Planned, err error) {
		plan.At = rules.Head(r.State).Seq
		chosen, err := plan.candidates(r.View, req.IDs)
		if err == nil {
			chosen, err = plan.screen(r.View, chosen, req)
		}
		if err != nil {
			return plan, err
		}
		if len(chosen) == 0 {
			return plan, &apierr.Error{Class: apierr.BadInput, Code: "no-result", Message: fmt.Sprintf("there is no accepted work to release (%d left out); see: record status", len(plan.Omitted))}
		}
		plan.nameFiles(r.View, chosen)
		plan.gatherObjects(r.View)
		return plan, nil
	},
}

func (p *Planned) candidates(v *rules.View, refs []string) (chosen []work.Artifact, err error) {
	if len(refs) == 0 {
		for a := range work.Artifacts.Under(v.State, "") {
			if unfit, ok := errors.AsType[*rules.Refusal](publish.CheckFit(v, a)); !ok {
				chosen = append(chosen, a)
			} else if a.Status == work.Accepted {
				p.Omitted = append(p.Omitted, Omission{a.ID, unfit.Code})
			}
		}
	}
	for _, ref := range refs {
		named, err := namedForRelease(v, records.CleanID(ref))
		for i := 0; err == nil && i < len(named); i++ {
			err = publish.CheckFit(v, named[i])
		}
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, named...)
	}
	slices.SortFunc(chosen, func(a, b work.Artifact) int { return cmp.Compare(state.Seq(a.ID), state.Seq(b.ID)) })
	return slices.CompactFunc(chosen, func(a, b work.Artifact) bool { return a.ID == b.ID }), nil
}

func namedForRelease(v *rules.View, ref string) (named []work.Artifact, err error) {
	if !strings.HasPrefix(ref, "n") {
		a, err := records.FindArtifact(v, ref)
		return []work.Artifact{a}, err
	}
	n, err := work.GetNeed(v, ref)
	if err == nil && len(n.Results) == 0 {
		err = &apierr.Error{Class: apierr.BadInput, Code: "no-result", Message: fmt.Sprintf("%s is %s and has no accepted result; see: record show %[1]s", n.ID, n.Status)}
	}
	for _, first := range n.Results {
		named = append(named, work.Files(v, first)...)
	}
	return named, err
}

// screen deals with the work whose marks the request does not allow.
func (p *Planned) screen(v *rules.View, chosen []work.Artifact, req ReleaseRequest) (kept []work.Artifact, err error) {
	allowed := map[string]bool{}
	for _, mark := range req.Allow {
		if allowed[records.CleanID(mark)] = true; !slices.Contains(publish.AllMarks, records.CleanID(mark)) {
			return nil, rules.Invalid("%.40q cannot be allowed; the marks that can are %s", mark, strings.Join(publish.AllMarks, ", "))
		}
	}
	var refused, against []string
	for _, a := range chosen {
		marks := slices.DeleteFunc(publish.Marks(v, a), func(mark string) bool { return allowed[mark] })
		switch words := strings.Join(marks, " and "); {
		case len(marks) == 0:
			kept = append(kept, a)
		case req.SkipMarked:
			p.Omitted = append(p.Omitted, Omission{a.ID, words})
		default:
			refused, against = append(refused, a.ID+" is "+words), records.Distinct(append(against, marks...))
		}
	}
	if len(refused) == 0 {
		return kept, nil
	}
	if len(refused) > records.IDsInMessage {
		refused = append(refused[:records.IDsInMessage:records.IDsInMessage], fmt.Sprintf("and %d more", len(refused)-records.IDsInMessage))
	}
	return nil, rules.Refuse(against[0], "%s; nothing was released. Settle that, leave such work out with --skip-marked, or publish it as marked with --allow %s",
		strings.Join(refused, ", "), strings.Join(against, ","))
}

func (p *Planned) nameFiles(v *rules.View, chosen []work.Artifact) {
	wanted := make([]portable.File, len(chosen))
	for i, a := range chosen {
		wanted[i] = portable.File{Name: a.Name, ID: a.ID}
	}
	for i, name := range portable.Names(wanted) {
		a := chosen[i]
		p.Files = append(p.Files, ReleasedFile{a.ID, publish.FilesDir + "/" + name, a.Content, publish.Marks(v, a)})
	}
	slices.SortFunc(p.Files, func(a, b ReleasedFile) int { return cmp.Compare(a.Name, b.Name) })
}

func (p *Planned) Ids() []string {
	ids := make([]string, len(p.Files))
	for i, f := range p.Files {
		ids[i] = f.ID
	}
	return ids
}

func (p *Planned) gatherObjects(v *rules.View) {
	seen := map[artifact.Digest]bool{}
	WalkUp(p.Ids(), func(id string) []string {
		a, _ := work.GetArtifact(v, id)
		if work.IsList(id) || a.Unstored {
			return work.Above(v, id)
		}
		if _, redacted := custody.RedactionOf(v, a.Digest); redacted {
			p.Erased = append(p.Erased, a.Digest)
		} else if !seen[a.Digest] {
			seen[a.Digest], p.Objects = true, append(p.Objects, a.Content)
		}
		return work.Above(v, id)
	})
}

// WalkUp visits once each artifact whose object a release holds: its files, and all that they derive from.
func WalkUp(ids []string, visit func(id string) (parents []string)) {
	seen := map[string]bool{}
	for todo := slices.Clone(ids); len(todo) > 0; {
		id := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; !seen[id] {
			seen[id] = true
			todo = append(todo, visit(id)...)
		}
	}
}
