package contest_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

func (b bench) pick(id string) string {
	return codeOf(b.Resolve(b.t.Context(), ledger.ResolveRequest{Need: b.get(id).Need, Pick: id, Reason: "r"}))
}

func (b bench) merge(x, y, text string) string {
	b.t.Helper()
	merged, err := b.Merge(b.t.Context(), ledger.MergeRequest{A: x, B: y, With: &ledger.File{Text: text}})
	ledgertest.Check(b.t, err)
	return merged.ID
}

func (b bench) wantMarks(id string, marks ...string) {
	b.t.Helper()
	if got := b.get(id).Marks(); !slices.Equal(got, marks) {
		b.t.Fatalf("%s is %v, want %v", id, got, marks)
	}
}

func wantCodes(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got the codes %q, want %q", got, want)
	}
}

func TestAllPartiesSettleByPickingOrMakingOneMerge(t *testing.T) {
	for _, alike := range []bool{false, true} {
		b := newBench(t)
		x := b.add("412")
		need := b.get(x).Need
		y, z := b.by("ben").contest(need, "415"), b.by("cy").contest(need, "419")
		merged := b.merge(x, y, "413")
		b.wantResults(need, "contested", ids(x, y, z, merged), nil, nil)
		wantCodes(t, ids(b.pick(merged), b.by("ana/2").pick(x)), "own-result", "own-result")

		var echoes []string
		if alike {
			echoes = ids(b.by("ben").merge(x, y, "413"))
		} else {
			wantCodes(t, ids(b.by("ben").pick(merged), b.by("ben").pick(merged)), "", "own-result")
		}
		b.wantResults(need, "contested", ids(z, merged), echoes, ids(x, y))
		wantCodes(t, ids(b.by("cy").pick(merged)), "")
		b.wantResults(need, "fulfilled", ids(merged), echoes, ids(x, y, z))
		b.wantMarks(merged)
	}
}

func TestAVoiceCorrectsItselfUnlessAnotherObjects(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	x := b.add("412")
	need := b.get(x).Need
	y := b.by("ana/1").contest(need, "415")
	b.ok(b.by("ben").Veto(ctx, on(x)))
	wantCodes(t, ids(b.pick(y)), "own-result")
	b.ok(b.by("ben/3").Unveto(ctx, ledger.UnvetoRequest{Artifact: x}))
	wantCodes(t, ids(b.pick(y)), "")
	b.wantResults(need, "fulfilled", ids(y), nil, ids(x))
}

func TestAVetoReachesWhatSaysTheSameAndNothingElse(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	add := func(paths ...string) []ledger.Artifact {
		req := ledger.AddRequest{Subject: "qc"}
		for _, path := range paths {
			req.Files = append(req.Files, ledger.File{Text: "ok", At: path})
		}
		s, err := b.Add(ctx, req)
		ledgertest.Check(t, err)
		return s.Artifacts
	}
	work := func(subject string) string {
		g := b.Take(b.Post(subject))
		s, err := b.Submit(ctx, ledger.SubmitRequest{Need: g.Need, Token: g.Token, Files: []ledger.File{{Text: "ok", At: "result.json"}}})
		ledgertest.Check(t, err)
		return s.Artifacts[0].ID
	}
	outputs, one, other := add("s1/qc.txt", "s2/qc.txt"), work("one"), work("other")
	rebuilt, added := b.contest(outputs[0].Need, "ok", "ok"), add("result.json")[0].ID
	for _, id := range ids(outputs[0].ID, one) {
		b.ok(b.by("ben").Veto(ctx, on(id)))
	}
	again := add("s1/qc.txt")[0].ID
	for _, id := range ids(rebuilt, added, again) {
		b.wantMarks(id, "vetoed")
	}
	for _, id := range ids(outputs[1].ID, other, add("s2/qc.txt")[0].ID, b.add("ok"), work("third")) {
		b.wantMarks(id)
	}
	// The veto is one, wherever it is lifted.
	wantCodes(t, ids(b.pick(again), b.by("cy").pick(again)), "own-result", "")
	b.wantMarks(outputs[0].ID)
	b.wantMarks(rebuilt)
	b.WantSound()
}

func TestGraftingAgainDoesNotShedAVetoOnTheGraft(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	original, onto := b.add("figure"), b.add("table")
	graft := func() (ledger.Artifact, error) {
		return b.Graft(ctx, ledger.GraftRequest{Artifact: original, Onto: onto, Reason: "r"})
	}
	vetoed, _ := graft()
	b.ok(b.by("ben").Veto(ctx, on(vetoed.ID)))
	again, _ := graft()
	b.wantMarks(again.ID, "vetoed")
	b.wantMarks(original)
	b.ok(b.Hold(ctx, ledger.HoldRequest{Need: b.get(original).Need, Reason: "r"}))
	wantCodes(t, ids(codeOf(graft())), "held")
}

func TestAnOutputThatCopiesAListedInputKeepsItsDispute(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	req := ledger.AddRequest{Subject: "copies", Files: []ledger.File{{Text: "in"}}}
	for i := range 9 {
		req.Parents, req.Files = append(req.Parents, b.add("in"+strings.Repeat("!", i))), append(req.Files, ledger.File{Text: "out"})
	}
	b.ok(b.by("ben").Dispute(ctx, on(req.Parents[0])))
	s, err := b.Add(ctx, req)
	if err != nil || s.Artifacts[0].Inputs == "" {
		t.Fatalf("got %+v, %v; want a list of inputs", s, err)
	}
	b.wantMarks(s.Artifacts[0].ID, "disputed")
	b.wantMarks(s.Artifacts[1].ID)
}

func TestTheReplySaysHowRivalsDiffer(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	for answers, want := range map[[2]string]string{
		{"20,369", "20369"}: "only in a comma", {"20 369", "20369"}: "words are split", {"5 mW", "5 MW"}: "letter case",
		{"1.50", "1.5"}: "equal as numbers", {"1.234,5", "1,234.5"}: "only in separators", {"412", "415"}: `"415" differs from "412" of a`,
		{"412", ""}: "only one of the two has an answer", {"", ""}: "its bytes differ", {"4  12", "4 12"}: "",
	} {
		need := b.Post("wells")
		var s ledger.Submission
		for i, answer := range answers {
			g, err := b.Claim(ctx, ledger.ClaimRequest{Need: need, Contest: i > 0})
			ledgertest.Check(t, err)
			s, err = b.Submit(ctx, ledger.SubmitRequest{Need: need, Token: g.Token, Files: []ledger.File{{Text: g.ID}}, Answer: answer, Source: "s", Vintage: "v"})
			ledgertest.Check(t, err)
		}
		if a := s.Artifacts[0]; !strings.Contains(a.Differs, want) || a.Contested != (want != "") || (a.Differs == "") != (want == "") {
			t.Errorf("%q gave %q, and is contested: %t; want %q", answers, a.Differs, a.Contested, want)
		}
	}
}
