package ledger

import (
	"cmp"
	"context"
	"slices"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// A Page is all there is to know about one need, over all its attempts. Its lists are oldest first.
type Page struct {
	ID string `json:"id"` // the need's
	// Status is held while a hold is in force; done once the need has one result, or is stopped; and
	// otherwise open.
	Status string `json:"status"`
	Need   Need   `json:"need"`
	// Owner is the live claim, or else the one whose result stands.
	Owner    *Claim       `json:"owner,omitzero"`
	Results  []PageResult `json:"results"`
	Kept     []Artifact   `json:"kept"` // partial, failed, rejected and late work
	Attempts []Claim      `json:"attempts"`

	Vetoes   []Remark `json:"vetoes"`
	Handoffs []Remark `json:"handoffs"`
	Notes    []Remark `json:"notes"`
	History  []Remark `json:"history"` // every other remark on the need or its artifacts
}

// A PageResult is a result that is accepted, pending or superseded.
type PageResult struct {
	Files    []Artifact `json:"files"`    // submitted together; each has the answer and its source
	Verdicts []Remark   `json:"verdicts"` // the confirmations and disputes that stand
}

func pageOf(v *rules.View, n work.Need) Page {
	page := Page{ID: n.ID, Status: "open", Need: needView(v, n)}
	if n.Hold.By != "" {
		page.Status = "held"
	} else if n.Status == work.Fulfilled || n.Status == work.Stopped {
		page.Status = "done"
	}
	remarks := remarksAbout(v, n.ID)
	claims := slices.Collect(work.ClaimsFrom(v, n.LastClaim))
	for _, k := range slices.Backward(claims) {
		view := claimView(v, k)
		page.Attempts = append(page.Attempts, view)
		if k.ID == n.Claim || (len(n.Results) == 1 && slices.Contains(view.Artifacts, n.Results[0])) {
			page.Owner = &view
		}
		for _, a := range work.ArtifactsOf(v, k) {
			about := remarksAbout(v, a.ID)
			page.addArtifact(artifactView(v, a), a.First(), about)
			remarks = append(remarks, about...)
		}
	}
	slices.SortFunc(remarks, func(x, y Remark) int { return cmp.Compare(state.Seq(x.ID), state.Seq(y.ID)) })
	for _, r := range slices.CompactFunc(remarks, func(x, y Remark) bool { return x.ID == y.ID }) {
		page.addRemark(r)
	}
	return page
}

func (p *Page) addArtifact(a Artifact, first string, remarks []Remark) {
	if a.Status != work.Accepted && a.Status != work.Pending && a.Status != contest.Superseded {
		p.Kept = append(p.Kept, a)
		return
	}
	if a.ID == first || len(p.Results) == 0 {
		p.Results = append(p.Results, PageResult{})
	}
	result := &p.Results[len(p.Results)-1]
	result.Files = append(result.Files, a)
	for _, r := range remarks {
		if (r.Word == contest.Confirm || r.Word == contest.Dispute) && r.Status == contest.Standing {
			result.Verdicts = append(result.Verdicts, r)
		}
	}
}

func (p *Page) addRemark(r Remark) {
	switch r.Word {
	case contest.Veto:
		p.Vetoes = append(p.Vetoes, r)
	case contest.Handoff:
		p.Handoffs = append(p.Handoffs, r)
	case contest.Note:
		p.Notes = append(p.Notes, r)
	default:
		p.History = append(p.History, r)
	}
}

var getPage = declare(operation[idRequest, Page]{
	name: "page.get", summary: "Show a need's task page: its owner, results, verdicts, vetoes, handoffs and notes.", access: ReadAccess,
	read: func(r reading, ref idRequest) (Page, error) {
		n, err := work.GetNeed(r.View, cleanID(ref.ID))
		if err != nil {
			return Page{}, err
		}
		return pageOf(r.View, n), nil
	},
})

// GetPage returns a need's task page.
func (l *Ledger) GetPage(ctx context.Context, need string) (Page, error) {
	return getPage.call(ctx, l, idRequest{need})
}

// ListPagesRequest chooses a run of task pages.
type ListPagesRequest struct {
	After string `json:"after,omitzero"` // start after this need
	Limit int    `json:"limit,omitzero"` // zero means all
}

var listPages = declare(operation[ListPagesRequest, List[Page]]{
	name: "page.list", summary: "List task pages, oldest need first.", access: ReadAccess,
	read: func(r reading, req ListPagesRequest) (List[Page], error) {
		var start state.Key
		err := checkLimit(req.Limit)
		if after := cleanID(req.After); err == nil && after != "" {
			start = state.ID(after).Past()
			_, err = work.GetNeed(r.View, after)
		}
		if err != nil {
			return List[Page]{}, err
		}
		return collect(func(yield func(work.Need) bool) {
			for _, n := range work.Needs.From(r.State, "", start) {
				if !yield(n.At(r.Now)) {
					return
				}
			}
		}, req.Limit, func(n work.Need) Page { return pageOf(r.View, n) }), nil
	},
})

// ListPages lists task pages, oldest need first.
func (l *Ledger) ListPages(ctx context.Context, req ListPagesRequest) (List[Page], error) {
	return listPages.call(ctx, l, req)
}
