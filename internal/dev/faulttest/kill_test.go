package faulttest

import (
	"bufio"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

// writeUntilKilled prints an id and its text for each write that is acknowledged.
func writeUntilKilled(dir string) {
	ctx := context.Background()
	must := func(err error) {
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(9)
		}
	}
	for {
		l, err := ledger.Open(ctx, dir, ledger.Options{LockWait: 5 * time.Minute})
		must(err)
		var writers sync.WaitGroup
		for range 3 {
			writers.Go(func() {
				text := rand.Text()
				n, err := l.PostNeed(ctx, ledger.PostNeedRequest{Kind: "count", Subject: text})
				must(err)
				fmt.Println(n.ID, text)
				grant, err := l.Claim(ctx, ledger.ClaimRequest{Need: n.ID})
				must(err)
				s, err := l.Submit(ctx, ledger.SubmitRequest{Need: n.ID, Token: grant.Token, Files: []ledger.File{{Text: "log of " + text}, {Text: text}}})
				must(err)
				fmt.Println(s.Artifacts[1].ID, text)
			})
		}
		// Closing brings the index up, so that kills land there as well.
		writers.Wait()
		must(l.Close())
	}
}

// killWriter starts a writer, kills it at some point of its work, and returns what it was told.
func killWriter(t *testing.T, dir string, chance *mathrand.Rand) []string {
	p := record(dir, "ledger")
	p.Env, p.Stdout = append(p.Env, roleVariable+"=writer"), nil
	pipe, err := p.StdoutPipe()
	if err == nil {
		err = p.Start()
	}
	if err != nil {
		t.Error(err)
		return nil
	}
	output, told := bufio.NewReader(pipe), ""
	for range 1 + chance.IntN(7) {
		line, _ := output.ReadString('\n')
		told += line
	}
	time.Sleep(time.Duration(chance.IntN(4000)) * time.Microsecond)
	_ = p.Process.Kill()
	rest, _ := io.ReadAll(output)
	if _ = p.Wait(); p.stderr.Len() > 0 {
		t.Errorf("a writer failed before it was killed: %s", &p.stderr)
	}
	return strings.Split(strings.TrimSpace(told+string(rest)), "\n")
}

func TestKilledWritersLoseNothingAcknowledged(t *testing.T) {
	dir, kills := t.TempDir(), scale(40, 1000)
	l, err := ledger.Init(t.Context(), filepath.Join(dir, "ledger"), ledger.Settings{}, ledger.Options{LockWait: 5 * time.Minute})
	ledgertest.Check(t, err)
	defer l.Close()

	var started atomic.Int64
	var killers sync.WaitGroup
	acknowledged := make([][]string, 4)
	for i := range acknowledged {
		killers.Go(func() {
			for chance := mathrand.New(mathrand.NewPCG(1, uint64(i))); started.Add(1) <= int64(kills) && !t.Failed(); {
				acknowledged[i] = append(acknowledged[i], killWriter(t, dir, chance)...)
			}
		})
	}
	// Audits and backups run beside the writers, and must raise no false alarm.
	audits := 0
	for ; started.Load() <= int64(kills) && !t.Failed(); audits++ {
		began := time.Now()
		report, err := l.Verify(t.Context(), ledger.VerifyOptions{})
		_, copyErr := l.Copy(t.Context(), filepath.Join(dir, "backup"), ledger.CopyOptions{})
		if err != nil || copyErr != nil || !report.OK {
			t.Errorf("beside live writers: %v, %v, %+v", err, copyErr, report.Faults)
		}
		time.Sleep(time.Since(began))
	}
	killers.Wait()

	writes := 0
	for _, lines := range acknowledged {
		for _, line := range lines {
			id, want, _ := strings.Cut(line, " ")
			n, err := l.GetNeed(t.Context(), id)
			got := n.Subject
			if strings.HasPrefix(id, "a") {
				got, err = contentOf(l, id)
			}
			if writes++; got != want || err != nil {
				t.Fatalf("%s was acknowledged as %q, and is now %q: %v", id, want, got, err)
			}
		}
	}
	backup := open(t, filepath.Join(dir, "backup"))
	defer backup.Close()
	wantSound(t, backup)
	t.Logf("%d kills, %d acknowledged writes, %d events, %d audits and copies meanwhile", kills, writes, wantSound(t, l).Events, audits)
}
