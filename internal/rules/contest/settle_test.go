package contest_test

import (
	"io"
	"slices"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

func (b bench) wantResults(need, status string, results, replications, superseded []string) {
	b.t.Helper()
	if n := b.Need(need); n.Status != status || !slices.Equal(n.Results, results) || !slices.Equal(n.Replications, replications) {
		b.t.Fatalf("%s is %s with %v and %v; want %s with %v and %v", need, n.Status, n.Results, n.Replications, status, results, replications)
	}
	for _, id := range superseded {
		if got := b.get(id).Status; got != "superseded" {
			b.t.Fatalf("%s is %s, not superseded", id, got)
		}
	}
	b.WantSound()
}

func ids(list ...string) []string { return list }

func TestAResolutionKeepsTheWinningSideAndLiftsOnlyItsVetoes(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	first := b.add("412")
	need := b.get(first).Need
	echo, rival, rivalEcho := b.by("ben").contest(need, "412"), b.by("cy").contest(need, "415"), b.by("dee").contest(need, "415")
	child := b.add("plot", rival)
	for _, id := range ids(first, rival) {
		b.ok(b.by("eve").Veto(ctx, on(id)))
		b.ok(b.by("eve").Dispute(ctx, on(id)))
	}
	b.ok(b.by("fay").Resolve(ctx, ledger.ResolveRequest{Need: need, Pick: rival, Reason: "newer"}))
	b.wantResults(need, "fulfilled", ids(rival), ids(rivalEcho), ids(first, echo))
	if got := slices.Concat(b.get(rival).Marks(), b.get(child).Marks(), b.get(first).Marks()); !slices.Equal(got, ids("vetoed", "disputed")) {
		t.Fatalf("the marks are %v; want only the loser's", got)
	}
}

func TestAReplicationCanStandInForAVetoedResult(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	first := b.add("412")
	need := b.get(first).Need
	second, third := b.by("ben").contest(need, "412"), b.by("cy").contest(need, "412")
	b.ok(b.by("eve").Veto(ctx, on(first)))
	b.ok(b.by("eve").Resolve(ctx, ledger.ResolveRequest{Need: need, Pick: second, Reason: "its source is sound"}))
	b.wantResults(need, "fulfilled", ids(second), ids(third), ids(first))
	if b.get(second).Replicates != "" || b.get(third).Replicates != second || b.get(second).Vetoed {
		t.Fatalf("got %+v, %+v, %+v", b.get(first), b.get(second), b.get(third))
	}
}

func TestFilesSubmittedTogetherWinAndLoseTogether(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	first := b.add("one")
	need := b.get(first).Need
	b.by("ben").contest(need, "x", "y")
	b.by("cy").contest(need, "x", "z")
	files := b.Need(need).Results

	merged, err := b.by("eve").Merge(ctx, ledger.MergeRequest{A: files[2], B: files[4], With: &ledger.File{Text: "yz"}})
	if err != nil || merged.Need == need || b.Need(need).Status != "contested" {
		t.Fatalf("merging one file of each gave %+v, %v; want a new need", merged, err)
	}
	b.ok(b.by("eve").Resolve(ctx, ledger.ResolveRequest{Need: need, Pick: files[4], Reason: "z is right"}))
	b.wantResults(need, "fulfilled", files[3:], nil, files[:3])
}

func TestMergingRivals(t *testing.T) {
	for text, check := range map[string]func(b bench, need, x, y, z, merged string){
		"new": func(b bench, need, x, y, z, merged string) {
			b.wantResults(need, "contested", ids(z, merged), nil, ids(x, y))
		},
		"y": func(b bench, need, x, y, z, merged string) {
			b.wantResults(need, "contested", ids(z, merged), nil, ids(x, y))
		},
		"z": func(b bench, need, x, y, z, merged string) {
			b.wantResults(need, "fulfilled", ids(z), ids(merged), ids(x, y))
		},
	} {
		b := newBench(t)
		x := b.add("x")
		need := b.get(x).Need
		y, z := b.by("ben").contest(need, "y"), b.by("cy").contest(need, "z")
		req := ledger.MergeRequest{A: x, B: y, With: &ledger.File{Text: text}}
		if owner, ok := map[string]string{"y": "ben", "z": "cy"}[text]; ok && codeOf(b.by(owner).Merge(t.Context(), req)) != "own-result" {
			t.Fatalf("%s merged in its own favour", owner)
		}
		merged, err := b.by("eve").Merge(t.Context(), req)
		ledgertest.Check(t, err)
		check(b, need, x, y, z, merged.ID)
	}
}

func TestAMergeComparesWithTheNearestCommonAncestor(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	root, table := b.add(`{"k":0,"j":0}`), b.add("a,b\n")
	near := b.add(`{"k":1,"j":0}`, root)
	left := b.add(`{"k":0,"j":0}`, b.add("a step between", near), root, table)
	right := b.add(`{"k":1,"j":5}`, near, root, table)
	if bases, err := b.MergeBases(ctx, ledger.MergeBasesRequest{A: left, B: right}); err != nil || !slices.Equal(bases, ids(table, near)) {
		t.Fatalf("the bases are %v, %v", bases, err)
	}
	once := b.Once("merge-1")
	merged, err := once.Merge(ctx, ledger.MergeRequest{A: left, B: right})
	ledgertest.Check(t, err)
	_, content, err := b.OpenContent(ctx, merged.ID)
	ledgertest.Check(t, err)
	defer content.Close()
	if text, _ := io.ReadAll(content); string(text) != "{\n  \"k\": 0,\n  \"j\": 5\n}\n" {
		t.Fatalf("the merge is %s", text)
	}
	if again, err := once.Merge(ctx, ledger.MergeRequest{A: left, B: right}); err != nil || again.ID != merged.ID {
		t.Fatalf("a retry gave %s, %v; want %s", again.ID, err, merged.ID)
	}
}

func TestAMergeThatDependsOnItsBaseAsksForOne(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	one, two := b.add(`{"k":1}`), b.add(`{"k":2}`)
	req := ledger.MergeRequest{A: b.add(`{"k":1}`, one, two), B: b.add(`{"k":2}`, one, two)}
	if code := codeOf(b.Merge(ctx, req)); code != "ambiguous" {
		t.Fatalf("got %q", code)
	}
	req.Base = one
	b.ok(b.Merge(ctx, req))
	if code := codeOf(b.Merge(ctx, ledger.MergeRequest{A: one, B: two})); code != "merge-conflict" {
		t.Fatalf("with no ancestor: got %q", code)
	}
	torn := b.add(`{"k":1,`)
	if code := codeOf(b.Merge(ctx, ledger.MergeRequest{A: b.add(`{}`, torn), B: b.add(`{"k":1}`, torn)})); code != "invalid" {
		t.Fatalf("with a malformed ancestor: got %q", code)
	}
}

func TestAMergeByKeyThatIsOneSideAgainIsNotForItsProducer(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	mine := b.add(`{"k":1,"j":2}`)
	req := ledger.MergeRequest{A: b.by("ben").contest(b.get(mine).Need, `{"k":1}`), B: mine}
	if code := codeOf(b.Merge(ctx, req)); code != "own-result" {
		t.Fatalf("got %q", code)
	}
	if merged, err := b.by("ben").Merge(ctx, req); err != nil || merged.Digest != b.get(mine).Digest {
		t.Fatalf("conceding gave %+v, %v", merged, err)
	}
}

func TestNothingTakesAResultRoundAGate(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	b.ok(b.StartMission(ctx, ledger.StartMissionRequest{
		Name: "survey", Budget: ledger.Budget{Ceiling: "50", Reserve: "10"}, Deadline: time.Hour,
		Verifiers: ledger.Verifiers{{Name: "sceptic", Actor: "eve"}}, Needs: []ledger.MissionNeed{{Kind: "count", Subject: "wells"}},
	}))
	grant, err := b.by("ben").Claim(ctx, ledger.ClaimRequest{})
	ledgertest.Check(t, err)
	first := b.by("ben").Fulfil(grant, `{"k":1}`).ID
	b.ok(b.by("eve").Confirm(ctx, on(first)))
	second := b.by("cy").contest(grant.Need, `{"j":2}`)

	merge := ledger.MergeRequest{A: first, B: second}
	got := ids(
		codeOf(b.Resolve(ctx, ledger.ResolveRequest{Need: grant.Need, Pick: second, Reason: "r"})),
		codeOf(b.Graft(ctx, ledger.GraftRequest{Artifact: second, Onto: first, Reason: "r"})),
		codeOf(b.Merge(ctx, merge)),
	)
	b.ok(b.by("eve").Confirm(ctx, on(second)))
	if got = append(got, codeOf(b.Merge(ctx, merge))); !slices.Equal(got, ids("not-a-result", "not-a-result", "not-a-result", "gated")) {
		t.Fatalf("got %q", got)
	}
	b.wantResults(grant.Need, "contested", ids(first, second), nil, nil)
}
