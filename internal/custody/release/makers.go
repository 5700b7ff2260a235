package release

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/record/record/chain"
	"github.com/record/record/internal/engine/excerpt"
	"github.com/record/record/internal/engine/views/signers"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/publish"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// A Maker is who recorded one file of a release. Without a Signer, the name is only the publisher's word.
type Maker struct {
	File     string          `json:"file"`
	Artifact string          `json:"artifact"`
	Actor    string          `json:"actor"`
	Signer   *records.Signer `json:"signer,omitzero"`
	Pulled   *PulledBy       `json:"pulled,omitzero"` // if Actor made the file in another ledger
}

// PulledBy says where a file was first recorded, and who brought it from there.
type PulledBy struct {
	From string `json:"from"`
	// PublicKey signed the first record. Only the grants of that ledger say whose it is.
	PublicKey chain.Signer    `json:"public_key,omitzero"`
	Actor     string          `json:"actor"`
	Signer    *records.Signer `json:"signer,omitzero"`
}

func makerOf(v *rules.View, f publish.File) Maker {
	a, _ := work.GetArtifact(v, f.Artifact)
	maker := Maker{File: f.Name, Artifact: f.Artifact, Actor: a.Actor, Signer: records.SignerOf(v, f.Artifact)}
	if a.Pulled() {
		maker.Pulled = &PulledBy{From: a.Attrs[work.AttrPulledFrom], PublicKey: signers.FirstOf(v, a.ID), Actor: a.Actor, Signer: maker.Signer}
		maker.Actor, maker.Signer = a.Attrs[work.AttrPulledActor], nil
	}
	return maker
}

// how tells of a file's making, or gives "" for the ledger's own work that nobody signed.
func (m Maker) how() string {
	if m.Pulled == nil && m.Signer == nil {
		return ""
	}
	if m.Pulled == nil {
		return "signed by " + m.Signer.Who()
	}
	signed := "not signed there"
	if m.Pulled.PublicKey != "" {
		signed = "signed there with the key " + string(m.Pulled.PublicKey)
	}
	return fmt.Sprintf("by %s in %s, %s, and pulled by %s", m.Actor, m.Pulled.From, signed, cmp.Or(m.Pulled.Signer.Who(), m.Pulled.Actor))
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
		maker := makerOf(v, f)
		r.Makers = append(r.Makers, maker)
		files[maker.how()]++
	}
	if slices.ContainsFunc(r.Makers, func(m Maker) bool { return m.Pulled != nil }) {
		r.Unchecked = append(r.Unchecked, "the names of those who made pulled files, which only the grants of their own ledgers can prove")
	}
	if unsigned := files[""]; unsigned > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("nothing proves who made %s from before the ledger was signed", english.Plural(unsigned, "file", "")))
		delete(files, "")
	}
	var made []string
	for _, how := range slices.Sorted(maps.Keys(files)) {
		made = append(made, english.Plural(files[how], "file", "")+" "+how)
	}
	if len(made) > 0 {
		r.Checked = append(r.Checked, "who made the files: "+strings.Join(made, "; "))
	}
	if !x.Published.Chain {
		r.Unchecked = append(r.Unchecked, "that no revocation was left out of the excerpt, which takes the whole chain")
	}
}
