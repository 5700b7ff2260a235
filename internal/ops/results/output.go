package results

import (
	"context"
	"io"
	"strings"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/records"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/text/termtext"
)

const (
	lineWidth     = 200
	largestOutput = 64 << 10
)

// LastLine returns the last line of a command's output, clipped.
func LastLine(output []byte) string {
	text := strings.TrimSpace(strings.ToValidUTF8(string(output), "\uFFFD"))
	return termtext.Clip(strings.TrimSpace(text[strings.LastIndexAny(text, "\r\n")+1:]), lineWidth)
}

// ReadOutput returns what a command printed, and nothing for bytes that are gone, as after a redaction.
func ReadOutput(ctx context.Context, l *op.Handle, c artifact.Content) []byte {
	if c.Size == 0 || c.Size > largestOutput {
		return nil
	}
	stored, err := l.Place().Open(ctx, c.Digest)
	if err != nil {
		return nil
	}
	defer stored.Close()
	output, err := io.ReadAll(artifact.Checked(io.LimitReader(stored, largestOutput), c.Digest))
	if err != nil {
		return nil
	}
	return output
}

// lastLines reads past the key's guard, so the verdicts must be ones that the key is shown.
func lastLines(r op.Reading, verdicts []records.Verdict) map[string]string {
	lines := map[string]string{}
	for _, v := range verdicts {
		if custody.CheckKept(r.View, v.Output.Digest) != nil {
			continue
		}
		if line := LastLine(ReadOutput(r.Ctx, r.Handle.Unbound(), v.Output)); line != "" {
			lines[v.Verifier] = line
		}
	}
	return lines
}
