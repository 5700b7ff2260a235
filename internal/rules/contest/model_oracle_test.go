package contest_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

const sceptic = "cy"

// A world is all that a reader of the ledger can see at one moment.
type world struct {
	needIDs, artifactIDs []string
	needs                map[string]ledger.Need
	claims               map[string]ledger.Claim
	artifacts            map[string]ledger.Artifact
	remarks              map[string]ledger.Remark
	report               ledger.MissionReport
}

func look(t *testing.T, l *ledgertest.Ledger) world {
	w := world{needs: map[string]ledger.Need{}, claims: map[string]ledger.Claim{}, artifacts: map[string]ledger.Artifact{}, remarks: map[string]ledger.Remark{}}
	pages, err := l.ListPages(t.Context(), ledger.ListPagesRequest{})
	ledgertest.Check(t, err)
	for _, page := range pages.Items {
		w.needIDs, w.needs[page.ID] = append(w.needIDs, page.ID), page.Need
		for _, result := range page.Results {
			page.Kept = append(page.Kept, result.Files...)
		}
		for _, a := range page.Kept {
			w.artifactIDs, w.artifacts[a.ID] = append(w.artifactIDs, a.ID), a
		}
		for _, k := range page.Attempts {
			w.claims[k.ID] = k
		}
		for _, r := range slices.Concat(page.Vetoes, page.History) {
			w.remarks[r.ID] = r
		}
	}
	w.report, err = l.ReportMission(t.Context(), "survey")
	ledgertest.Check(t, err)
	return w
}

func (w world) String() (text string) {
	for _, id := range w.artifactIDs {
		a := w.artifacts[id]
		text += fmt.Sprintf("%s for %s by %s: %s %v %q %.4s at %q from %v %s\n", id, a.Need, a.Actor, a.Status, a.Marks(), a.Answer, a.Digest, a.Path, a.Parents, a.Original)
	}
	return text
}

func (w world) where(holds func(ledger.Artifact) bool) []string {
	return slices.DeleteFunc(slices.Clone(w.artifactIDs), func(id string) bool { return !holds(w.artifacts[id]) })
}

func (w world) pending() []string {
	return w.where(func(a ledger.Artifact) bool { return a.Status == "pending" })
}

func (w world) standing(need string) []string {
	return w.where(func(a ledger.Artifact) bool { return a.Need == need && a.Status == "accepted" })
}

func (w world) madeBy(voice string, a ledger.Artifact) bool {
	return voiceOf(a.Actor) == voice || a.Original != "" && w.madeBy(voice, w.artifacts[a.Original])
}

// withCopies adds the grafts and copies of some records, at any remove.
func (w world) withCopies(ids ...string) []string {
	for i := 0; i < len(ids); i++ {
		ids = append(ids, w.where(func(a ledger.Artifact) bool {
			return !slices.Contains(ids, a.ID) && a.Digest == w.artifacts[ids[i]].Digest && (a.Original == ids[i] || slices.Contains(a.Parents, ids[i]))
		})...)
	}
	return ids
}

func sameAnswer(x, y ledger.Artifact) bool {
	return x.Answer != "" && strings.TrimSpace(x.Answer) == strings.TrimSpace(y.Answer)
}

// sayingTheSame lists the records that a mark on x must reach, at the least.
func (w world) sayingTheSame(x ledger.Artifact) []string {
	posted := func(a ledger.Artifact) bool { return w.needs[a.Need].Kind == "count" }
	return w.withCopies(w.where(func(y ledger.Artifact) bool {
		inNeed := y.Need == x.Need && (sameAnswer(x, y) || y.Digest == x.Digest && (posted(x) || x.Path == "" || y.Path == "" || x.Claim != y.Claim))
		return inNeed || y.Digest == x.Digest && y.Path == x.Path && x.Path != "" && (!posted(x) || !posted(y))
	})...)
}

// situations are those that the histories must meet between them.
var situations = []string{
	"a third voice's settlement", "a party's concession", "a party's merge", "an objection lifted by another", "a mark that followed",
	"an objection under a hold", "a verdict after a stop", "a vetoed need", "a need that waits for a vetoed one", "a contested copy",
	"a result that passed", "work on a rejected result", "a refusal of work outside the mission", "a rival cut off by a stop",
}

// An oracle judges one move by the worlds before and after it, with none of the rules' own code.
type oracle struct {
	world
	before world
	move   move
	met    map[string]int
	faults []string
}

func (o *oracle) want(holds bool, format string, args ...any) {
	if !holds {
		o.faults = append(o.faults, fmt.Sprintf(format, args...))
	}
}

func (o *oracle) note(happened bool, situation string) {
	if happened {
		o.met[situation]++
	}
}

func (o *oracle) check() {
	o.rivalsStay()
	o.objectionsStay()
	o.taintStays()
	o.anyoneCanObject()
	o.marksFollow()
	o.contestsShow()
	o.needsTellOfTheirResults()
	o.theGateHolds()
	o.theMissionHolds()
}

// Only a third voice can supersede the result of a voice that has no other left.
func (o *oracle) rivalsStay() {
	voice := o.move.voice()
	for id, was := range o.before.artifacts {
		party := len(o.before.where(func(a ledger.Artifact) bool {
			return a.Need == was.Need && (a.Status == "accepted" || a.Status == "superseded") && o.madeBy(voice, a)
		})) > 0
		o.note(party && o.move.word == "merge" && o.move.made.Need == was.Need, "a party's merge")
		if was.Status != "accepted" || o.artifacts[id].Status == "accepted" {
			continue
		}
		o.note(!party, "a third voice's settlement")
		o.note(party, "a party's concession")
		stillIn := slices.ContainsFunc(o.standing(was.Need), func(id string) bool { return o.madeBy(voiceOf(was.Actor), o.artifacts[id]) })
		o.want(!party || o.madeBy(voice, was) || stillIn, "%s, a party, superseded %s", voice, id)
	}
}

// No voice takes another's veto or dispute off its own work.
func (o *oracle) objectionsStay() {
	voice := o.move.voice()
	for id, r := range o.before.remarks {
		if r.Word != "veto" && r.Word != "dispute" || r.Status != "standing" || o.remarks[id].Status == "standing" || voiceOf(r.Actor) == voice {
			continue
		}
		o.note(true, "an objection lifted by another")
		o.want(o.move.word == "resolve", "%s of %s ended by %s", id, r.Actor, o.move.word)
		for _, same := range o.before.sayingTheSame(o.artifacts[r.Artifact]) {
			o.want(!o.madeBy(voice, o.artifacts[same]), "%s lifted %s from its own %s", voice, id, same)
		}
	}
}

// No voice grafts its own work off a parent that another has vetoed, or that a gate rejected.
func (o *oracle) taintStays() {
	voice, original := o.move.voice(), o.before.artifacts[o.move.about]
	if o.move.word != "graft" || !o.madeBy(voice, original) {
		return
	}
	for _, parent := range original.Parents {
		spoiled := o.artifacts[parent].Status == "rejected"
		for _, r := range o.remarks {
			spoiled = spoiled || r.Artifact == parent && r.Word == "veto" && r.Status == "standing" && voiceOf(r.Actor) != voice
		}
		o.want(!spoiled || o.move.code != "", "%s grafted its %s off %s", voice, original.ID, parent)
	}
}

func (o *oracle) anyoneCanObject() {
	m, a := o.move, o.before.artifacts[o.move.about]
	n := o.before.needs[a.Need]
	switch {
	case m.word == "confirm" && m.code == "":
		o.want(!o.madeBy(m.voice(), a), "%s confirmed its own %s", m.voice(), a.ID)
	case m.word == "veto" && a.ID != "", m.word == "dispute" && a.Status == "accepted" && !o.madeBy(m.voice(), a):
		o.note(n.Hold != nil && n.Hold.Actor != m.actor, "an objection under a hold")
		o.note(n.Status == "stopped", "a verdict after a stop")
		o.want(m.code == "" || m.code == "already-vetoed", "%s could not %s %s: %s", m.actor, m.word, a.ID, m.code)
	case m.word == "resolve":
		o.want(m.code != "stopped", "a stop kept %s from being resolved", n.ID)
	}
	// A rival that a stop cut off leaves its mark on the result that it differs from.
	if k, n := o.claims[m.made.Claim], o.needs[m.made.Need]; m.made.Status == "stopped" && k.Contest && k.Status == "stopped" && o.before.artifacts[m.made.ID].ID == "" {
		stands := o.artifacts[n.Results[0]]
		differs := !sameAnswer(stands, m.made) && !slices.ContainsFunc(n.Results, func(id string) bool { return o.artifacts[id].Digest == m.made.Digest })
		if differs && !o.madeBy(m.voice(), stands) {
			o.note(true, "a rival cut off by a stop")
			o.want(stands.Disputed || stands.Contested, "%s stands unmarked against %s", stands.ID, m.made.ID)
		}
	}
}

func (o *oracle) marksFollow() {
	for word, marked := range map[string]func(ledger.Artifact) bool{
		"veto": func(a ledger.Artifact) bool { return a.Vetoed }, "dispute": func(a ledger.Artifact) bool { return a.Disputed },
	} {
		var objected []ledger.Artifact
		for _, r := range o.remarks {
			if r.Word != word || r.Status != "standing" {
				continue
			}
			objected = append(objected, o.artifacts[r.Artifact])
			for _, id := range o.sayingTheSame(o.artifacts[r.Artifact]) {
				o.note(id != r.Artifact, "a mark that followed")
				o.want(marked(o.artifacts[id]), "%s says what %s says, and lacks the %s %s", id, r.Artifact, word, r.ID)
			}
		}
		o.want(len(objected) > 0 || len(o.where(marked)) == 0, "%v keep the mark of a %s, though none stands", o.where(marked), word)
	}
}

func (o *oracle) contestsShow() {
	for id, a := range o.artifacts {
		stand := o.standing(a.Need)
		lost := a.Status == "superseded" && !slices.ContainsFunc(stand, func(id string) bool { return o.artifacts[id].Digest == a.Digest || sameAnswer(a, o.artifacts[id]) })
		rivalled := a.Status == "accepted" && slices.ContainsFunc(stand, func(id string) bool {
			other := o.artifacts[id]
			return a.Answer != "" && other.Answer != "" && !sameAnswer(a, other) && a.Replicates == "" && other.Replicates == ""
		})
		o.want(!rivalled || a.Contested, "%s has a rival, and is not contested", id)
		if !lost && !rivalled {
			continue
		}
		for _, copied := range o.withCopies(id) {
			if c := o.artifacts[copied]; c.Status == "accepted" && c.Need != a.Need {
				o.note(true, "a contested copy")
				o.want(c.Contested, "%s is a copy of %s, and is not contested", copied, id)
			}
		}
	}
}

// usable reports whether a need has a result none of whose files is vetoed.
func (w world) usable(n ledger.Need) bool {
	return slices.ContainsFunc(n.Results, func(id string) bool {
		return !slices.ContainsFunc(n.Results, func(file string) bool {
			return w.artifacts[file].Claim == w.artifacts[id].Claim && w.artifacts[file].Vetoed
		})
	})
}

func (o *oracle) needsTellOfTheirResults() {
	for id, n := range o.needs {
		done := n.Status == "fulfilled" || n.Status == "contested"
		o.note(n.Status == "vetoed", "a vetoed need")
		o.want(done == o.usable(n) || n.Status == "stopped", "%s is %s with the results %v", id, n.Status, n.Results)
		for _, result := range n.Results {
			a := o.artifacts[result]
			o.want(a.Held == (n.Hold != nil), "%s is held: %t, under the hold %v", result, a.Held, n.Hold)
			for _, mark := range a.Marks() {
				o.want(slices.Contains(n.Marks, mark), "%s hands out %s without the mark %s", id, result, mark)
			}
		}
		for _, earlier := range n.After {
			o.note(o.needs[earlier].Status == "vetoed", "a need that waits for a vetoed one")
			o.want(slices.Contains(n.WaitingOn, earlier) != o.usable(o.needs[earlier]), "%s waits on %v, and %s is %s", id, n.WaitingOn, earlier, o.needs[earlier].Status)
		}
		if was := o.before.needs[id]; len(was.WaitingOn) > 0 && was.Claim == "" && len(was.Results) == 0 {
			o.want(n.Claim == "" && len(n.Results) == 0, "%s was claimed while it waited", id)
		}
	}
}

func (o *oracle) theGateHolds() {
	for id, a := range o.artifacts {
		was, k := o.before.artifacts[id], o.claims[a.Claim]
		if k.Mission != "" && a.Status == "accepted" && was.Status != "accepted" {
			o.note(true, "a result that passed")
			inked := slices.ContainsFunc(k.Artifacts, func(id string) bool { return o.artifacts[id].Size == 1 })
			o.want(was.Status == "pending" && o.move.word == "confirm" && o.move.voice() == sceptic && !o.madeBy(sceptic, a) && inked && k.Cost == "1", "%s passed the gate", id)
		}
		o.want(was.Status != "rejected" || a.Status == "rejected", "%s was rejected, and is %s", id, a.Status)
		for _, parent := range a.Parents {
			p := o.artifacts[parent]
			failed := p.Status == "rejected" || p.Status == "stopped" && o.before.artifacts[parent].Status == "pending"
			o.note(failed, "work on a rejected result")
			o.want(a.Tainted || !failed && !p.Vetoed && !p.Tainted, "%s is built on %s, and is not tainted", id, parent)
		}
	}
}

func (o *oracle) theMissionHolds() {
	for id, n := range o.needs {
		o.want(o.needs[n.Parent].Mission == "" || n.Mission != "", "%s is below %s, and outside its mission", id, n.Parent)
	}
	var reserved int
	for _, k := range o.claims {
		if k.Mission == "" {
			continue
		}
		if reserved += 10; k.Status == "live" && o.before.claims[k.ID].Status == "live" && k.Actor == o.move.actor && o.move.word == "add" {
			o.note(true, "a refusal of work outside the mission")
			o.want(o.move.code == "gated", "%s added work while it held %s: %q", k.Actor, k.ID, o.move.code)
		}
	}
	spent, _ := strconv.Atoi(string(o.report.Budget.Spent))
	o.want(spent <= reserved, "%d is spent, of reservations of %d", spent, reserved)
	for _, merged := range o.report.Merged {
		for _, id := range merged.Files {
			a := o.artifacts[id]
			o.want(!a.Vetoed && !a.Tainted && !a.Contested && !a.Pruned && !a.Disputed, "the report merges %s, which is %v", id, a.Marks())
		}
	}
}
