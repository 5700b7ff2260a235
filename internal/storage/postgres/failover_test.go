package postgres_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/record/record/internal/dev/pgtest"
	"github.com/record/record/ledger"
)

// A load is several hosts that add artifacts without pause. Every write must succeed.
type load struct {
	t       *testing.T
	hosts   []*host
	done    atomic.Int64
	stopped atomic.Bool
	writers sync.WaitGroup
	kept    sync.Map // an acknowledged artifact, by its id
}

func startLoad(t *testing.T, url string) *load {
	l := &load{t: t}
	for range 3 {
		l.hosts = append(l.hosts, newHost(t, url, waiting(2*time.Minute)))
	}
	t.Cleanup(l.stop)
	for w := range 6 {
		l.writers.Go(func() {
			for i := 0; !l.stopped.Load(); i++ {
				text := fmt.Sprint(w, " ", i)
				s, err := l.hosts[w%len(l.hosts)].Add(t.Context(), ledger.AddRequest{Subject: text, Files: []ledger.File{{Text: text}}})
				if err != nil {
					if !l.stopped.Swap(true) {
						t.Errorf("a write failed: %v", err)
					}
					return
				}
				l.kept.Store(s.Artifacts[0].ID, s.Artifacts[0])
				l.done.Add(1)
			}
		})
	}
	return l
}

func (l *load) runOn() {
	for goal := l.done.Load() + 40; l.done.Load() < goal && !l.stopped.Load(); {
		time.Sleep(time.Millisecond)
	}
}

func (l *load) stop() {
	l.stopped.Store(true)
	l.writers.Wait()
}

// wantAllOnce ends the load, and compares what was acknowledged with what a new host finds.
func (l *load) wantAllOnce(url string) {
	l.stop()
	fresh := newHost(l.t, url)
	fresh.wantEvents(1 + 3*int(l.done.Load()))
	for id, acknowledged := range l.kept.Range {
		a, err := fresh.GetArtifact(l.t.Context(), id.(string))
		if check(l.t, err); a.Digest != acknowledged.(ledger.Artifact).Digest {
			l.t.Errorf("%s is not what was acknowledged", id)
		}
	}
}

func TestRestartUnderLoad(t *testing.T) {
	// Were the writers to follow this setting, a crash would lose their last commits.
	server := pgtest.Start(t, "synchronous_commit = off", "wal_writer_delay = 10s")
	url := server.URL()
	l := startLoad(t, url)
	for _, end := range []func(){server.Crash, server.Stop, server.Crash} {
		l.runOn()
		end()
		server.Resume()
	}
	l.runOn()
	l.wantAllOnce(url)
}

func bothHosts(url string, primary, standby *pgtest.Server) string {
	return strings.Replace(url, fmt.Sprint(":", primary.Port, "/"), fmt.Sprintf(":%d,127.0.0.1:%d/", primary.Port, standby.Port), 1)
}

func TestPromotionUnderLoad(t *testing.T) {
	primary := pgtest.Start(t)
	standby := primary.Standby()
	url := bothHosts(primary.URL(), primary, standby)
	l := startLoad(t, url)
	l.runOn()
	primary.Crash()
	standby.Promote()
	l.runOn()
	l.wantAllOnce(url)
}

func TestUnreplicatedCommit(t *testing.T) {
	const waitsForStandby = "FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
	primary := pgtest.Start(t)
	standby := primary.Standby()
	direct := primary.URL()
	url := bothHosts(direct, primary, standby)
	writer, other := newHost(t, url, waiting(2*time.Minute)), newHost(t, url)
	reader, lateWriter, command := newHost(t, url), newHost(t, url), newHost(t, url)

	onStandby := newHost(t, standby.DatabaseURL()+"&schema="+awaitSchema(standby, direct))
	onStandby.wantEvents(1)
	_, err := onStandby.tryPost("words")
	wantCode(t, err, "denied")

	// With its wait cancelled, the commit is reported as a success and can be read. No standby has it.
	standby.Stop()
	posted := writer.postLater("words")
	primary.Await("EXISTS (SELECT " + waitsForStandby + ")")
	primary.Query("SELECT pg_cancel_backend(pid) " + waitsForStandby)
	primary.Await("EXISTS (SELECT " + waitsForStandby + " AND query LIKE '%confirmations%')")
	for _, h := range []*host{reader, lateWriter, command} {
		_, err := h.GetNeed(t.Context(), "n2")
		check(t, err)
	}
	check(t, command.Close())
	select {
	case err := <-posted:
		t.Fatalf("the write was answered, with %v", err)
	default:
	}

	primary.Crash()
	standby.Resume()
	standby.Promote()
	check(t, <-posted)
	other.post("lines")

	// Each index that holds the lost event is rebuilt, whether by a read, a write or a new process.
	_, err = reader.GetNeed(t.Context(), "n3")
	check(t, err)
	lateWriter.post("pages")
	command = hostWithCache(t, command.cache, url)
	command.post("books")
	for _, h := range []*host{reader, lateWriter, command} {
		h.wantNotice("failed over")
		h.wantEvents(5)
	}
}

func awaitSchema(standby *pgtest.Server, url string) string {
	schema := schemaOf(url)
	standby.Await("to_regclass('" + schema + ".events') IS NOT NULL")
	standby.Await("EXISTS (SELECT FROM " + schema + ".events)")
	return schema
}
