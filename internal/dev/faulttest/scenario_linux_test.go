//go:build amd64 || arm64

package faulttest

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/ledger"
)

const (
	token   = "rt_ATOKENOFTWENTYSIXLETTERSXX"
	secret  = "password: hunter2\n"
	segment = "ledger/chain/000000000001.jsonl"
)

// A scenario is one command to interrupt. It starts in a folder whose ledger has the artifact a4
// and the claim c6 on n5.
type scenario struct {
	name    string
	prepare func(t *testing.T, dir string, l *ledger.Ledger)
	args    []string
	// check looks at what the command left, finishes its work as a user would, and looks again.
	check func(t *testing.T, dir string, acknowledged bool)
}

var submitArgs = []string{"submit", "one.txt", "two.txt", "--need", "n5", "--token", token}

var redactArgs = []string{"redact", "a4", "--reason", "leaked"}

var scenarios = []scenario{
	{"submit", nil, submitArgs, checkSubmit},
	{"submit-after-torn-tail", tearTail, submitArgs, checkSubmitAfterTear},
	{"submit-with-index-update", fillTail, submitArgs, checkSubmit},
	{"submit-after-torn-pack", tearPack, submitArgs, checkSubmit},
	{"submit-without-pack-index", losePackIndex, submitArgs, checkSubmit},
	{"add-large-and-many", writeBulk, append([]string{"add", "--for", "bulk"}, bulkNames()...), checkBulk},
	{"redact", nil, redactArgs, checkRedact},
	{"redact-among-others", surroundSecret, redactArgs, checkRedact},
	{"gc", addOldVersions, []string{"gc", "--yes"}, checkGC},
	{"move", nil, []string{"copy", "ledger", "target", "--move"}, checkMove},
	{"repair", damage, []string{"repair", "--from", "backup"}, checkRepair},
}

// template builds the folder that each run gets a copy of.
func (s scenario) template(t *testing.T) string {
	dir := t.TempDir()
	l, err := ledger.Init(t.Context(), filepath.Join(dir, "ledger"), ledger.Settings{}, ledger.Options{Actor: "ana"})
	ledgertest.Check(t, err)
	_, err = l.Add(t.Context(), ledger.AddRequest{Subject: "settings", Files: []ledger.File{{Text: secret}}})
	ledgertest.Check(t, err)
	_, err = l.PostNeed(t.Context(), ledger.PostNeedRequest{Kind: "count", Subject: "words"})
	ledgertest.Check(t, err)
	_, err = l.Claim(t.Context(), ledger.ClaimRequest{Need: "n5", Token: token, Lease: 24 * time.Hour})
	ledgertest.Check(t, err)
	ledgertest.Check(t, l.Close())
	for _, name := range []string{"one.txt", "two.txt"} {
		ledgertest.Check(t, os.WriteFile(filepath.Join(dir, name), []byte(name), 0o666))
	}
	if s.prepare != nil {
		l = open(t, filepath.Join(dir, "ledger"))
		s.prepare(t, dir, l)
		ledgertest.Check(t, l.Close())
	}
	return dir
}

func clone(t *testing.T, template string) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	ledgertest.Check(t, err)
	ledgertest.Check(t, os.CopyFS(dir, os.DirFS(template)))
	return dir
}

const tornText = `{"hash":"0123`

func tearTail(t *testing.T, dir string, _ *ledger.Ledger) {
	whole, err := os.ReadFile(filepath.Join(dir, segment))
	ledgertest.Check(t, err)
	ledgertest.Check(t, os.WriteFile(filepath.Join(dir, segment), append(whole, tornText...), 0o666))
}

// fillTail leaves the index so far behind that the next command brings it up.
func fillTail(t *testing.T, _ string, l *ledger.Ledger) {
	for i := range 126 {
		_, err := l.PostNeed(t.Context(), ledger.PostNeedRequest{Kind: "count", Subject: fmt.Sprint(i)})
		ledgertest.Check(t, err)
	}
}

func damage(t *testing.T, dir string, l *ledger.Ledger) {
	_, err := l.Copy(t.Context(), filepath.Join(dir, "backup"), ledger.CopyOptions{})
	ledgertest.Check(t, err)
	_, err = l.PostNeed(t.Context(), ledger.PostNeedRequest{Kind: "count", Subject: "newer than the backup"})
	ledgertest.Check(t, err)
	whole, err := os.ReadFile(filepath.Join(dir, segment))
	ledgertest.Check(t, err)
	ledgertest.Check(t, os.WriteFile(filepath.Join(dir, segment), bytes.Replace(whole, []byte("words"), []byte("wards"), 1), 0o666))
	ledgertest.Check(t, os.RemoveAll(filepath.Join(dir, "ledger", "objects")))
}

func checkSubmit(t *testing.T, dir string, acknowledged bool) {
	l := open(t, filepath.Join(dir, "ledger"))
	defer l.Close()
	wantSound(t, l)
	n, err := l.GetNeed(t.Context(), "n5")
	ledgertest.Check(t, err)
	if whole := len(n.Results) == 2; !whole && (acknowledged || len(n.Results) != 0) {
		t.Fatalf("n5 has the results %v; acknowledged: %v", n.Results, acknowledged)
	}
	s, err := l.Submit(t.Context(), ledger.SubmitRequest{Need: "n5", Token: token, Files: []ledger.File{{Name: "one.txt", Text: "one.txt"}, {Name: "two.txt", Text: "two.txt"}}})
	ledgertest.Check(t, err)
	if text, err := contentOf(l, s.Artifacts[1].ID); s.Status != "accepted" || text != "two.txt" || len(wantSound(t, l).Warnings) > 0 {
		t.Fatalf("submitting again gave %s and %q, %v", s.Status, text, err)
	}
}

func checkSubmitAfterTear(t *testing.T, dir string, acknowledged bool) {
	checkSubmit(t, dir, acknowledged)
	if !holds(t, filepath.Join(dir, "ledger", "torn"), tornText) {
		t.Fatal("the torn tail was not kept")
	}
}

func checkRedact(t *testing.T, dir string, acknowledged bool) {
	l := open(t, filepath.Join(dir, "ledger"))
	defer l.Close()
	if redacted := wantSound(t, l).Redacted; acknowledged && (redacted != 1 || holds(t, dir, secret)) {
		t.Fatal("the redaction was acknowledged, and did not last")
	}
	_, err := l.Redact(t.Context(), ledger.RedactRequest{ID: "a4", Reason: "leaked"})
	if err != nil || wantSound(t, l).Redacted != 1 || holds(t, dir, secret) {
		t.Fatalf("redacting again did not finish the work: %v", err)
	}
}

func checkMove(t *testing.T, dir string, acknowledged bool) {
	source := open(t, filepath.Join(dir, "ledger"))
	defer source.Close()
	wantSound(t, source)
	_, err := source.Renew(t.Context(), ledger.RenewRequest{Token: token})
	if acknowledged || err != nil {
		ledgertest.WantCode(t, err, "sealed")
	}
	if !acknowledged {
		_, err = source.Copy(t.Context(), filepath.Join(dir, "target"), ledger.CopyOptions{Move: true})
		ledgertest.Check(t, err)
	}
	target := open(t, filepath.Join(dir, "target"))
	defer target.Close()
	_, err = target.Renew(t.Context(), ledger.RenewRequest{Token: token})
	ledgertest.Check(t, err)
	wantSound(t, target)
	_, err = source.Renew(t.Context(), ledger.RenewRequest{Token: token})
	ledgertest.WantCode(t, err, "sealed")
}

func checkRepair(t *testing.T, dir string, acknowledged bool) {
	l := open(t, filepath.Join(dir, "ledger"))
	defer l.Close()
	if !acknowledged {
		_, err := l.Repair(t.Context(), filepath.Join(dir, "backup"))
		ledgertest.Check(t, err)
	}
	if events := wantSound(t, l).Events; events != 7 || !holds(t, filepath.Join(dir, "ledger", "damaged"), "wards") {
		t.Fatalf("the repair left %d events, or did not keep the damaged file", events)
	}
}

func holds(t *testing.T, dir, text string) (found bool) {
	ledgertest.Check(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		found = found || bytes.Contains(data, []byte(text))
		return err
	}))
	return found
}
