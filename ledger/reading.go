package ledger

import (
	"context"
	"io"

	"github.com/record/record/internal/custody/release"
	"github.com/record/record/internal/ops/graph"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/overview"
	"github.com/record/record/lineage"
)

// Brief returns what the actor has on its hands, for one that is starting or has lost its memory.
func (l *Ledger) Brief(ctx context.Context) (Brief, error) {
	return overview.GetBrief.Call(ctx, l.handle(), struct{}{})
}

// Glance is the one read that a hook makes before an edit.
func (l *Ledger) Glance(ctx context.Context, req CheckPathsRequest) (Glance, error) {
	return overview.GetGlance.Call(ctx, l.handle(), req)
}

// CheckIn makes the actor known and present, and records the defaults and lapses that have come
// due. It writes no event if there is nothing to add.
func (l *Ledger) CheckIn(ctx context.Context, req CheckInRequest) (CheckedIn, error) {
	return overview.CheckIn.Call(ctx, l.handle(), req)
}

// Impact lists what was built on something, nearest first.
func (l *Ledger) Impact(ctx context.Context, req ImpactRequest) (List[Dependent], error) {
	return graph.Impact.Call(ctx, l.handle(), req)
}

// Lineage returns a graph, which [lineage.Write] can draw. It reads only what the selection shows.
func (l *Ledger) Lineage(ctx context.Context, req LineageRequest) (*lineage.Graph, error) {
	return graph.Lineage.Call(ctx, l.handle(), req)
}

// Search finds what an id or a digest names, and then the texts and names of files that have all the
// words, in any letter case, newest first. A word must
// match whole, except in scripts without spaces, where it may stand anywhere.
func (l *Ledger) Search(ctx context.Context, req SearchRequest) (List[Hit], error) {
	return overview.Search.Call(ctx, l.handle(), req)
}

// Status sums up the ledger.
func (l *Ledger) Status(ctx context.Context) (Status, error) {
	return overview.GetStatus.Call(ctx, l.handle(), struct{}{})
}

// Who lists the actors that have written to the ledger, the last seen first.
func (l *Ledger) Who(ctx context.Context, req WhoRequest) (List[Presence], error) {
	return overview.Who.Call(ctx, l.handle(), req)
}

// Log lists events, oldest first.
func (l *Ledger) Log(ctx context.Context, req LogRequest) (List[Event], error) {
	return overview.ListEvents(ctx, l.handle(), req)
}

// OpenContent returns the record and bytes of an artifact, or of a need's accepted result. The
// reader ends with [artifact.ErrCorrupt] instead of [io.EOF] if the bytes do not match their digest.
// Bytes that were erased give the error "redacted".
func (l *Ledger) OpenContent(ctx context.Context, ref string) (Artifact, io.ReadCloser, error) {
	return release.OpenContent(ctx, l.handle(), ref)
}

// Identity returns the ledger's id, format and head.
func (l *Ledger) Identity(ctx context.Context) (Identity, error) {
	return op.GetIdentity.Call(ctx, l.handle(), struct{}{})
}

// Columns follows a column of an imported dataset up to its sources, or down to what was computed from it.
func (l *Ledger) Columns(ctx context.Context, req ColumnsRequest) (ColumnLineage, error) {
	return graph.Columns.Call(ctx, l.handle(), req)
}
