package ledger_test

import (
	"encoding/base64"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/releases"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/internal/workspace/recipe"
	"github.com/record/record/ledger"
)

// step records a run of a command, with no process.
func (p publisher) step(subject string, r recipe.Recipe, inputs []string, outputs ...ledger.File) []ledger.Artifact {
	p.t.Helper()
	l := (*op.Handle)(p.Ledger.Ledger)
	begun, err := steps.BeginRun.Call(p.t.Context(), l, steps.BeginRunRequest{Purpose: steps.Purpose{Subject: subject}, Files: []op.File{{Text: r.Encode()}}})
	ledgertest.Check(p.t, err)
	s, err := steps.EndRun.Call(p.t.Context(), l, steps.EndRunRequest{
		SubmitRequest: ledger.SubmitRequest{Need: begun.Claim.Need, Token: begun.Token, Files: outputs}, Command: begun.Command, Inputs: inputs,
	})
	ledgertest.Check(p.t, err)
	return s.Artifacts
}

// A marking fills a ledger with random work. Each text and object is a marker whose last letter says
// what may publish it.
type marking struct {
	publisher
	*rand.Rand
	count     int
	artifacts []ledger.Artifact
	bytesOf   map[string]string // by id
	payloads  []string          // the files that needs were posted with
}

const (
	inEvent    = 'e' // an excerpt, if the event is about the chosen work
	inChain    = 'o' // only the whole chain
	inObject   = 'b'
	inCommand  = 'c'
	inVariable = 'v'
	nowhere    = 'x'
)

var markers = regexp.MustCompile(`zq[0-9]{4}[a-z]`)

func (m *marking) mark(kind byte) string {
	m.count++
	return fmt.Sprintf("zq%04d%c", m.count, kind)
}

func (m *marking) some(most int) (ids []string) {
	for _, i := range m.Perm(len(m.artifacts))[:min(m.IntN(most+1), len(m.artifacts))] {
		ids = append(ids, m.artifacts[i].ID)
	}
	return ids
}

func (m *marking) files() (files []ledger.File) {
	for range 1 + m.IntN(3) {
		f := ledger.File{Name: m.mark(inEvent), Text: m.mark(inObject)}
		if m.IntN(3) > 0 {
			f.At = f.Name
		}
		files = append(files, f)
	}
	return files
}

func (m *marking) keep(files []ledger.File, made []ledger.Artifact) {
	for i, a := range made {
		m.artifacts, m.bytesOf[a.ID] = append(m.artifacts, a), files[i].Text
	}
}

// act ignores the refusals that random remarks meet.
func (m *marking) act() {
	ctx, files, other := m.t.Context(), m.files(), m.By([]string{"bo", "cy"}[m.IntN(2)])
	if len(m.artifacts) == 0 || m.IntN(5) == 0 {
		s, err := m.Add(ctx, ledger.AddRequest{Subject: m.mark(inEvent), Files: files, Parents: m.some(2), Attrs: map[string]string{"a": m.mark(inEvent)}})
		ledgertest.Check(m.t, err)
		m.keep(files, s.Artifacts)
		return
	}
	a := m.artifacts[m.IntN(len(m.artifacts))]
	remark := ledger.RemarkRequest{Artifact: a.ID, Source: m.mark(inEvent), Reason: m.mark(inEvent)}
	switch m.IntN(13) {
	case 0, 1, 2:
		r := recipe.Recipe{Dir: "/" + m.mark(nowhere), Workspace: "/" + m.mark(nowhere), Action: recipe.Action{
			Command: []string{"echo", m.mark(inCommand)}, Folder: ".", Env: map[string]*string{"KEY": new(m.mark(inVariable))},
		}}
		m.keep(files, m.step(m.mark(inEvent), r, m.some(3), files...))
	case 3:
		payload := ledger.File{Name: m.mark(inEvent), Text: m.mark(inObject)}
		posted, err := m.PostNeed(ctx, ledger.PostNeedRequest{Kind: "count", Subject: m.mark(inEvent), Files: []ledger.File{payload}})
		ledgertest.Check(m.t, err)
		need := posted.ID
		m.bytesOf[posted.Inputs[0]], m.payloads = payload.Text, append(m.payloads, posted.Inputs[0])
		failure := ledgertest.Result(other.Take(need), m.mark(nowhere))
		failure.Failed = m.mark(inChain)
		m.ok(other.Submit(ctx, failure))
		grant := m.Take(need)
		s, err := m.Submit(ctx, ledger.SubmitRequest{Need: need, Token: grant.Token, Files: files, Parents: m.some(2), Findings: []ledger.Finding{{Text: m.mark(inEvent)}}})
		ledgertest.Check(m.t, err)
		m.keep(files, s.Artifacts)
	case 4:
		_, _ = other.Confirm(ctx, remark)
	case 5:
		_, _ = other.Dispute(ctx, remark)
	case 6:
		if _, err := other.Veto(ctx, remark); err == nil && m.IntN(2) == 0 {
			m.ok(other.Unveto(ctx, ledger.UnvetoRequest{Artifact: a.ID, Reason: m.mark(inEvent)}))
		}
	case 7:
		_, _ = other.Resolve(ctx, ledger.ResolveRequest{Need: a.Need, Pick: a.ID, Reason: m.mark(inEvent)})
	case 8:
		_, _ = other.Note(ctx, ledger.NoteRequest{Need: a.Need, Text: m.mark(inChain)})
		m.ok(other.Tell(ctx, ledger.TellRequest{To: "ana", Text: m.mark(inChain)}))
		m.ok(m.PostNeed(ctx, ledger.PostNeedRequest{Kind: "count", Subject: m.mark(inChain), Parent: a.ID}))
	case 9:
		if graft, err := m.Graft(ctx, ledger.GraftRequest{Artifact: a.ID, Onto: m.artifacts[0].ID, Reason: m.mark(inEvent)}); err == nil {
			m.keep([]ledger.File{{Text: m.bytesOf[a.ID]}}, []ledger.Artifact{graft})
		}
	case 10:
		if grant, err := other.Claim(ctx, ledger.ClaimRequest{Need: a.Need, Contest: true}); err == nil {
			text := m.mark(inObject)
			m.keep([]ledger.File{{Text: text}}, []ledger.Artifact{other.Fulfil(grant, text)})
		}
	case 11:
		_, _ = m.Hold(ctx, ledger.HoldRequest{Need: a.Need, Reason: m.mark(inChain)})
	case 12:
		m.ok(m.Redact(ctx, ledger.RedactRequest{ID: a.ID, Reason: m.mark(inEvent)}))
	}
}

// markersIn reads the names and bytes of a folder's files, and the payloads of its envelopes.
func markersIn(t *testing.T, dir string) (found []string) {
	payloads := regexp.MustCompile(`"payload":"([^"]*)"`)
	ledgertest.Check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if found = append(found, markers.FindAllString(name, -1)...); err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		for _, payload := range payloads.FindAllSubmatch(data, -1) {
			data, _ = base64.StdEncoding.AppendDecode(data, payload[1])
		}
		found = append(found, markers.FindAllString(string(data), -1)...)
		return err
	}))
	return slices.Compact(slices.Sorted(slices.Values(found)))
}

func TestAReleaseHoldsOnlyTheMarkersThatItsDryRunListed(t *testing.T) {
	published := map[byte]int{}
	for seed := range uint64(6) {
		m := marking{publisher: newPublisher(t), Rand: rand.New(rand.NewPCG(seed, 15)), bytesOf: map[string]string{}}
		for range 6 {
			for range 8 {
				m.act()
			}
			options := ledger.ReleaseOptions{
				ReleaseRequest: ledger.ReleaseRequest{IDs: m.some(3), Allow: releases.Allowable(), WithSources: m.IntN(2) == 0},
				WithCommands:   m.IntN(2) == 0, WithEnv: m.IntN(4) == 0, WithChain: m.IntN(5) == 0, Citation: ledger.Citation{Title: m.mark(inEvent)},
				DryRun: true, ShowText: true,
			}
			dry, err := m.Release(t.Context(), filepath.Join(t.TempDir(), "out"), options)
			if slices.Contains([]string{"redacted", "not-accepted"}, ledger.Code(err)) {
				continue
			}
			ledgertest.Check(t, err)
			listed := markers.FindAllString(strings.Join(dry.Text, "\n"), -1)
			for _, f := range dry.Files {
				if slices.Contains(m.payloads, f.ID) && (!f.Source || !options.WithSources) {
					t.Errorf("seed %d: the input %s left unasked", seed, f.ID)
				}
				if listed = append(listed, m.bytesOf[f.ID]); len(options.IDs) > 0 && !slices.Contains(options.IDs, f.ID) && (!f.Source || !options.WithSources) {
					t.Errorf("seed %d: %s was not chosen", seed, f.ID)
				}
			}
			options.DryRun, options.ShowText = false, false
			r, _ := m.releaseWith(options)
			held := markersIn(t, r.Dir)
			if listed = slices.Compact(slices.Sorted(slices.Values(listed))); !slices.Equal(held, listed) {
				t.Fatalf("seed %d, %+v:\nholds  %v\nlisted %v", seed, options, held, listed)
			}
			allowed := map[byte]bool{inEvent: true, inObject: true, inChain: options.WithChain, inCommand: options.WithCommands || options.WithEnv, inVariable: options.WithEnv}
			for _, marker := range held {
				kind := marker[len(marker)-1]
				if published[kind]++; !allowed[kind] {
					t.Errorf("seed %d, %+v: %s left", seed, options, marker)
				}
			}
			m.compareViews(r, options.WithChain)
		}
		m.WantSound()
	}
	if len(published) != 5 {
		t.Errorf("some kind of marker was never published: %v", published)
	}
}

// compareViews requires that a release show the files and their ancestors as the ledger does, and no other work.
func (m *marking) compareViews(r ledger.Release, withChain bool) {
	ctx := m.t.Context()
	view, err := ledger.Open(ctx, r.Dir, ledger.Options{})
	ledgertest.Check(m.t, err)
	defer view.Close()
	var todo []string
	for _, f := range r.Files {
		todo = append(todo, f.ID)
	}
	seen := map[string]bool{"": true}
	for ; len(todo) > 0; todo = todo[1:] {
		if seen[todo[0]] {
			continue
		}
		want, err := m.GetArtifact(ctx, todo[0])
		ledgertest.Check(m.t, err)
		got, err := view.GetArtifact(ctx, want.ID)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			m.t.Fatalf("the release shows %s otherwise: %v\n%s", want.ID, err, diff)
		}
		if got, want := judgements(m.t, view, want.ID), judgements(m.t, m.Ledger.Ledger, want.ID); !slices.Equal(got, want) {
			m.t.Fatalf("the release has the remarks %q, want %q", got, want)
		}
		seen[want.ID], todo = true, append(append(todo, want.Parents...), want.Original)
	}
	for _, a := range m.artifacts {
		if _, err := view.GetArtifact(ctx, a.ID); (err == nil) != (seen[a.ID] || withChain) {
			m.t.Errorf("%s in the release: %v", a.ID, err)
		}
	}
}

func judgements(t *testing.T, l *ledger.Ledger, id string) (all []string) {
	remarks, err := l.ListRemarks(t.Context(), ledger.ListRemarksRequest{ID: id})
	ledgertest.Check(t, err)
	for _, r := range remarks.Items {
		if r.Artifact == id || r.Word == "veto" || r.Word == "dispute" {
			all = append(all, fmt.Sprint(r.ID, r.Word, r.Actor, r.Reason, r.Source, r.Status == "standing"))
		}
	}
	return slices.Sorted(slices.Values(all))
}
