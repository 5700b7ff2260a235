package growth

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/record/record/internal/runner/capture"
	"github.com/record/record/internal/runner/proc"
	"github.com/record/record/internal/workspace"
	"github.com/record/record/ledger"
)

// A shape grows a ledger from its one source, which is $top. It may move $path, the file with the most
// behind it, and $need, the fulfilled need with the most to it. $tip is then made from $path.
type shape struct {
	name string
	make func(*maker)
}

var shapes = []shape{
	{"deep", deep}, {"wide", wide}, {"contested", contested}, {"checked", checked}, {"vetoed", vetoed}, {"rerun", rerunOften}, {"crowded", crowded},
}

// deep is a chain of steps, each of which reads what the one before wrote.
func deep(m *maker) {
	var events strings.Builder
	for i := range m.size {
		next := fmt.Sprintf("chain/%d/%d.txt", i/100, i)
		m.step(m.vars["path"], next, fmt.Sprintln("link", i))
		m.vars["path"] = next
		fmt.Fprintf(&events, `{"eventType":"COMPLETE","eventTime":"2026-03-02T09:00:00Z","run":{"runId":"00000000-0000-4000-8000-%012[1]d"},"job":{"namespace":"n","name":"job%[1]d"},`+
			`"inputs":[{"namespace":"db","name":"t%[1]d"}],"outputs":[{"namespace":"db","name":"t%[2]d"}],"producer":"https://example.org","schemaURL":"https://openlineage.io/spec/2-0-2/OpenLineage.json"}`+"\n", i, i+1)
	}
	m.write("../events.jsonl", events.String())
}

// wide is one step with many inputs and as many outputs.
func wide(m *maker) {
	for i := range m.size {
		m.write(fmt.Sprintf("data/%d.txt", i), fmt.Sprintln("row", i))
	}
	m.must("record run --in data source.txt --out copies -- cp -R data/. copies")
	m.vars["path"] = "copies/0.txt"
}

// contested is one need with many rival answers, each by another voice.
func contested(m *maker) {
	for i := range m.size {
		m.contest(i, ledger.SubmitRequest{Answer: fmt.Sprint(i), Source: "a table", Vintage: "2026"})
	}
}

// checked is one result with many replications, failed attempts, confirmations and notes.
func checked(m *maker) {
	for i := range m.size {
		switch voice := m.voice(i); i % 4 {
		case 0:
			m.contest(i, ledger.SubmitRequest{Files: []ledger.File{{Text: "source\n"}}})
		case 1:
			m.contest(i, ledger.SubmitRequest{Failed: "the source is offline"})
		case 2:
			m.ok(voice.Confirm(m.Context(), ledger.RemarkRequest{Artifact: m.vars["top"], Source: "a table"}))
		default:
			m.ok(voice.Note(m.Context(), ledger.NoteRequest{Need: m.vars["need"], Text: "it leaves out dry wells"}))
		}
	}
}

// vetoed is a tree of descendants, whose root has had its veto lifted seven times, and is disputed by many.
func vetoed(m *maker) {
	level := []string{m.vars["top"]}
	for left := m.size; left > 0; left -= len(level) {
		above := level
		level = make([]string, min(left, 8*len(above)))
		m.together(len(level), func(i int) error {
			s, err := m.ledger.Add(m.Context(), ledger.AddRequest{Subject: "a part", Files: []ledger.File{{Text: fmt.Sprintln(left, i)}}, Parents: []string{above[i/8]}})
			if err == nil {
				level[i] = s.Artifacts[0].ID
			}
			return err
		})
	}
	objection := ledger.RemarkRequest{Artifact: m.vars["top"], Source: "errata", Reason: "withdrawn"}
	m.together(m.size/4, func(i int) error {
		_, err := m.voice(i).Dispute(m.Context(), objection)
		return err
	})
	for range 7 {
		m.ok(m.ledger.Veto(m.Context(), objection))
		m.ok(m.ledger.Unveto(m.Context(), ledger.UnvetoRequest{Artifact: objection.Artifact}))
	}
	m.ok(m.ledger.Veto(m.Context(), objection))
}

// rerunOften is two steps that ran many times. One wrote new bytes each time, and the other the same.
func rerunOften(m *maker) {
	for i := range m.size / 2 {
		m.step("source.txt", "daily.txt", fmt.Sprintln("day", i))
		m.step("daily.txt", "summary.txt", "all is well\n")
	}
	m.vars["path"] = "summary.txt"
}

// crowded is many actors, with needs that are open or claimed, mail and scopes, beside a large mission.
func crowded(m *maker) {
	ctx, needs := m.Context(), make([]ledger.MissionNeed, m.size/4)
	m.together(len(needs), func(i int) error {
		needs[i] = ledger.MissionNeed{Kind: "survey", Subject: fmt.Sprint("district ", i)}
		voice := m.voice(i)
		n, err := voice.PostNeed(ctx, ledger.PostNeedRequest{Kind: "count", Subject: "wells", After: []string{m.vars["need"]}})
		if err == nil && i%2 == 0 {
			_, err = voice.Claim(ctx, ledger.ClaimRequest{Need: n.ID, Lease: 24 * time.Hour})
		}
		if err == nil {
			_, err = voice.Tell(ctx, ledger.TellRequest{To: "ana", Text: "the wells are counted"})
		}
		if err == nil {
			_, err = voice.DeclareScope(ctx, ledger.DeclareScopeRequest{Paths: []string{fmt.Sprintf("src/%d/**", i)}, What: "a part", Lease: 24 * time.Hour})
		}
		return err
	})
	m.ok(m.ledger.As("chief").StartMission(ctx, ledger.StartMissionRequest{Name: "large", Budget: ledger.Budget{Ceiling: "50", Reserve: "1"}, Deadline: 24 * time.Hour, Needs: needs}))
}

// A maker writes a shape through the Go API, which is far quicker than a process for each item.
type maker struct {
	*site
	ledger *ledger.Ledger
}

func (m *maker) ok(_ any, err error) {
	m.Helper()
	m.check(err)
}

func (m *maker) voice(i int) *ledger.Ledger { return m.ledger.As(fmt.Sprint("voice", i)) }

func (m *maker) together(times int, do func(i int) error) {
	var writers errgroup.Group
	writers.SetLimit(64)
	for i := range times {
		writers.Go(func() error { return do(i) })
	}
	m.check(writers.Wait())
}

func (m *maker) add(source ledger.File) ledger.Artifact {
	s, err := m.ledger.Add(m.Context(), ledger.AddRequest{Subject: "wells", Files: []ledger.File{source}})
	m.check(err)
	m.vars["need"] = s.Artifacts[0].Need
	return s.Artifacts[0]
}

func (m *maker) contest(voice int, req ledger.SubmitRequest) {
	grant, err := m.voice(voice).Claim(m.Context(), ledger.ClaimRequest{Need: m.vars["need"], Contest: true})
	m.check(err)
	req.Need, req.Token = grant.Need, grant.Token
	m.ok(m.voice(voice).Submit(m.Context(), req))
}

func (m *maker) step(in, out, text string) {
	// With a stat cache, or without InCompany, each of thousands of steps would go through every file.
	defer m.Setenv("RECORD_CACHE", os.Getenv("RECORD_CACHE"))
	m.Setenv("RECORD_CACHE", os.DevNull)
	space, err := workspace.Find(m.dir, m.ledger.Location())
	m.check(err)
	req := capture.Request{Space: space, Streams: capture.Streams{Err: os.Stderr}, Warn: func(string, ...any) {}}
	req.Command, req.Block = []string{"make", out}, true
	req.Reads, req.Writes = []workspace.Pattern{workspace.Literal(in)}, []workspace.Pattern{workspace.Literal(out)}
	req.UnchangedOK, req.InCompany = true, true
	req.Await = func(context.Context) proc.Result {
		m.write(out, text)
		return proc.Result{}
	}
	m.ok(capture.Run(m.Context(), m.ledger, req))
}
