package release

import (
	"cmp"
	"strings"
	"time"

	"github.com/record/record/internal/custody/provenance"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/publish"
	"github.com/record/record/internal/rules/work"
)

// history reads the view of the release's own excerpt, so it can tell nothing that the excerpt does not.
func (r *releasing) history(v *rules.View) provenance.History {
	h := provenance.History{Origin: "record/" + rules.Settings(v.State).ID}
	files := map[string]*provenance.File{}
	activities := map[string]*provenance.Activity{}
	inputs := map[*provenance.Activity][]string{}
	for _, standing := range r.plan.Artifacts {
		a, _ := work.GetArtifact(v, standing.ID)
		if _, isCommand := r.steps[a.ID]; isCommand {
			continue
		}
		f := &provenance.File{ID: a.ID, Name: cmp.Or(a.Path, a.Name, a.ID), Content: a.Content, Marks: standing.Marks}
		files[a.ID], h.Files = f, append(h.Files, f)

		// Files that share a list are one activity, so that N inputs and M outputs cost N + M.
		key := cmp.Or(a.Inputs, a.Claim+" "+strings.Join(publish.Beneath(v, a.ID), " "))
		activity := activities[key]
		if activity == nil {
			activity = r.activity(v, a)
			activities[key], h.Activities, inputs[activity] = activity, append(h.Activities, activity), work.ListedIn(v, a.Inputs)
		}
		activity.Outputs, inputs[activity] = append(activity.Outputs, f), append(inputs[activity], publish.Beneath(v, a.ID)...)
	}
	for _, f := range r.plan.Files {
		if held := files[f.ID]; held != nil {
			held.Held, held.Marks = f.Name, f.Marks
		}
	}
	for activity, ids := range inputs {
		for _, id := range records.Distinct(ids) {
			if f := files[id]; f != nil {
				activity.Inputs = append(activity.Inputs, f)
			}
		}
	}
	return h
}

func (r *releasing) activity(v *rules.View, first work.Artifact) *provenance.Activity {
	n, _ := work.GetNeed(v, first.Need)
	k, _ := work.GetClaim(v, first.Claim)
	list, _ := work.GetList(v, first.Inputs)
	activity := &provenance.Activity{
		ID: cmp.Or(first.Inputs, first.ID), Subject: n.Subject, Actor: first.Actor, Started: k.Granted.Std(), Ended: first.Time.Std(), Step: list.Command != "",
	}
	if first.Pulled() {
		// When it began does not travel.
		made, _ := time.Parse(time.RFC3339Nano, first.Attrs[work.AttrPulledTime])
		activity.Actor, activity.Ledger, activity.PulledBy = first.Attrs[work.AttrPulledActor], first.Attrs[work.AttrPulledFrom], first.Actor
		activity.Started, activity.Ended = made, made
	}
	if public := r.steps[list.Command]; public != nil {
		activity.Command = &provenance.Command{Arguments: public.Command, Line: public.Line(), Folder: public.Folder, Env: public.Env}
	}
	return activity
}
