package records

import (
	"maps"
	"slices"
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/work"
)

// An Artifact is one record of some bytes.
type Artifact struct {
	ID string `json:"id"`
	// Status is accepted, partial or failed; lease-lost, held or stopped for work that was kept
	// but refused; pending or rejected under a mission's gate; or superseded after a resolution.
	Status string `json:"status"`
	artifact.Content
	Need    string    `json:"need"`
	Claim   string    `json:"claim"`
	Name    string    `json:"name,omitzero"`
	Type    string    `json:"type,omitzero"`
	Parents []string  `json:"parents"`
	Actor   string    `json:"actor"`
	Time    time.Time `json:"time"`
	Reason  string    `json:"reason,omitzero"` // of a failure

	Path       string `json:"path,omitzero"` // from the top of the workspace
	Executable bool   `json:"executable,omitzero"`
	Unstored   bool   `json:"unstored,omitzero"` // it was recorded by its digests alone
	Dropped    bool   `json:"dropped,omitzero"`  // gc has let its bytes go
	Private    bool   `json:"private,omitzero"`  // a server keeps its bytes to its own voice and admins, as nobody has stored them openly
	// Inputs names the list that holds the parents of all the files that were submitted with it. In a reply
	// that would repeat a long list many times, only the first of those files has it in Parents.
	Inputs        string `json:"inputs,omitzero"`
	InputsChanged bool   `json:"inputs_changed,omitzero"` // an input changed while its command ran

	Answer     string    `json:"answer,omitzero"`
	Source     string    `json:"source,omitzero"`
	Vintage    string    `json:"vintage,omitzero"`
	Fetched    time.Time `json:"fetched,omitzero"`
	Replicates string    `json:"replicates,omitzero"` // the earlier result that it agrees with
	Differs    string    `json:"differs,omitzero"`    // in the reply to a submit or a merge: how it differs from a rival

	Vetoed    bool   `json:"vetoed"`
	Tainted   bool   `json:"tainted"` // it rests on work that is vetoed, or that did not pass a gate
	Disputed  bool   `json:"disputed"`
	Contested bool   `json:"contested"`         // a different result stands beside it, or beside what it is a copy of
	Held      bool   `json:"held"`              // its need is on hold
	Pruned    bool   `json:"pruned"`            // it was pruned, or all its parents are
	Original  string `json:"original,omitzero"` // what it is a graft of

	Redacted       bool   `json:"redacted,omitzero"` // its bytes were erased
	RedactedReason string `json:"redacted_reason,omitzero"`

	Signer *Signer `json:"signer,omitzero"`
	Review
	Attrs map[string]string `json:"attrs,omitempty"`
}

func ArtifactView(v *rules.View, a work.Artifact) Artifact {
	redaction, redacted := custody.RedactionOf(v, a.Digest)
	return Artifact{
		ID: a.ID, Status: a.Status, Content: a.Content, Need: a.Need, Claim: a.Claim, Name: a.Name, Type: a.Type,
		Parents: parentsShown(v, a), Actor: a.Actor, Time: a.Time.Std(), Reason: a.Reason,
		Answer: a.Answer, Source: a.Source, Vintage: a.Vintage, Fetched: a.Fetched.Std(), Replicates: a.Replicates,
		Dropped: !redacted && custody.Dropped(v, a.Digest), Redacted: redacted, RedactedReason: redaction.Reason, Review: ReviewView(v, a), Signer: SignerOf(v, a.ID),
		Path: a.Path, Executable: a.Executable, Unstored: a.Unstored, Private: a.Private && !isPublic(v, a.Digest), Inputs: a.Inputs, InputsChanged: a.InputsChanged, Attrs: maps.Clone(a.Attrs),
	}.withMarks(v, a).inSight(v)
}

// mostLinksShown bounds the links from inputs to outputs that a reply spells out.
const mostLinksShown = 2500

func parentsShown(v *rules.View, a work.Artifact) []string {
	if a.Part > 1 && a.Inputs != "" {
		if list, _ := work.GetList(v, a.Inputs); list.Total > 1 && list.Total*a.Parts > mostLinksShown {
			return slices.Clone(a.Parents)
		}
	}
	return work.ParentsOf(v, a)
}
