package ledger_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/engine/excerpt"
	"github.com/record/record/internal/rules"
	"github.com/record/record/ledger"
)

func TestReleaseOfASignedLedgerProvesWhoMadeEachFile(t *testing.T) {
	l, _ := ledgertest.NewSigned(t)
	p, ctx := publisher{l, t}, t.Context()
	key := l.Grant("bo", "write")
	made := publisher{l.Signing("bo", key.File), t}.add("result", "bytes")
	p.ok(p.RevokeTrust(ctx, ledger.RevokeTrustRequest{Key: "bo"}))
	r, report := p.release(only(made.ID))
	root := p.Audit().Signed.Root
	if report.Signed.Root != root {
		t.Fatalf("the release has the root %q, want %s", report.Signed.Root, root)
	}
	unsigned := newPublisher(t)
	plain, _ := unsigned.release(only(unsigned.add("result", "bytes").ID))
	for _, c := range []struct {
		dir, root string
		ok        bool
	}{{r.Dir, string(root), true}, {r.Dir, string(key.Public), false}, {plain.Dir, string(root), false}} {
		report, err := ledger.VerifyRelease(ctx, c.dir, ledger.VerifyReleaseOptions{SignedBy: c.root})
		if err != nil || report.OK != c.ok || !c.ok && report.Faults[0].Code != "wrong-root" {
			t.Errorf("%v: %+v, %v", c, report.Faults, err)
		}
	}

	view, err := ledger.Open(ctx, r.Dir, ledger.Options{})
	ledgertest.Check(t, err)
	defer view.Close()
	if a, err := view.GetArtifact(ctx, made.ID); err != nil || a.Signer == nil || a.Signer.Name != "bo" || !a.Signer.Revoked {
		t.Errorf("the release shows the signer %+v, %v", a.Signer, err)
	}

	// A publisher who holds the checkpoint's key can sign any lines, but not as another.
	x, err := excerpt.ReadFolder(r.Dir)
	ledgertest.Check(t, err)
	grant := slices.IndexFunc(x.Events, func(e rules.Event) bool { return e.Seq == 3 && e.Type == "trust.granted" })
	file := slices.IndexFunc(x.Events, func(e rules.Event) bool { return e.Type == "artifact.submitted" })
	refuses := func(lines [][]byte, forged bool) {
		t.Helper()
		events, err := excerpt.Decode(lines)
		ledgertest.Check(t, err)
		err = excerpt.CheckSigners(lines, events, func(*rules.View, *rules.Event) {})
		if wrong, ok := errors.AsType[*excerpt.SignerError](err); !ok || wrong.Forged != forged {
			t.Errorf("got %v", err)
		}
	}
	refuses(slices.Delete(slices.Clone(x.Lines), grant, grant+1), false)
	x.Lines[file] = bytes.Replace(x.Lines[file], []byte(`"result"`), []byte(`"RESULT"`), 1)
	refuses(x.Lines, true)
}
