// Package printed reads back what a worker's or a verifier's command printed. That is kept in objects,
// which can be redacted, and never in the chain, which cannot.
package printed

import (
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/rules/work"
)

// Stderr is the name of the file in which a worker keeps the end of a failed command's stderr.
const Stderr = "stderr"

// WithLastLine adds the last line of a command's output to a reason. The result is for people and for
// the next attempt, and must not be recorded.
func WithLastLine(reason string, output []byte) string {
	if line := results.LastLine(output); line != "" {
		return reason + ": " + line
	}
	return reason
}

// Verdicts adds to each verdict's reason the last line that its command printed. It does the same in
// a reason that quotes those verdicts, and returns that.
func Verdicts(ctx context.Context, l *op.Handle, review records.Review, quoting string) string {
	verdicts := review.Verdicts
	for i, v := range verdicts {
		output := []byte(review.LastLines[v.Verifier])
		if len(output) == 0 {
			output = results.ReadOutput(ctx, l, v.Output)
		}
		verdicts[i].Reason = WithLastLine(v.Reason, output)
		quoting = strings.Replace(quoting, v.Verifier+": "+v.Reason, v.Verifier+": "+verdicts[i].Reason, 1)
	}
	return quoting
}

// Reason returns why a claim failed or was rejected, with the last line that each command printed.
func Reason(ctx context.Context, l *op.Handle, k records.Claim) string {
	if len(k.Artifacts) == 0 || !slices.Contains([]string{work.Failed, work.Rejected}, k.Status) {
		return k.Reason
	}
	last, err := results.GetArtifact.Call(ctx, l, op.ID{ID: k.Artifacts[len(k.Artifacts)-1]})
	switch {
	case err != nil:
	case k.Status == work.Rejected:
		return Verdicts(ctx, l, last.Review, k.Reason)
	case last.Attrs[work.AttrSource] != "" && !last.Redacted:
		return WithLastLine(k.Reason, importedError(results.ReadOutput(ctx, l, last.Content)))
	case last.Name == Stderr && !last.Redacted:
		return WithLastLine(k.Reason, results.ReadOutput(ctx, l, last.Content))
	}
	return k.Reason
}

// importedError returns, as one line, the message in an OpenLineage event or a ScienceClaw one.
func importedError(event []byte) []byte {
	var row struct {
		Run struct {
			Facets struct {
				Error struct {
					Message string `json:"message"`
				} `json:"errorMessage"`
			} `json:"facets"`
		} `json:"run"`
		Data struct {
			Error string `json:"error"`
		} `json:"data"`
	}
	_ = json.Unmarshal(event, &row, jsontext.AllowInvalidUTF8(true)) // another shape has no message
	return []byte(strings.Join(strings.Fields(row.Run.Facets.Error.Message+row.Data.Error), " "))
}
