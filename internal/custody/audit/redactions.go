package audit

import (
	"bytes"
	"context"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/rulebook"
	"github.com/record/record/internal/storage"
)

// Redactions pins the log's tip, and notes the digests that were redacted between an event and there.
func Redactions(ctx context.Context, log storage.Log, after uint64, redacted map[artifact.Digest]bool) (storage.Tip, error) {
	tip, err := log.Pin(ctx)
	if err != nil {
		return tip, err
	}
	return tip, RedactionsBetween(ctx, log, after, tip.Head.Seq, redacted)
}

// RedactionsBetween notes the digests that were redacted after one event and through another.
func RedactionsBetween(ctx context.Context, log storage.Log, after, through uint64, redacted map[artifact.Digest]bool) error {
	// A type can also be spelled with escapes.
	name, escape := []byte(custody.ArtifactRedacted{}.EventType()), []byte(`\u00`)
	mayRedact := func(text []byte) bool { return bytes.Contains(text, name) || bytes.Contains(text, escape) }
	for block, err := range log.Read(ctx, after+1, through) {
		if err != nil {
			return err
		}
		for line := range bytes.Lines(block.Data) {
			if !mayRedact(line) {
				continue
			}
			if _, err := chain.CheckLine(line); err != nil {
				continue
			}
			parsed, _ := chain.ParseLine(line)
			event, _ := rulebook.Decode(parsed)
			if redaction, ok := event.Content.(custody.ArtifactRedacted); ok {
				redacted[redaction.Digest] = true
			}
		}
	}
	return nil
}
