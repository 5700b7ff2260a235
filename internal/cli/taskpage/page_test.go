package taskpage

import (
	"slices"
	"strings"
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

func TestTextStaysText(t *testing.T) {
	for text, want := range map[string]string{
		"412.5 (raw_data), R & D!": "412.5 (raw_data), R & D!",
		"a|b\r\n# c":               `a\|b<br>\# c`,
		"<img src=x> &lt; &#60;":   `\<img src=x\> \&lt; &\#60;`,
		"![x](javascript:y) _z_":   `!\[x\](javascript:y) \_z\_`,
		"**b** ~~c~~ $d$ `e` \\|":  "\\*\\*b\\*\\* \\~\\~c\\~\\~ \\$d\\$ \\`e\\` \\\\\\|",
		"\x1b[2J\u202e\rx":         `\\x1b\[2J\\u202e\\rx`,
	} {
		if got := Text(text); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
	for source, want := range map[string]string{
		"HTTPS://example.org/a_b?c=1&d": "<HTTPS://example.org/a_b?c=1&d>",
		"javascript://x":                "javascript://x",
		"https://example.org/><b>":      `https://example.org/\>\<b\>`,
		"https://example.org/a|b":       `https://example.org/a\|b`,
	} {
		if got := link(source); got != want {
			t.Errorf("%q gives %s, want %s", source, got, want)
		}
	}
}

func TestNoFieldBreaksOutOfItsPlace(t *testing.T) {
	const name, text = "<b>|x", "<b>|x\n# y"
	l, ctx := ledgertest.New(t).By(name), t.Context()
	ok := func(_ any, err error) { ledgertest.Check(t, err) }
	n, err := l.PostNeed(ctx, ledger.PostNeedRequest{Kind: name, Subject: text})
	ledgertest.Check(t, err)
	ok(l.Handoff(ctx, ledger.HandoffRequest{Token: l.Take(n.ID).Token, Handoff: ledger.Handoff{Objective: text, Verified: text, Unresolved: text, Next: text}}))
	ok(l.Submit(ctx, ledger.SubmitRequest{Need: n.ID, Token: l.Take(n.ID).Token, Failed: text, Answer: text, Source: text, Vintage: text}))
	s, err := l.Submit(ctx, ledger.SubmitRequest{Need: n.ID, Token: l.Take(n.ID).Token, Answer: text, Source: text, Vintage: text})
	ledgertest.Check(t, err)
	verdict := ledger.RemarkRequest{Artifact: s.Artifacts[0].ID, Source: text + "2", Reason: text}
	ok(l.By(name+"2").Dispute(ctx, verdict))
	ok(l.Veto(ctx, verdict))
	ok(l.Unveto(ctx, ledger.UnvetoRequest{Artifact: verdict.Artifact, Reason: text}))
	ok(l.Note(ctx, ledger.NoteRequest{Need: n.ID, Text: text, Link: text}))
	ok(l.Hold(ctx, ledger.HoldRequest{Need: n.ID, Reason: text}))
	page, err := l.GetPage(ctx, n.ID)
	ledgertest.Check(t, err)

	var index Index
	index.Add(page)
	for _, markdown := range []string{Markdown(page), index.Markdown()} {
		if strings.Contains(markdown, "<b>") || strings.Contains(markdown, ">|x") || strings.Contains(markdown, "\n# y") || !strings.Contains(markdown, `\<b\>\|x`) {
			t.Errorf("users' text is not kept as text in:\n%s", markdown)
		}
	}
}

func TestNamesArePlainAndDistinct(t *testing.T) {
	var index Index
	var got []string
	for _, n := range [][2]string{
		{"n2", "Wells: north/south?"}, {"n3", "wells n5"}, {"n4", "Wells"}, {"n5", "WELLS."}, {"n6", "../.."},
		{"n7", "Straße"}, {"n8", "STRASSE"}, {"n9", strings.Repeat("井", 100)},
	} {
		got = append(got, index.Add(ledger.Page{ID: n[0], Need: ledger.Need{Kind: "count", Subject: n[1]}}))
	}
	want := []string{
		"task-count-wells-north-south.md", "task-count-wells-n5.md", "task-count-wells.md", "task-count-wells-n5-n5.md", "task-count.md",
		"task-count-straße.md", "task-count-strasse-n8.md", "task-count-" + strings.Repeat("井", 29) + ".md",
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %q", got)
	}
}

func TestPagesAreListedInRuns(t *testing.T) {
	l := ledgertest.New(t)
	want := []string{l.Post("a"), l.Post("b"), l.Post("c")}
	var got []string
	for req, more := (ledger.ListPagesRequest{Limit: 2}), true; more; {
		pages, err := l.ListPages(t.Context(), req)
		ledgertest.Check(t, err)
		for _, page := range pages.Items {
			got, req.After = append(got, page.ID), page.ID
		}
		more = pages.Cut
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}
