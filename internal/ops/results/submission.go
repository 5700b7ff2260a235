package results

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/text/apierr"
)

// CommandAttr is the attribute in which the outputs of a step name its command.
const CommandAttr = "command"

// submittedBefore finds an earlier submit of the same bytes, mode and fields under the same token.
// One that was held does not count, since it is meant to be made again.
// What the request leaves to a default may have had another value then.
func (req SubmitRequest) submittedBefore(v *rules.View, n work.Need, bodies []work.ArtifactSubmitted, parents []string) (string, bool) {
	asked := func(b work.ArtifactSubmitted) []byte {
		if b.Status = ""; req.Fetched.IsZero() {
			b.Fetched = 0
		}
		b.Parents, b.Inputs, b.InputsChanged, b.Blank = nil, "", false, false
		encoded, _ := json.Marshal(b, json.Deterministic(true))
		return encoded
	}
	same := func(a work.Artifact, b work.ArtifactSubmitted) bool {
		return a.Status != work.Held && bytes.Equal(asked(a.ArtifactSubmitted), asked(b))
	}
	sameParents := func(a work.Artifact) bool {
		had := work.ParentsOf(v, a)
		if len(req.Parents) == 0 {
			return req.Attrs[CommandAttr] != "" || couldBeDefaults(v, n, slices.DeleteFunc(had, func(id string) bool { return slices.Contains(bodies[0].Parents, id) }))
		}
		return slices.Equal(had, records.Distinct(slices.Concat(parents, bodies[0].Parents)))
	}
	for id := range work.SubmittedUnder(v, bodies[0].Claim, bodies[0].Digest) {
		a, _ := work.GetArtifact(v, id)
		if same(a, bodies[0]) && slices.EqualFunc(work.Files(v, id), bodies, same) && sameParents(a) {
			return id, true
		}
	}
	return "", false
}

// couldBeDefaults reports whether each parent is n's own, or comes from a need that n waited for.
// Which results of those stand changes as they are contested and settled.
func couldBeDefaults(v *rules.View, n work.Need, parents []string) bool {
	after, payload := slices.Sorted(slices.Values(n.After)), slices.Sorted(slices.Values(n.Payload))
	return !slices.ContainsFunc(parents, func(id string) bool {
		a, _ := work.GetArtifact(v, id)
		_, waitedFor := slices.BinarySearch(after, a.Need)
		_, given := slices.BinarySearch(payload, id)
		return id != n.Parent && !waitedFor && !given
	})
}

// submissionView shows the first files among events that were submitted together, with the status
// that they got then.
func submissionView(v *rules.View, events []rules.Event) (Submission, error) {
	var s Submission
	for _, e := range events {
		body, ok := e.Content.(work.ArtifactSubmitted)
		if !ok {
			continue
		}
		a, err := work.GetArtifact(v, state.MakeID('a', e.Seq))
		if err != nil {
			return Submission{}, err
		}
		a.Status, s.Status = body.Status, body.Status
		if s.Artifacts = append(s.Artifacts, records.ArtifactView(v, a)); body.Part == body.Parts {
			s.Artifacts[0].Differs = records.HowItDiffers(v, a)
			break
		}
	}
	return s, nil
}

func (s Submission) refusal() error {
	why, refused := map[string]string{
		work.LeaseLost: "the claim %[1]s is no longer live, so the work is kept as %[2]s but not accepted; see: record show %[3]s",
		work.Held:      "%[3]s is on hold, so the work is kept as %[2]s but not accepted; keep the claim %[1]s renewed, and submit again after the hold",
		work.Stopped:   "%[3]s is stopped, so the work of %[1]s is kept as %[2]s but not accepted",
	}[s.Status]
	if !refused {
		return nil
	}
	a := s.Artifacts[0]
	return &apierr.Error{Class: apierr.Refused, Code: s.Status, Message: fmt.Sprintf(why, a.Claim, a.ID, a.Need)}
}
