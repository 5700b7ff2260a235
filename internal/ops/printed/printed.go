// Package printed reads back what a worker's or a verifier's command printed. That is kept in objects,
// which can be redacted, and never in the chain, which cannot.
package printed

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/ops/results"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/internal/text/termtext"
)

// Stderr is the name of the file in which a worker keeps the end of a failed command's stderr.
const Stderr = "stderr"

const (
	lineWidth = 200
	largest   = 64 << 10
)

// WithLastLine adds the last line of a command's output to a reason. The result is for people and for
// the next attempt, and must not be recorded.
func WithLastLine(reason string, output []byte) string {
	text := strings.TrimSpace(strings.ToValidUTF8(string(output), "\uFFFD"))
	if line := strings.TrimSpace(text[strings.LastIndexAny(text, "\r\n")+1:]); line != "" {
		return reason + ": " + termtext.Clip(line, lineWidth)
	}
	return reason
}

// read returns nothing for bytes that are gone, as after a redaction.
func read(ctx context.Context, l *op.Handle, c artifact.Content) []byte {
	if c.Size == 0 || c.Size > largest {
		return nil
	}
	stored, err := l.Place().Open(ctx, c.Digest)
	if err != nil {
		return nil
	}
	defer stored.Close()
	output, err := io.ReadAll(artifact.Checked(io.LimitReader(stored, largest), c.Digest))
	if err != nil {
		return nil
	}
	return output
}

// Verdicts adds to each verdict's reason the last line that its command printed. It does the same in
// a reason that quotes those verdicts, and returns that.
func Verdicts(ctx context.Context, l *op.Handle, verdicts []records.Verdict, quoting string) string {
	for i, v := range verdicts {
		verdicts[i].Reason = WithLastLine(v.Reason, read(ctx, l, v.Output))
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
		return Verdicts(ctx, l, last.Verdicts, k.Reason)
	case last.Attrs[work.AttrSource] != "" && !last.Redacted:
		return WithLastLine(k.Reason, importedError(read(ctx, l, last.Content)))
	case last.Name == Stderr && !last.Redacted:
		return WithLastLine(k.Reason, read(ctx, l, last.Content))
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
