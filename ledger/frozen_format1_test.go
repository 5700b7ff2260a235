package ledger_test

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/record/record/chain"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/rulebook"
	"github.com/record/record/ledger"
)

// thaw returns a copy of a frozen ledger. The fixtures never change: if a test of one fails, the
// change breaks ledgers that users have stored.
func thaw(t *testing.T, fixture string) string {
	dir := t.TempDir()
	ledgertest.Check(t, os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(), "fixtures", fixture))))
	return dir
}

func TestTheFrozenFormat1LedgerOpensWhole(t *testing.T) {
	ctx, dir := t.Context(), thaw(t, "format-1")
	l, err := ledger.Open(ctx, dir, ledger.Options{})
	ledgertest.Check(t, err)
	defer l.Close()

	report, err := l.Verify(ctx, ledger.VerifyOptions{})
	if err != nil || !report.OK || report.Head.String() != "5f670e5e879364634134769ed65a0caecf0bb8b464fef973e90fb9d3accabacf" {
		t.Fatalf("got %+v, %v", report, err)
	}
	s, err := l.Status(ctx)
	if err != nil || s.Needs["fulfilled"] != 3 || s.Artifacts["accepted"] != 4 || s.Artifacts["lease-lost"] != 1 {
		t.Errorf("got %+v, %v", s, err)
	}
	_, content, err := l.OpenContent(ctx, "n2")
	ledgertest.Check(t, err)
	defer content.Close()
	if data, err := io.ReadAll(content); err != nil || string(data) != "site,depth\r\nnorth,4.2\r\nsouth,3.9\r\n" {
		t.Errorf("got %q, %v", data, err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 3 {
		t.Errorf("reading left files behind: %v", entries)
	}
	if grant, err := l.Claim(ctx, ledger.ClaimRequest{}); err != nil || grant.Need != "n23" {
		t.Errorf("got %+v, %v", grant, err)
	}
}

func TestTheCompleteFrozenLedgerVerifiesReadsAndGrows(t *testing.T) {
	ctx, dir := t.Context(), thaw(t, "format-1-complete")
	session := func(use func(*ledger.Ledger)) {
		l, err := ledger.Open(ctx, dir, ledger.Options{Actor: "di", Now: new(ledgertest.Clock).Now})
		ledgertest.Check(t, err)
		defer func() { ledgertest.Check(t, l.Close()) }()
		use(l)
	}
	session(func(l *ledger.Ledger) {
		report, err := l.Verify(ctx, ledger.VerifyOptions{})
		if err != nil || !report.OK || report.Events != 156 || report.Objects != 21 || report.Redacted != 1 ||
			report.Head.String() != "94d793b709f368758ca1465b3dda2b0cb2ad2eb0524b0cc2fcc79503f5060d1a" {
			t.Fatalf("got %+v, %v", report, err)
		}
		wantFrozenFacts(t, l)
	})

	// The fixture has no index. A write upgrades it and builds one, which the next session reads from and audits.
	session(func(l *ledger.Ledger) {
		grant, err := l.Claim(ctx, ledger.ClaimRequest{Need: "n154"})
		ledgertest.Check(t, err)
		_, err = l.Submit(ctx, ledgertest.Result(grant, "deeper"))
		ledgertest.Check(t, err)
	})
	if tables, _ := filepath.Glob(filepath.Join(dir, "index", "*.sst")); len(tables) == 0 {
		t.Error("no index was built")
	}
	session(func(l *ledger.Ledger) {
		wantFrozenFacts(t, l)
		if report, err := l.Verify(ctx, ledger.VerifyOptions{}); err != nil || !report.OK || report.Events != 159 || len(report.Warnings) > 0 {
			t.Errorf("got %+v, %v", report, err)
		}
	})
}

func wantFrozenFacts(t *testing.T, l *ledger.Ledger) {
	t.Helper()
	ctx := t.Context()
	want := func(err error, facts string, got ...any) {
		t.Helper()
		if text := strings.TrimSpace(fmt.Sprintln(got...)); err != nil || text != facts {
			t.Errorf("got %q, %v; want %q", text, err, facts)
		}
	}
	for id, facts := range map[string]string{
		"a5": "partial []", "a6": "accepted []", "a10": "failed []", "a16": "lease-lost []", "a20": "accepted []",
		"a22": "superseded [disputed]", "a32": "held []", "a37": "stopped []", "a50": "accepted [vetoed]", "a58": "accepted [pruned]",
		"a69": "rejected []", "a73": "accepted []", "a77": "pending []",
	} {
		a, err := l.GetArtifact(ctx, id)
		want(err, id+" "+facts, a.ID, a.Status, a.Marks())
	}
	for id, facts := range map[string]string{"n8": "fulfilled", "n29": "stopped", "n118": "open", "n125": "stopped"} {
		n, err := l.GetNeed(ctx, id)
		want(err, id+" "+facts, n.ID, n.Status)
	}
	for id, facts := range map[string]string{"g97": "completed 2", "g129": "lapsed 1"} {
		g, err := l.GetAgreement(ctx, id)
		want(err, id+" "+facts, g.ID, g.Status, g.Version)
	}
	n, err := l.GetNeed(ctx, "n2")
	want(err, `depths of Lac Léman, 湖 "north" & <south>`, n.Subject)
	a, err := l.GetArtifact(ctx, "a54")
	want(err, "a45 [a6]", a.Original, a.Parents)
	a, err = l.GetArtifact(ctx, "a148")
	want(err, "true it names people", a.Redacted, a.RedactedReason)
	m, err := l.GetMission(ctx, "fish")
	want(err, "m63 3.75 hours", m.ID, m.Budget.Spent, m.Budget.Unit)
	s, err := l.GetScope(ctx, "s81")
	want(err, "superseded s82", s.Status, s.SupersededBy)
	q, err := l.GetMessage(ctx, "q94")
	want(err, "defaulted wait a day yes", q.Status, q.Answer, q.LateAnswer)
	r, err := l.GetRemark(ctx, "r25")
	want(err, "veto lifted", r.Word, r.Status)

	_, content, err := l.OpenContent(ctx, "a7")
	ledgertest.Check(t, err)
	defer content.Close()
	data, err := io.ReadAll(content)
	want(err, "00010d0aff0a", fmt.Sprintf("%x", data))
}

func TestTheCompleteFrozenLedgerAndTheManualHaveEveryTypeAndMember(t *testing.T) {
	lines, err := os.ReadFile(filepath.Join(testenv.Root(), "fixtures", "format-1-complete", "chain", "000000000001.jsonl"))
	ledgertest.Check(t, err)
	used := map[string]bool{}
	for _, name := range rulebook.Types() {
		used[name] = name == rules.LedgerUpgraded{}.EventType() || rulebook.Since(name) > 1 // those are not for format 1
	}
	for line := range bytes.Lines(lines) {
		event, err := chain.ParseLine(line)
		ledgertest.Check(t, err)
		decoded, err := rulebook.Decode(event)
		ledgertest.Check(t, err)
		used[event.Type] = true
		noteMembers(used, event.Type, reflect.ValueOf(decoded.Content))
	}

	pages, _ := filepath.Glob(filepath.Join(testenv.Root(), "docs", "format", "*.md"))
	var manual []byte
	for _, page := range append(pages, filepath.Join(testenv.Root(), "docs", "format.md")) {
		text, err := os.ReadFile(page)
		ledgertest.Check(t, err)
		manual = append(manual, text...)
	}
	for _, path := range slices.Sorted(maps.Keys(used)) {
		if !used[path] {
			t.Errorf("no frozen event has %s", path)
		}
		// A name stands between backticks, or in a list such as {text, evidence}.
		name := regexp.QuoteMeta(path[strings.LastIndex(path, " ")+1:])
		if !regexp.MustCompile("`\"?" + name + "[`\"]|[{ ]" + name + "(, \\w+)*}").Match(manual) {
			t.Errorf("the format's pages do not name %s", path)
		}
	}
}

// noteMembers notes each JSON member that a value can have, and whether it has it.
func noteMembers(used map[string]bool, path string, value reflect.Value) {
	switch value.Kind() {
	case reflect.Pointer:
		noteMembers(used, path, value.Elem())
	case reflect.Slice:
		for i := range value.Len() {
			noteMembers(used, path, value.Index(i))
		}
	case reflect.Struct:
		for field, member := range value.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
				used[path+" "+name] = used[path+" "+name] || !member.IsZero() || field.Tag.Get("since") != ""
				if field.Tag.Get("since") == "" {
					noteMembers(used, path+" "+name, member)
				}
			} else if field.Anonymous {
				noteMembers(used, path, member)
			}
		}
	}
}
