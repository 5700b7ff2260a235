package audit

import (
	"bytes"
	"context"
	"iter"
	"slices"

	"github.com/record/record/artifact"
	"github.com/record/record/chain"
	"github.com/record/record/internal/rules"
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
	for event, err := range sift(ctx, log, after, through, custody.ArtifactRedacted{}) {
		if err != nil {
			return err
		}
		if redaction, ok := event.Content.(custody.ArtifactRedacted); ok {
			redacted[redaction.Digest] = true
		}
	}
	return nil
}

// Drops has the last event that dropped each object.
type Drops map[artifact.Digest]uint64

// Note adds the drops after one event and through another.
func (drops Drops) Note(ctx context.Context, log storage.Log, after, through uint64) error {
	for event, err := range sift(ctx, log, after, through, custody.ObjectsDropped{}) {
		if err != nil {
			return err
		}
		drop, _ := event.Content.(custody.ObjectsDropped)
		for _, d := range drop.Digests {
			drops[d] = event.Seq
		}
	}
	return nil
}

// DroppedAfter reports whether an object was dropped after an event that names it. A later event that names it again
// answers for it from there on.
func (drops Drops) DroppedAfter(d artifact.Digest, named uint64) bool { return drops[d] > named }

// FormatAt returns the format in force after an event. It reads no further than where the newest began.
func FormatAt(ctx context.Context, log storage.Log, seq uint64) (format int, err error) {
	for event, err := range sift(ctx, log, 0, seq, rules.LedgerCreated{}, rules.LedgerUpgraded{}) {
		switch body := event.Content.(type) {
		case rules.LedgerCreated:
			format = body.Format
		case rules.LedgerUpgraded:
			format = body.Format
		}
		if err != nil || format >= rules.Format {
			return format, err
		}
	}
	return format, nil
}

// sift yields the sound events of some types, and perhaps others. It decodes few of the rest.
func sift(ctx context.Context, log storage.Log, after, through uint64, types ...rules.Body) iter.Seq2[rules.Event, error] {
	// A type can also be spelled with escapes.
	signs := [][]byte{[]byte(`\u00`)}
	for _, body := range types {
		signs = append(signs, []byte(body.EventType()))
	}
	return func(yield func(rules.Event, error) bool) {
		for block, err := range log.Read(ctx, after+1, through) {
			if err != nil {
				yield(rules.Event{}, err)
				return
			}
			for line := range bytes.Lines(block.Data) {
				if !slices.ContainsFunc(signs, func(sign []byte) bool { return bytes.Contains(line, sign) }) {
					continue
				}
				if _, err := chain.CheckLine(line); err != nil {
					continue
				}
				parsed, _ := chain.ParseLine(line)
				if event, _ := rulebook.Decode(parsed); !yield(event, nil) {
					return
				}
			}
		}
	}
}
