package release

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/record/record/internal/engine/excerpt"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// A Maker is who recorded one file of a release. Without a Signer, the name is only the publisher's word.
type Maker struct {
	File     string          `json:"file"`
	Artifact string          `json:"artifact"`
	Actor    string          `json:"actor"`
	Signer   *records.Signer `json:"signer,omitzero"`
}

// nameMakers says who made each file, once the signatures of a signed ledger's release have been checked.
func (r *ReleaseReport) nameMakers(x *excerpt.Release) {
	if r.Signed.Root == "" || len(r.Faults) > 0 {
		return
	}
	v := &rules.View{State: state.New(nil)}
	excerpt.Recall(v.State, x.Events, x.Published.Summary)
	files := map[string]int{}
	for _, f := range x.Published.Files {
		a, _ := work.GetArtifact(v, f.Artifact)
		maker := Maker{File: f.Name, Artifact: f.Artifact, Actor: a.Actor, Signer: records.SignerOf(v, f.Artifact)}
		r.Makers = append(r.Makers, maker)
		files[maker.Signer.Who()]++
	}
	if unsigned := files[""]; unsigned > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("nothing proves who made %s from before the ledger was signed", english.Plural(unsigned, "file", "")))
		delete(files, "")
	}
	var made []string
	for _, who := range slices.Sorted(maps.Keys(files)) {
		made = append(made, english.Plural(files[who], "file", "")+" signed by "+who)
	}
	if len(made) > 0 {
		r.Checked = append(r.Checked, "who made the files: "+strings.Join(made, "; "))
	}
	if !x.Published.Chain {
		r.Unchecked = append(r.Unchecked, "that no revocation was left out of the excerpt, which takes the whole chain")
	}
}
