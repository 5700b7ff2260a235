package retention_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/record/record/artifact"
	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/engine"
	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/retention"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/custody"
	"github.com/record/record/internal/rules/work"
	"github.com/record/record/ledger"
)

type scene struct {
	*ledgertest.Ledger
	t      *testing.T
	source ledger.Artifact
}

func newScene(t *testing.T) *scene {
	t.Setenv("RECORD_CONFIG", t.TempDir())
	t.Setenv("RECORD_CACHE", t.TempDir())
	s := &scene{Ledger: ledgertest.New(t), t: t}
	s.source = s.add("raw.csv", "raw")
	return s
}

// add records a source, or else the output of a step that read some inputs.
func (s *scene) add(path, text string, inputs ...string) ledger.Artifact {
	s.t.Helper()
	file := ledger.File{At: path, Text: text}
	if len(inputs) > 0 {
		return ledgertest.Output(s.t, s.Ledger.Ledger, file, inputs...)
	}
	added, err := s.Add(s.t.Context(), ledger.AddRequest{Subject: text, Files: []ledger.File{file}})
	ledgertest.Check(s.t, err)
	return added.Artifacts[0]
}

// old records an output, and a later version of it.
func (s *scene) old(text string) ledger.Artifact {
	s.t.Helper()
	a := s.add(text+".csv", text, s.source.ID)
	s.add(text+".csv", "after "+text, s.source.ID)
	return a
}

func (s *scene) handle() *op.Handle { return (*op.Handle)(s.Ledger.Ledger) }

func (s *scene) gc(policy retention.Policy) (dropped []string) {
	s.t.Helper()
	c, err := s.GC(s.t.Context(), ledger.GCOptions{Policy: policy, Dir: s.t.TempDir(), Drop: true})
	ledgertest.Check(s.t, err)
	for _, o := range c.Items {
		dropped = append(dropped, o.Artifacts...)
	}
	s.WantSound()
	return dropped
}

func (s *scene) want(got []string, want ...string) {
	s.t.Helper()
	if !slices.Equal(got, want) {
		s.t.Fatalf("dropped %v, want %v", got, want)
	}
}

func (s *scene) drop(a ledger.Artifact) int {
	s.t.Helper()
	done, err := retention.Drop.Call(s.t.Context(), s.handle(), retention.DropRequest{Digests: []artifact.Digest{a.Digest, a.Digest}})
	ledgertest.Check(s.t, err)
	return len(done.Digests)
}

func TestEachReasonKeepsItsObjects(t *testing.T) {
	s, ctx := newScene(t), t.Context()
	s.add("raw.csv", "newer raw")
	plain, ancestor, input, parent, twin := s.old("plain"), s.old("ancestor"), s.old("input"), s.old("parent"), s.old("twin")
	s.add("copy.csv", "twin", s.source.ID)
	s.add("", "no path", s.source.ID)

	published := s.add("paper.pdf", "paper", ancestor.ID)
	_, err := s.Release(ctx, filepath.Join(t.TempDir(), "v1"), ledger.ReleaseOptions{ReleaseRequest: ledger.ReleaseRequest{IDs: []string{published.ID}}})
	ledgertest.Check(t, err)
	s.add("paper.pdf", "newer paper", s.source.ID)

	n, err := s.PostNeed(ctx, ledger.PostNeedRequest{Kind: "count", Subject: "words", Parent: parent.ID, Inputs: []string{input.ID}})
	ledgertest.Check(t, err)
	failure := ledgertest.Result(s.Take(n.ID), "half done")
	failure.Failed = "no luck"
	failed, err := s.Submit(ctx, failure)
	ledgertest.Check(t, err)

	// A drop is judged when it is made, whatever its caller believes.
	for _, a := range []ledger.Artifact{s.source, ancestor, published, input, parent, twin, failed.Artifacts[0]} {
		if s.drop(a) != 0 {
			t.Errorf("%s was dropped", a.Path)
		}
	}
	s.want(s.gc(retention.Policy{}), plain.ID)

	s.Clock.Step(time.Hour)
	s.Fulfil(s.Take(n.ID), "done")
	s.want(s.gc(retention.Policy{OlderThan: 2 * time.Hour}))
	s.want(s.gc(retention.Policy{KeepLast: 2}), failed.Artifacts[0].ID)
	s.want(s.gc(retention.Policy{OlderThan: time.Minute}), input.ID, parent.ID)
	s.want(s.gc(retention.Policy{}))
}

func TestAFailureAtAPathDoesNotPushItsLastGoodVersionOut(t *testing.T) {
	s := newScene(t)
	s.add("table.csv", "good", s.source.ID)
	failure := ledgertest.Result(s.Take(s.Post("task")), "bad")
	failure.Failed, failure.Files[0].At = "no luck", "table.csv"
	_, err := s.Submit(t.Context(), failure)
	ledgertest.Check(t, err)
	s.want(s.gc(retention.Policy{}))
}

func TestBytesThatAreRecordedAgainMustBeThere(t *testing.T) {
	s := newScene(t)
	a := s.old("once")
	s.want(s.gc(retention.Policy{}), a.ID)
	s.add("twice.csv", "once")
	if report := s.Audit(); !report.OK || report.Dropped != 0 || report.Objects != 4 {
		t.Fatalf("got %+v", report)
	}
	ledgertest.Check(t, os.Remove(s.Object(a.Digest)))
	if faults := s.Audit().Faults; len(faults) != 1 || faults[0].Code != "missing-object" {
		t.Errorf("got %+v", faults)
	}
	_, err := s.Copy(t.Context(), filepath.Join(t.TempDir(), "copy"), ledger.CopyOptions{})
	ledgertest.WantCode(t, err, "missing-object")
}

// The sweeper's clock is read just after each look at the chain, and another writer acts then.
func TestASweepSparesWhatIsRecordedMeanwhile(t *testing.T) {
	for moment := range int32(2) {
		s := newScene(t)
		s.drop(s.old("wanted again"))
		var looks atomic.Int32
		sweeper, err := ledger.Open(t.Context(), s.Location(), ledger.Options{Actor: "ana", Now: func() time.Time {
			if looks.Add(1) == moment+1 {
				s.add("again.csv", "wanted again")
			}
			return time.Now()
		}})
		ledgertest.Check(t, err)
		freed, err := retention.Sweep.Call(t.Context(), (*op.Handle)(sweeper), struct{}{})
		if ledgertest.Check(t, errors.Join(err, sweeper.Close())); freed.Objects != 0 || looks.Load() != 2 {
			t.Errorf("freed %+v after %d looks", freed, looks.Load())
		}
		s.WantSound()
	}
}

func TestNoChangeCountsOnDroppedBytes(t *testing.T) {
	s := newScene(t)
	a, onto := s.old("gone"), s.add("other.csv", "other")
	s.want(s.gc(retention.Policy{}), a.ID)
	grafted, err := s.Graft(t.Context(), ledger.GraftRequest{Artifact: a.ID, Onto: onto.ID, Reason: "fits"})
	if err != nil || !grafted.Unstored {
		t.Errorf("got %+v, %v", grafted, err)
	}
	grant := s.Take(s.Post("task"))
	ledgertest.WantCode(t, s.emit(t.Context(), work.ArtifactSubmitted{Status: work.Accepted, Record: artifact.Record{
		Need: grant.Need, Claim: grant.ID, TokenHash: op.HashToken(grant.Token), Content: a.Content,
	}}), "unstored")
	s.WantSound()
}

func (s *scene) emit(ctx context.Context, body rules.Body) error {
	return op.AsError(s.handle().Engine().Write(ctx, engine.Write{
		Actor: s.Actor(), Plan: func(c *engine.Change) error { return c.Emit(body) }, Reply: func(*rules.View, []rules.Event) error { return nil },
	}))
}

func TestTheRuleDropsOnlyWhatIsStored(t *testing.T) {
	s := newScene(t)
	dropped, redacted := s.old("dropped"), s.old("redacted")
	s.drop(dropped)
	_, err := s.Redact(t.Context(), ledger.RedactRequest{ID: redacted.ID, Reason: "leaked"})
	ledgertest.Check(t, err)
	for _, digests := range [][]artifact.Digest{nil, {{1}}, {dropped.Digest}, {redacted.Digest}, {s.source.Digest, s.source.Digest}} {
		ledgertest.WantCode(t, s.emit(t.Context(), custody.ObjectsDropped{Digests: digests}), "invalid")
	}
	// Dropping is no erasure, so dropped bytes can still be redacted.
	_, err = s.Redact(t.Context(), ledger.RedactRequest{ID: dropped.ID, Reason: "leaked"})
	if report := s.Audit(); err != nil || !report.OK || report.Redacted != 2 || report.Dropped != 0 || report.Objects != 4 {
		t.Errorf("got %+v, %v", report, err)
	}
}
