package contests

import (
	"slices"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// A Page is all there is to know about one need, over all its attempts. Its lists are oldest first.
type Page struct {
	ID string `json:"id"` // the need's
	// Status is held while a hold is in force; done once the need has one result with no veto, or is stopped; and
	// otherwise open.
	Status string       `json:"status"`
	Need   records.Need `json:"need"`
	// Owner is the live claim, or else the one whose result stands.
	Owner    *records.Claim     `json:"owner,omitzero"`
	Results  []PageResult       `json:"results"`
	Kept     []records.Artifact `json:"kept"` // partial, failed, rejected and late work
	Attempts []records.Claim    `json:"attempts"`

	Vetoes   []records.Remark `json:"vetoes"`
	Handoffs []records.Remark `json:"handoffs"`
	Notes    []records.Remark `json:"notes"`
	History  []records.Remark `json:"history"` // every other remark on the need or its artifacts
}

// A PageResult is a result that is accepted, pending or superseded.
type PageResult struct {
	Files    []records.Artifact `json:"files"`    // submitted together; each has the answer and its source
	Verdicts []records.Remark   `json:"verdicts"` // the confirmations and disputes that stand
}

func pageOf(v *rules.View, n work.Need) Page {
	page := Page{ID: n.ID, Status: "open", Need: records.NeedView(v, n)}
	if n.Hold.By != "" {
		page.Status = "held"
	} else if n.Status == work.Fulfilled || n.Status == work.Stopped {
		page.Status = "done"
	}
	remarks := records.RemarksAbout(v, n.ID)
	listed := map[[2]string]bool{} // a result, and a verdict on it
	claims := slices.Collect(work.ClaimsFrom(v, n.LastClaim))
	for _, k := range slices.Backward(claims) {
		view := records.ClaimView(v, k)
		page.Attempts = append(page.Attempts, view)
		if k.ID == n.Claim || (n.Rivals == 0 && slices.Contains(view.Artifacts, n.Result)) {
			page.Owner = &view
		}
		for _, a := range work.ArtifactsOf(v, k) {
			about := records.RemarksAbout(v, a.ID)
			for _, r := range records.ObjectionsElsewhere(v, a) {
				about = append(about, records.RemarkView(r))
			}
			page.addArtifact(records.ArtifactView(v, a), a.First(), about, listed)
			remarks = append(remarks, about...)
		}
	}
	slices.SortFunc(remarks, func(x, y records.Remark) int { return state.ByAge(x.ID, y.ID) })
	for _, r := range slices.CompactFunc(remarks, func(x, y records.Remark) bool { return x.ID == y.ID }) {
		page.addRemark(r)
	}
	return page
}

func (p *Page) addArtifact(a records.Artifact, first string, remarks []records.Remark, listed map[[2]string]bool) {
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
		if key := [2]string{first, r.ID}; (r.Word == contest.Confirm || r.Word == contest.Dispute) && r.Status == contest.Standing && !listed[key] {
			result.Verdicts, listed[key] = append(result.Verdicts, r), true
		}
	}
}

func (p *Page) addRemark(r records.Remark) {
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

var GetPage = op.Def[op.ID, Page]{
	Name: "page.get", Summary: "Show a need's task page: its owner, results, verdicts, vetoes, handoffs and notes.", Access: op.ReadAccess,
	Read: func(r op.Reading, ref op.ID) (Page, error) {
		n, err := work.GetNeed(r.View, records.CleanID(ref.ID))
		if err != nil {
			return Page{}, err
		}
		return pageOf(r.View, n), nil
	},
}

// ListPagesRequest chooses a run of task pages.
type ListPagesRequest struct {
	After  string `json:"after,omitzero"`  // start after this need
	Limit  int    `json:"limit,omitzero"`  // zero means all
	Cursor string `json:"cursor,omitzero"` // the Next of the page before
}

var ListPages = op.Def[ListPagesRequest, op.List[Page]]{
	Name: "page.list", Summary: "List task pages, oldest need first.", Access: op.ReadAccess,
	Read: func(r op.Reading, req ListPagesRequest) (op.List[Page], error) {
		start := r.Window.After
		if after := records.CleanID(req.After); after != "" {
			if _, err := work.GetNeed(r.View, after); err != nil {
				return op.List[Page]{}, err
			}
			start = max(start, state.ID(after).Past())
		}
		return op.Page(r.Window, func(yield func(work.Need) bool) {
			for _, n := range work.Needs.From(r.State, "", start) {
				if !yield(n.At(r.Now)) {
					return
				}
			}
		}, func(n work.Need) state.Key { return state.ID(n.ID) }, func(n work.Need) Page { return pageOf(r.View, n) })
	},
}
