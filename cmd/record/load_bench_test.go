//go:build linux

package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/pgtest"
	"github.com/record/record/ledger"
)

const loadClients = 200

var loadFor = flag.Duration("load", time.Minute, "how long BenchmarkLoad runs")

// BenchmarkLoad has 200 clients post, claim and submit without a pause, through two servers on one
// PostgreSQL. Half-way one server is killed. The chain must then hold what was acknowledged, once,
// and nothing else. Run it with -benchtime 1x.
func BenchmarkLoad(b *testing.B) {
	program, database := build(b), pgtest.Start(b)
	b.Setenv("RECORD_CACHE", b.TempDir())
	for b.Loop() {
		url := database.URL()
		l, err := ledger.Init(b.Context(), url, ledger.Settings{}, ledger.Options{Actor: "ana"})
		ledgertest.Check(b, err)
		doomed, first := startServer(b, program, url)
		_, second := startServer(b, program, url)
		clients := make([]*loadClient, loadClients)
		for i := range clients {
			clients[i] = newLoadClient(b, l, fmt.Sprint("client", i), "http://"+first+","+second)
			first, second = second, first
		}

		began := time.Now()
		var running sync.WaitGroup
		for _, c := range clients {
			running.Go(func() { c.work(b, began.Add(*loadFor)) })
		}
		time.Sleep(*loadFor / 2)
		ledgertest.Check(b, doomed.Kill())
		running.Wait()
		reportLoad(b, clients, time.Since(began))
		checkLoad(b, l, clients)
		ledgertest.Check(b, l.Close())
	}
}

// startServer gives each server an index of its own, as on another host.
func startServer(b *testing.B, program, url string) (process *os.Process, host string) {
	command := exec.Command(program, "serve", "--listen", "127.0.0.1:0", "--json")
	command.Env = append(os.Environ(), "RECORD_LEDGER="+url, "RECORD_CACHE="+b.TempDir())
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	stdout, err := command.StdoutPipe()
	ledgertest.Check(b, err)
	ledgertest.Check(b, command.Start())
	b.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	})
	var served struct{ URL string }
	ledgertest.Check(b, json.NewDecoder(stdout).Decode(&served))
	return command.Process, strings.TrimPrefix(served.URL, "http://")
}

// A fact is what a client was told, or what an event says.
type fact struct{ id, actor, about string }

type loadClient struct {
	*ledger.Ledger
	acknowledged []fact
	times        []time.Duration
}

func newLoadClient(b *testing.B, l *ledger.Ledger, actor, url string) *loadClient {
	key, err := l.AddKey(b.Context(), ledger.AddKeyRequest{Actor: actor})
	ledgertest.Check(b, err)
	remote, err := ledger.Open(b.Context(), url, ledger.Options{Actor: actor, Key: key.Secret})
	ledgertest.Check(b, err)
	b.Cleanup(func() { _ = remote.Close() })
	return &loadClient{Ledger: remote}
}

// work claims whichever need is on top, so all clients compete. Each posts one first, so there is one.
func (c *loadClient) work(b *testing.B, until time.Time) {
	ctx := b.Context()
	var grant ledger.Grant
	steps := []func(subject string) (id, about string, err error){
		func(subject string) (string, string, error) {
			n, err := c.PostNeed(ctx, ledger.PostNeedRequest{Kind: "count", Subject: subject})
			return n.ID, subject, err
		},
		func(string) (id, about string, err error) {
			grant, err = c.Claim(ctx, ledger.ClaimRequest{})
			return grant.ID, grant.Need, err
		},
		func(subject string) (string, string, error) {
			s, err := c.Submit(ctx, ledgertest.Result(grant, fmt.Sprintf("%1024s", subject)))
			if err != nil {
				return "", "", err
			}
			return s.Artifacts[0].ID, grant.Need, nil
		},
	}
	for round := 0; time.Now().Before(until); round++ {
		for _, step := range steps {
			began := time.Now()
			id, about, err := step(fmt.Sprint(c.Actor(), " ", round))
			if err != nil {
				b.Errorf("%s: %v", c.Actor(), err)
				return
			}
			c.times, c.acknowledged = append(c.times, time.Since(began)), append(c.acknowledged, fact{id, c.Actor(), about})
		}
	}
}

func reportLoad(b *testing.B, clients []*loadClient, took time.Duration) {
	var times []time.Duration
	for _, c := range clients {
		times = append(times, c.times...)
	}
	if slices.Sort(times); len(times) == 0 {
		b.Fatal("no write was acknowledged")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(len(times)), "writes")
	b.ReportMetric(float64(len(times))/took.Seconds(), "writes/s")
	for name, percent := range map[string]int{"p50-ms": 50, "p99-ms": 99, "max-ms": 100} {
		b.ReportMetric(times[(len(times)-1)*percent/100].Seconds()*1000, name)
	}
}

func checkLoad(b *testing.B, l *ledger.Ledger, clients []*loadClient) {
	events, err := l.Log(b.Context(), ledger.LogRequest{From: 2})
	ledgertest.Check(b, err)
	letters := map[string]string{"need.posted": "n", "claim.granted": "c", "artifact.submitted": "a"}
	recorded, fulfilled := map[fact]bool{}, map[string]bool{}
	for _, e := range events.Items {
		var body struct{ Subject, Need, Status string }
		ledgertest.Check(b, json.Unmarshal(e.Body, &body))
		recorded[fact{fmt.Sprint(letters[e.Type], e.Seq), e.Actor, body.Subject + body.Need}] = true
		if body.Status == "accepted" {
			if fulfilled[body.Need] {
				b.Errorf("%s was fulfilled twice", body.Need)
			}
			fulfilled[body.Need] = true
		}
	}
	for _, c := range clients {
		for _, f := range c.acknowledged {
			if !recorded[f] {
				b.Errorf("%v was acknowledged and is not in the chain", f)
			}
			delete(recorded, f)
		}
	}
	if len(recorded) > 0 || 3*len(fulfilled) != len(events.Items) {
		b.Errorf("of %d events, %d were never acknowledged, and %d fulfil a need", len(events.Items), len(recorded), len(fulfilled))
	}
	report, err := l.Verify(b.Context(), ledger.VerifyOptions{})
	if ledgertest.Check(b, err); !report.OK {
		b.Errorf("the chain does not verify: %+v", report.Faults)
	}
}
