// Package taskpage writes task pages, and their index, as GitHub-flavoured Markdown.
package taskpage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/record/record/internal/text/termtext"
	"github.com/record/record/ledger"
)

// Markdown returns one need's page.
func Markdown(p ledger.Page) string {
	var d document
	n := p.Need
	d.printf("# %s\n\n", title(n))
	d.printf("- Status: %s\n", status(p))
	if n.Hold != nil {
		d.printf("- Hold: by %s until %s: %s\n", Text(n.Hold.Actor), moment(n.Hold.Expires), Text(n.Hold.Reason))
	}
	if k := p.Owner; k != nil {
		d.printf("- Owner: %s, claimed %s, deadline %s\n", Text(k.Actor), moment(k.Granted), moment(k.Expires))
	} else {
		d.printf("- Owner: nobody\n")
	}
	d.printf("- Need: %s\n", joined(", ", n.ID, "posted "+moment(n.Posted)+" by "+signed(n.Actor, n.Signer),
		labelled("from ", n.Parent), labelled("after ", strings.Join(n.After, " and ")), labelled("in mission ", n.Mission)))
	d.printf("- Question: %s\n", Text(n.Subject))

	d.printf("\n## Results\n\n")
	d.header("Answer", "Source URL", "Vintage", "Fetched", "By", "Verified by")
	for _, r := range p.Results {
		a := r.Files[0]
		d.row(answer(r), link(a.Source), Text(a.Vintage), moment(a.Fetched), signed(a.Actor, a.Signer), verifiers(r))
	}
	d.remarks("Vetoes", p.Vetoes)
	d.remarks("Handoffs", p.Handoffs)
	d.remarks("Notes", p.Notes)
	d.attempts(p)
	if len(p.History) > 0 {
		d.remarks("History", p.History)
	}
	return d.String()
}

func title(n ledger.Need) string {
	return Text(n.Kind + ": " + termtext.Clip(strings.Join(strings.Fields(n.Subject), " "), 100))
}

func status(p ledger.Page) string {
	if p.Need.Status == p.Status {
		return p.Status
	}
	return fmt.Sprintf("%s (%s)", p.Status, p.Need.Status)
}

func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + value
}

// answer is a result's answer, or else its files' names, and then all that qualifies it.
func answer(r ledger.PageResult) string {
	var names, ids, marks []string
	for _, a := range r.Files {
		names, ids = append(names, a.Name), append(ids, a.ID)
		for _, mark := range a.Marks() {
			if !slices.Contains(marks, mark) {
				marks = append(marks, mark)
			}
		}
	}
	a := r.Files[0]
	if a.Status != "accepted" {
		ids = append(ids, a.Status)
	}
	standing := joined(", ", slices.Concat(ids, []string{labelled("replicates ", a.Replicates)}, marks)...)
	return joined(" ", Text(cmp.Or(a.Answer, joined(", ", names...))), "("+standing+")")
}

func verifiers(r ledger.PageResult) string {
	var all []string
	for _, v := range r.Verdicts {
		who, source := Text(v.Actor), link(v.Source)
		if v.Word == "dispute" {
			who = "**disputed** by " + who
		}
		if v.Source == r.Files[0].Source {
			source = "same source"
		}
		all = append(all, fmt.Sprintf("%s (%s)", who, source))
	}
	return strings.Join(all, "<br>")
}

func (d *document) remarks(heading string, remarks []ledger.Remark) {
	d.printf("\n## %s\n\n", heading)
	if len(remarks) == 0 {
		d.printf("None.\n")
	}
	for _, r := range remarks {
		said := joined(": ", joined(" ", moment(r.Time), Text(r.Actor), Deed(r)), Text(r.Text+r.Reason))
		d.printf("- %s\n", joined(" ", said, parenthesised(link(r.Source+r.Link))))
		if h := r.Handoff; h != nil {
			d.printf("  - Objective: %s\n  - Verified: %s\n  - Unresolved: %s\n  - Next: %s\n", Text(h.Objective), Text(h.Verified), Text(h.Unresolved), Text(h.Next))
		}
		if r.EndedBy != "" {
			d.printf("  - %s\n", joined(": ", fmt.Sprintf("%s by %s, %s", r.Status, Text(r.EndedBy), moment(r.Ended)), Text(r.EndReason)))
		}
	}
}

func parenthesised(text string) string {
	if text == "" {
		return ""
	}
	return "(" + text + ")"
}

// Deed says what a remark did, such as "vetoed a4". It holds none of the users' text.
func Deed(r ledger.Remark) string {
	switch r.Word {
	case "handoff":
		return "handed off " + r.Related[0]
	case "resolve":
		return joined(" ", "picked", r.Artifact, labelled("over ", strings.Join(r.Related, ", ")))
	case "fork":
		return fmt.Sprintf("forked %s into %s", r.Artifact, strings.Join(r.Related, ", "))
	case "graft":
		return fmt.Sprintf("grafted %s onto %s as %s", r.Related[0], r.Related[1], r.Artifact)
	case "merge":
		return fmt.Sprintf("merged %s and %s into %s", r.Related[0], r.Related[1], r.Artifact)
	}
	return joined(" ", map[string]string{
		"confirm": "confirmed", "dispute": "disputed", "veto": "vetoed", "prune": "pruned", "judge": "judged",
		"hold": "held the need", "unhold": "ended the hold", "stop": "stopped the need", "note": "noted",
	}[r.Word], r.Artifact)
}

func (d *document) attempts(p ledger.Page) {
	if len(p.Attempts) == 0 {
		return
	}
	kept := map[string]ledger.Artifact{}
	for _, a := range p.Kept {
		kept[a.ID] = a
	}
	d.printf("\n## Attempts\n\n")
	d.header("Claim", "By", "Claimed", "Outcome", "Work")
	for _, k := range p.Attempts {
		var work []string
		for _, id := range k.Artifacts {
			work = append(work, joined(" ", id, parenthesised(joined(": ", kept[id].Status, Text(kept[id].Answer)))))
		}
		d.row(k.ID, signed(k.Actor, k.Signer), moment(k.Granted), joined(": ", k.Status, Text(k.Reason)), strings.Join(work, ", "))
	}
}

func signed(actor string, by *ledger.Signer) string {
	return joined(" ", Text(actor), parenthesised(labelled("signed by ", Text(by.Who()))))
}
