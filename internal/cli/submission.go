package cli

import (
	"cmp"
	"context"

	"github.com/dustin/go-humanize"

	"github.com/record/record/ledger"
)

// printSubmission prints what was recorded of files, and passes on the error that came with it.
// JSON is an object for one file and an array for several, except that a refusal is always an object.
func (a *app) printSubmission(ctx context.Context, s ledger.Submission, files []ledger.File, refusal error) error {
	if len(s.Artifacts) == 0 {
		return refusal
	}
	a.warnOfConversions(ctx, files)
	var value any = s.Artifacts
	if len(s.Artifacts) == 1 {
		value = struct {
			ledger.Artifact
			withError
		}{s.Artifacts[0], errorMember(refusal)}
	} else if refusal != nil {
		value = struct {
			ledger.Submission
			withError
		}{s, errorMember(refusal)}
	}
	return cmp.Or(a.answer(value, func() {
		var rows [][]string
		for _, f := range s.Artifacts {
			rows = append(rows, []string{f.ID, f.Status, "for " + f.Need, f.Digest.String()[:12], humanize.IBytes(uint64(f.Size)), f.Name})
		}
		a.table(rows)
	}), refusal)
}
