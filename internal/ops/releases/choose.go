package releases

import (
	"errors"
	"slices"
	"strings"

	"github.com/record/record/internal/engine/views/paths"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/publish"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/text/apierr"
)

const (
	// A step with no outputs records this file in their place.
	statusFile = "status.txt"

	absent     = "absent"
	unstored   = "unstored"
	replaced   = "replaced"
	pulledWork = "pulled" // it is another's to publish, unless it is named
)

// choose returns the work that the request stands for, oldest first. What is unfit is refused if it was
// named, and is otherwise left out.
func (p *planning) choose() (chosen []candidate, err error) {
	var offered []work.Artifact
	if found := p.req.Found; found != nil && found.Named {
		offered, err = p.artifacts(found.Current)
		missing, _ := p.artifacts(found.Absent)
		for _, a := range missing {
			p.omit(a, absent)
		}
	} else if len(p.req.IDs) == 0 {
		offered = p.withoutReplaced(p.withoutAbsent(p.byDefault()))
	}
	if err != nil {
		return nil, err
	}
	for _, a := range offered {
		if why := p.whyUnfit(a); why == "" {
			chosen = append(chosen, candidate{Artifact: a})
		} else if !isFolder(a) {
			p.omit(a, why)
		}
	}
	for _, ref := range p.req.IDs {
		named, err := p.named(ref)
		if err != nil {
			return nil, err
		}
		for _, a := range named {
			if err := p.checkFit(a); err != nil {
				return nil, err
			}
			chosen = append(chosen, candidate{Artifact: a})
		}
	}
	slices.SortFunc(chosen, func(a, b candidate) int { return state.ByAge(a.ID, b.ID) })
	return slices.CompactFunc(chosen, func(a, b candidate) bool { return a.ID == b.ID }), nil
}

func (p *planning) artifacts(ids []string) (all []work.Artifact, err error) {
	for _, id := range ids {
		a, err := work.GetArtifact(p.View, id)
		if err != nil {
			return nil, err
		}
		all = append(all, a)
	}
	return all, nil
}

func (p *planning) omit(a work.Artifact, reason string) {
	p.Omitted = append(p.Omitted, Omission{a.ID, a.Path, reason})
}

// byDefault returns the current outputs of steps, the added files and the standing results of posted needs.
func (p *planning) byDefault() (offered []work.Artifact) {
	here := map[string]bool{}
	if found := p.req.Found; found != nil {
		for _, id := range found.Absent {
			here[id] = false
		}
		for _, id := range found.Current {
			here[id] = true
		}
	}
	for a := range work.Artifacts.Under(p.State, "") {
		if a.Status != work.Accepted || a.Origin != "" && !a.Pulled() || IsSource(p.View, a) || isFolder(a) {
			continue
		}
		n, _ := work.GetNeed(p.View, a.Need)
		present, current := here[a.ID]
		switch {
		case a.Path == "" || !n.Implicit:
			if a.Replicates == "" && (a.Name != statusFile || a.Path != "" || n.Kind != "run") {
				offered = append(offered, a)
			}
		case p.req.Found == nil:
			if head, _ := paths.HeadOf(p.View, a.Path); head.Newest.ID == a.ID {
				offered = append(offered, a)
			}
		case present, current && a.Pulled():
			offered = append(offered, a)
		case current:
			p.omit(a, absent)
		}
	}
	return slices.DeleteFunc(offered, func(a work.Artifact) bool {
		if a.Pulled() {
			p.omit(a, pulledWork)
		}
		return a.Pulled()
	})
}

// withoutAbsent passes over the results of posted needs whose paths the workspace lacks. Results that several
// needs have at one path stay, since no one file could stand for them all.
func (p *planning) withoutAbsent(offered []work.Artifact) []work.Artifact {
	if p.req.Found == nil {
		return offered
	}
	lacking, needAt := map[string]bool{}, map[string]string{}
	for _, id := range p.req.Found.Absent {
		if a, _ := work.GetArtifact(p.View, id); a.Path != "" {
			lacking[a.Path] = true
		}
	}
	for _, a := range offered {
		if other := needAt[a.Path]; other != "" && other != a.Need {
			delete(lacking, a.Path)
		}
		needAt[a.Path] = a.Need
	}
	return slices.DeleteFunc(offered, func(a work.Artifact) bool {
		if lacking[a.Path] {
			p.omit(a, absent)
		}
		return lacking[a.Path]
	})
}

// withoutReplaced keeps, of the outputs that have one name and no path, those of the newest step. One that
// another command wrote may have been another file, so it is listed.
func (p *planning) withoutReplaced(offered []work.Artifact) []work.Artifact {
	loose := func(a work.Artifact) bool {
		n, _ := work.GetNeed(p.View, a.Need)
		return a.Path == "" && n.Implicit && isOutput(p.View, a)
	}
	tag := func(step string) string {
		list, _ := work.GetList(p.View, step)
		command, _ := work.GetArtifact(p.View, list.Command)
		return command.Attrs[paths.TagAttr]
	}
	newest := map[string]string{} // the step, by name
	for _, a := range offered {
		if loose(a) && state.ByAge(a.Inputs, newest[a.Name]) > 0 {
			newest[a.Name] = a.Inputs
		}
	}
	return slices.DeleteFunc(offered, func(a work.Artifact) bool {
		if !loose(a) || a.Inputs == newest[a.Name] {
			return false
		}
		if own := tag(a.Inputs); own == "" || own != tag(newest[a.Name]) {
			p.omit(a, replaced)
		}
		return true
	})
}

func (p *planning) named(ref string) (named []work.Artifact, err error) {
	n, err := work.GetNeed(p.View, records.CleanID(ref))
	if err != nil {
		a, notFound := records.FindArtifact(p.View, ref)
		if notFound != nil && strings.HasPrefix(ref, "n") && strings.Trim(ref[1:], "0123456789") == "" {
			return nil, err
		}
		return []work.Artifact{a}, notFound
	}
	if n.Result == "" {
		return nil, apierr.New(apierr.BadInput, "no-result", "%s is %s and has no accepted result; see: record show %[1]s", n.ID, n.Status)
	}
	for _, first := range work.Results(p.View, n) {
		named = append(named, work.Files(p.View, first)...)
	}
	return slices.DeleteFunc(named, isFolder), nil
}

// isFolder is true of the record of an output folder that a step left empty.
func isFolder(a work.Artifact) bool { return strings.HasSuffix(a.Path, "/") }

func (p *planning) checkFit(a work.Artifact) error {
	switch err := publish.CheckFit(p.View, a); {
	case err != nil:
		return err
	case a.Unstored && a.Pulled():
		return rules.Refuse(unstored, "%s", results.WhyUnstored(p.View, a, label(a)))
	case a.Unstored:
		return rules.Refuse(unstored, "%s was recorded by reference, so the ledger has no bytes of it to release", label(a))
	case isFolder(a):
		return rules.Invalid("%s is an empty folder, and a release holds only files", label(a))
	}
	return nil
}

// whyUnfit returns the code with which checkFit refuses an artifact, or "".
func (p *planning) whyUnfit(a work.Artifact) string {
	if unfit, ok := errors.AsType[*rules.Refusal](p.checkFit(a)); ok {
		return unfit.Code
	}
	return ""
}

// label names an artifact in a message.
func label(a work.Artifact) string {
	if a.Path == "" {
		return a.ID
	}
	return a.Path + " (" + a.ID + ")"
}
